// The source pane: a document beside the answer, at the cited place. It covers the trace while it is open.
/** @import { DocumentView, SourceRequest } from "./types.js" */
import { button, el, field, setAttributes, setChildren, spinner } from "./dom.js";
import { blocksView, excerptView, pictureView } from "./source-views.js";

// A picture's width as a multiple of the pane's, and the size of text as a multiple of the usual one.
const PICTURE_ZOOMS = [1, 1.5, 2, 3, 4];
const TEXT_ZOOMS = [1, 1.15, 1.3, 1.6, 2];
// The server takes the length of a picture's longer side, and an upright page is about this much taller.
const HEIGHT_PER_WIDTH = 1.42;
// Even the smallest is sharp when a phone's own pinch enlarges it.
const PICTURE_SIZES_PX = [2000, 2800, 4000];
// Enlarging a page can hide the label of a row, so it is done only for type that cannot be read at all.
const MIN_READABLE_TEXT_PX = 6;
// As in layout.css. A phone shows the whole page first, since it has a pinch of its own.
const WIDE_SCREEN_QUERY = "(min-width: 801px)";

export class SourcePane {
  /** @type {SourceRequest | null} */
  #request = null;
  /** @type {DocumentView | null} */
  #view = null;
  #zoomStep = 0;
  #loadedPixels = 0;
  /** Counts the loads, so that the answer to an earlier one is dropped when it arrives late. */
  #loadCount = 0;
  /** @type {HTMLElement | null} The element that gets the focus back on closing. */
  #opener = null;
  #onClose;

  #title = setAttributes(el("h2"), { tabindex: -1 });
  #caption = el(".gl-source-caption");
  #status = setAttributes(el("span.gl-faint"), { role: "status" });
  #unit = el("span");
  #number = field("input", "Page number", { inputMode: "numeric", size: 3 });
  #total = el("span");
  #previous = toolButton("‹", "Previous page", () => this.#turnBy(-1));
  #next = toolButton("›", "Next page", () => this.#turnBy(1));
  #zoomOut = toolButton("−", "Zoom out", () => this.#zoomBy(-1));
  #zoomIn = toolButton("+", "Zoom in", () => this.#zoomBy(1));
  #paging = el("span.gl-source-paging", this.#previous, this.#unit, this.#number, this.#total, this.#next);
  #buttons = el("span");
  #body = setAttributes(el(".gl-source-body"), { tabindex: 0, role: "group", "aria-label": "Document" });

  /** @param {() => void} onClose */
  constructor(onClose) {
    this.#onClose = onClose;
    const closeButton = button("Close", () => this.#closeAndReturn(), ".quiet");
    this.element = el(
      "section.gl-source",
      el("header", this.#title, this.#buttons, closeButton),
      this.#caption,
      el(".gl-source-tools", this.#paging, el("span", this.#zoomOut, this.#zoomIn), this.#status),
      this.#body,
    );
    this.element.ariaLabel = "Source";
    this.element.hidden = true;
    this.element.onkeydown = (event) => this.#handleKey(event);
    this.#number.onchange = () => this.#turnTo(Number(this.#number.value));
  }

  /** @param {SourceRequest} request */
  open(request) {
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    this.#opener = request.opener ?? focused;
    this.#request = request;
    this.#view = null;
    this.element.hidden = false;
    setChildren(this.#title, request.name);
    setChildren(this.#caption, request.caption);
    setChildren(this.#buttons, request.buttons);
    setChildren(this.#body);
    this.#zoomStep = 0;
    this.#drawTools();
    this.#title.focus({ preventScroll: true });
    this.#load(null);
  }

  close() {
    this.#request = null;
    this.#loadCount += 1;
    this.element.hidden = true;
    setChildren(this.#body);
  }

  #closeAndReturn() {
    this.close();
    this.#onClose();
    this.#opener?.focus();
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    if (event.key === "Escape") {
      event.stopPropagation(); // Elsewhere in the page, Escape stops a run.
      this.#closeAndReturn();
    }
    if (event.target === this.#number || event.ctrlKey || event.metaKey || event.altKey) return;
    // The arrows scroll an enlarged page sideways, and otherwise they turn it.
    const scrollsSideways = this.#body.scrollWidth > this.#body.clientWidth;
    if (event.key === "ArrowLeft" && !scrollsSideways) this.#turnBy(-1);
    if (event.key === "ArrowRight" && !scrollsSideways) this.#turnBy(1);
    if (event.key === "+" || event.key === "=") this.#zoomBy(1);
    if (event.key === "-") this.#zoomBy(-1);
  }

  #turnBy(step) {
    this.#turnTo(Number(this.#number.value) + step);
  }

  #turnTo(part) {
    if (!this.#view || !this.#request?.canLoadMore) return;
    const exists = Number.isInteger(part) && part >= 1 && part <= this.#view.part_count;
    this.#number.value = String(exists ? part : this.#view.part);
    if (exists) this.#load(part);
  }

  /**
   * Fetches and shows one part of the document.
   * @param {number | null} part Null stands for the part that was cited.
   */
  async #load(part) {
    const request = this.#request;
    if (!request) return;
    this.#loadCount += 1;
    const loadNumber = this.#loadCount;
    const pixels = this.#pixelsNeeded();
    setChildren(this.#status, spinner(), " Loading");
    try {
      const view = await request.load(part, pixels);
      if (loadNumber !== this.#loadCount) return;
      setChildren(this.#status);
      this.#loadedPixels = pixels;
      await this.#show(view);
    } catch (error) {
      if (loadNumber !== this.#loadCount) return;
      const reason = error instanceof Error && error.message ? error.message : "The server did not answer.";
      setChildren(this.#status, this.#view && reason);
      if (this.#view) this.#number.value = String(this.#view.part);
      else setChildren(this.#body, excerptView(reason, request.place));
    }
  }

  /** @param {DocumentView} view */
  async #show(view) {
    const isFirst = !this.#view;
    const isSamePart = this.#view?.part === view.part;
    const content = view.image ? await pictureView(view, this.#request?.name) : blocksView(view);
    const { scrollLeft, scrollTop } = this.#body;
    this.#view = view;
    setChildren(this.#body, content);
    const highlight = content.querySelector("mark");
    this.#drawTools();
    if (isFirst && view.image && matchMedia(WIDE_SCREEN_QUERY).matches) {
      this.#zoomStep = readableZoomStep(view, content.clientHeight);
      this.#drawTools();
    }

    if (isSamePart) this.#body.scrollTo(scrollLeft, scrollTop);
    else if (highlight) this.#scrollTo(highlight);
    else this.#body.scrollTo(scrollLeft, 0);
    if (isFirst && !highlight && this.#request?.place?.text) {
      setChildren(this.#status, "The cited text could not be marked here.");
    }
    if (isFirst) this.#sharpen();
  }

  /** Scrolls only the pane. `scrollIntoView` would also move a page that glassloop is embedded in. */
  #scrollTo(highlight) {
    const target = highlight.getBoundingClientRect();
    const pane = this.#body.getBoundingClientRect();
    // A row's label is to the left of its figure, so as little as possible of that side is scrolled away.
    const left = Math.min(target.right - pane.right + 40, target.left - pane.left - 8);
    this.#body.scrollBy(left, target.top - pane.top - pane.height / 3);
  }

  #zoomBy(steps) {
    if (!this.#view) return;
    const body = this.#body;
    const centreX = (body.scrollLeft + body.clientWidth / 2) / body.scrollWidth;
    const centreY = (body.scrollTop + body.clientHeight / 2) / body.scrollHeight;
    const highlight = [...body.querySelectorAll("mark")].find((mark) => isInside(mark, body));
    this.#zoomStep = Math.max(0, Math.min(this.#zoomStep + steps, PICTURE_ZOOMS.length - 1));
    this.#drawTools();
    body.scrollLeft = centreX * body.scrollWidth - body.clientWidth / 2;
    body.scrollTop = centreY * body.scrollHeight - body.clientHeight / 2;
    if (highlight) this.#scrollTo(highlight);
    this.#sharpen();
  }

  /** Loads the picture again if it has too few pixels for the zoom. */
  #sharpen() {
    if (!this.#view?.image || !this.#request?.canLoadMore) return;
    if (this.#pixelsNeeded() > this.#loadedPixels) this.#load(this.#view.part);
  }

  #pixelsNeeded() {
    const width = this.#body.clientWidth * PICTURE_ZOOMS[this.#zoomStep];
    const needed = width * devicePixelRatio * HEIGHT_PER_WIDTH;
    return PICTURE_SIZES_PX.find((size) => size >= needed) ?? Math.max(...PICTURE_SIZES_PX);
  }

  #drawTools() {
    const view = this.#view;
    const zooms = view?.image ? PICTURE_ZOOMS : TEXT_ZOOMS;
    this.#body.style.setProperty("--zoom", String(zooms[this.#zoomStep]));
    setEnabled(this.#zoomOut, Boolean(view) && this.#zoomStep > 0);
    setEnabled(this.#zoomIn, Boolean(view) && this.#zoomStep < zooms.length - 1);

    this.#paging.hidden = !view || view.part_count < 2;
    if (!view) return;
    const canTurn = Boolean(this.#request?.canLoadMore);
    setChildren(this.#unit, view.unit);
    setChildren(this.#total, `of ${view.part_count}`);
    this.#number.value = String(view.part);
    this.#number.readOnly = !canTurn;
    setEnabled(this.#previous, canTurn && view.part > 1);
    setEnabled(this.#next, canTurn && view.part < view.part_count);
  }
}

/**
 * Returns the least zoom at which the highlighted text can be read.
 * @param {DocumentView} view
 * @param {number} pageHeight In pixels, with no zoom.
 */
function readableZoomStep(view, pageHeight) {
  const heights = view.boxes.flat().map(([, top, , bottom]) => (bottom - top) * pageHeight);
  if (heights.length === 0) return 0;
  const step = PICTURE_ZOOMS.findIndex((zoom) => Math.max(...heights) * zoom >= MIN_READABLE_TEXT_PX);
  return step < 0 ? PICTURE_ZOOMS.length - 1 : step;
}

function toolButton(sign, label, onClick) {
  return setAttributes(button(sign, onClick, ".tool"), { "aria-label": label, title: label });
}

/** A button that is really disabled would lose the focus, as on turning to the last page. */
function setEnabled(element, isEnabled) {
  element.setAttribute("aria-disabled", String(!isEnabled));
}

function isInside(element, container) {
  const inner = element.getBoundingClientRect();
  const outer = container.getBoundingClientRect();
  const overlapsVertically = inner.bottom > outer.top && inner.top < outer.bottom;
  return overlapsVertically && inner.right > outer.left && inner.left < outer.right;
}
