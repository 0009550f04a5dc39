// Works out what the source pane is to show for a receipt, and where it gets the document from.
/** @import { DocumentView, Receipt, SourceRequest, ViewContext } from "./types.js" */

const NOT_HERE = "The document itself is not part of this copy of the conversation.";

/**
 * Returns null if the receipt's source is not a document.
 * @param {Receipt} receipt
 * @param {ViewContext} context
 * @returns {SourceRequest | null}
 */
export function requestForReceipt(receipt, { state, actions }) {
  const { place, call_id, drawn } = receipt;
  const { loadSource, citedViews } = actions;
  const storedPage = state.citedPages.get(receipt.image ?? "");
  if (storedPage) return requestForPicture(storedPage.name, storedPage.image, receipt.boxes);
  if (!place || !call_id) return null;

  const request = { name: place.path, place };
  if (loadSource) {
    return {
      ...request,
      canLoadMore: true,
      load: (part, pixels) => loadSource(call_id, place, part, pixels),
    };
  }
  const load = async () => {
    if (!drawn || !citedViews) throw new Error(NOT_HERE);
    return { ...citedViews[drawn.view], boxes: drawn.boxes, spots: drawn.spots };
  };
  return { ...request, load };
}

/**
 * Returns the request for a picture that the log itself holds.
 * @param {Receipt["boxes"]} boxes The areas to highlight.
 * @returns {SourceRequest}
 */
export function requestForPicture(name, image, boxes = []) {
  /** @type {DocumentView} */
  const view = {
    image,
    boxes: [boxes],
    blocks: [],
    spots: [],
    part: 1,
    part_count: 1,
    unit: "Page",
    title: "",
  };
  return { name, load: async () => view };
}
