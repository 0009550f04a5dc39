// The dialog that shows a page of a document, with the cited figure or words highlighted.
/** @import { Box, PageImage } from "./types.js" */
import { button, el, image, setAttributes } from "./dom.js";
import { openDialog } from "./overlays.js";

/**
 * @param {PageImage} page
 * @param {Box[]} boxes The areas to highlight.
 * @param {HTMLElement} caption
 * @param {() => void} revealInTrace
 */
export function openCitedPage(page, boxes, caption, revealInTrace) {
  const highlights = boxes.map(highlightView);
  const pageImage = image(page.image, page.name);
  pageImage.onload = () => highlights[0]?.scrollIntoView({ block: "center", inline: "center" });
  const pane = setAttributes(el(".gl-cited-page", el("div", pageImage, highlights)), { tabindex: 0 });
  const traceButton = button("Show in the trace", () => {
    dialog.close();
    revealInTrace();
  });
  const dialog = openDialog(page.name, [el(".gl-actions", caption, traceButton), pane], ".page");
}

/** @param {Box} box */
function highlightView([left, top, right, bottom]) {
  const insets = [top, 1 - right, 1 - bottom, left].map((fraction) => `${100 * fraction}%`);
  return setAttributes(el("mark"), { style: `inset: ${insets.join(" ")}` });
}
