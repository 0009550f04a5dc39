// The base class of the trace's cards. A card is one line that opens to show its details.
import { Collapsible } from "./controls.js";
import { el } from "./dom.js";
import { asText, isContainer } from "./json.js";

export const MAX_PREVIEW_CHARS = 200;

export class Card extends Collapsible {
  /** The right-hand end of the card's line, for a duration or a pill. */
  status;
  #lineParts;

  /**
   * @param {string} kind The card's CSS classes, such as "retry.error". The filter selects by them.
   * @param {string} title
   * @param {string} preview Text that follows the title, as far as there is room.
   */
  constructor(kind, title, preview) {
    const status = el("span.gl-card-status");
    const lineParts = [el("b", title), el("span.gl-card-preview", preview), status];
    super(lineParts, () => el(".gl-card-body", this.body()), `.gl-card.${kind}`);
    this.status = status;
    this.#lineParts = lineParts;
  }

  /**
   * Returns the children of the card's body. It is called once, when the card is first opened.
   * @returns {unknown[]}
   */
  body() {
    return [];
  }

  /**
   * Returns the data that the body shows, so that a search can find it while the card is closed.
   * @returns {unknown}
   */
  searchableData() {
    return "";
  }

  /** Redraws what later events or the clock have changed. */
  update() {}

  /** Whether the card changes with time alone, so that `update` must be called on every tick. */
  get isInProgress() {
    return false;
  }

  searchText() {
    const line = this.#lineParts.map((part) => part.textContent);
    return flattenToText([line, this.searchableData()]);
  }
}

/** Returns all the keys and values in some data, one to a line, without the bytes of images. */
function flattenToText(value) {
  if (Array.isArray(value)) return value.map(flattenToText).join("\n");
  if (isContainer(value)) return flattenToText(Object.entries(value));
  return asText(value ?? "").replace(/^data:image\/.*/, "");
}
