// The pane to the right of the chat. On a wide screen the reader can resize it or fold it away,
// and the browser remembers both. layout.css applies the width and the fold.
import { button, el, setAttributes } from "./dom.js";
import { browserStore } from "./storage.js";

// Widths are percentages of the room that the chat and this pane share.
const DEFAULT_WIDTH = 50;
const MIN_WIDTH = 25;
const MAX_WIDTH = 75;
const KEY_STEP = 5;

export class SidePane {
  /** It belongs in the top bar, where it stays in view while the pane is folded. */
  foldButton = button("", () => this.#setFolded(!this.#isFolded), ".gl-fold");
  #divider = el(".gl-divider");
  #width = DEFAULT_WIDTH;
  #isFolded = false;

  /** @param {HTMLElement[]} content */
  constructor(content) {
    this.element = el(".gl-side-pane", this.#divider, content);
    setAttributes(this.#divider, {
      role: "separator",
      tabindex: 0,
      title: "Drag to resize, or double-click to reset",
      "aria-label": "Width of the trace",
      "aria-orientation": "vertical",
      "aria-valuemin": MIN_WIDTH,
      "aria-valuemax": MAX_WIDTH,
    });
    this.#divider.onpointerdown = (event) => this.#divider.setPointerCapture(event.pointerId);
    this.#divider.onpointermove = (event) => this.#onPointerMove(event);
    this.#divider.ondblclick = () => this.#setWidth(DEFAULT_WIDTH);
    this.#divider.onkeydown = (event) => this.#onKeyDown(event);
    this.#setWidth(browserStore.get("sidePaneWidth") ?? DEFAULT_WIDTH);
    this.#setFolded(browserStore.get("sidePaneFolded") ?? false);
  }

  unfold() {
    this.#setFolded(false);
  }

  /** @param {PointerEvent} event */
  #onPointerMove(event) {
    if (!this.#divider.hasPointerCapture(event.pointerId)) return;
    const chat = /** @type {Element} */ (document.querySelector(".gl-left"));
    const { left } = chat.getBoundingClientRect();
    const { right } = this.element.getBoundingClientRect();
    this.#setWidth((100 * (right - event.clientX)) / (right - left));
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown(event) {
    switch (event.key) {
      case "ArrowLeft":
        this.#setWidth(this.#width + KEY_STEP);
        break;
      case "ArrowRight":
        this.#setWidth(this.#width - KEY_STEP);
        break;
      case "Home":
        this.#setWidth(MIN_WIDTH);
        break;
      case "End":
        this.#setWidth(MAX_WIDTH);
        break;
      case "Enter":
        this.#setFolded(true);
        this.foldButton.focus();
        break;
      default:
        return;
    }
    event.preventDefault();
  }

  /** @param {number} width */
  #setWidth(width) {
    this.#width = Math.min(Math.max(width, MIN_WIDTH), MAX_WIDTH);
    this.#divider.ariaValueNow = String(Math.round(this.#width));
    document.body.style.setProperty("--side-pane-width", String(this.#width));
    browserStore.set("sidePaneWidth", this.#width);
  }

  /** @param {boolean} isFolded */
  #setFolded(isFolded) {
    this.#isFolded = isFolded;
    this.foldButton.textContent = isFolded ? "Show trace" : "Hide trace";
    document.body.classList.toggle("gl-folded", isFolded);
    browserStore.set("sidePaneFolded", isFolded);
  }
}
