// Small controls that several views use.
import { button, el } from "./dom.js";

const COPY_FEEDBACK_MS = 1500;

/** A <details> element whose body is built when it is first opened. */
export class Collapsible {
  #buildBody;
  #hasBody = false;

  /** @param {() => Node} buildBody */
  constructor(summary, buildBody, classes = "") {
    this.element = /** @type {HTMLDetailsElement} */ (el(`details${classes}`, el("summary", summary)));
    this.element.ontoggle = () => {
      if (this.element.open) this.#addBodyOnce();
    };
    this.#buildBody = buildBody;
  }

  /** The toggle event comes later, so the body is added here too, for callers that need it at once. */
  open() {
    this.element.open = true;
    this.#addBodyOnce();
  }

  close() {
    this.element.open = false;
  }

  #addBodyOnce() {
    if (this.#hasBody) return;
    this.element.append(this.#buildBody());
    this.#hasBody = true;
  }
}

/** A row of buttons of which one is pressed. At first that is the first one. */
export class ToggleGroup {
  selected = "";
  #buttons;
  #onSelect;

  /**
   * @param {string[]} labels
   * @param {(label: string) => void} onSelect
   */
  constructor(labels, onSelect) {
    this.#onSelect = onSelect;
    this.#buttons = labels.map((label) => button(label, () => this.select(label)));
    this.element = el(".gl-toggle-group", this.#buttons);
    this.#press(labels[0]);
  }

  select(label) {
    this.#press(label);
    this.#onSelect(label);
  }

  #press(label) {
    this.selected = label;
    for (const option of this.#buttons) option.ariaPressed = String(option.textContent === label);
  }
}

/** @param {() => string} getText */
export function copyButton(getText, label = "Copy") {
  const element = button(label, copy, ".quiet");

  async function copy() {
    try {
      await navigator.clipboard.writeText(getText());
      element.textContent = "Copied";
    } catch {
      element.textContent = "Select it to copy"; // A page served over plain HTTP has no clipboard.
    }
    setTimeout(() => {
      element.textContent = label;
    }, COPY_FEEDBACK_MS);
  }

  return element;
}
