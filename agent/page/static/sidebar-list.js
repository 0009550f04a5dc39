// A list in the sidebar. Its rows are replaced at each refresh, and the keyboard's focus keeps its place.
import { el, setChildren } from "../render/static/dom.js";
import { describeError } from "./errors.js";
import { fetchJson } from "./server.js";

/** @typedef {{id: string | undefined, row: number, column: number}} ButtonPosition */

export class SidebarList {
  #controller = new AbortController();

  constructor(classes = "") {
    this.element = el(`.gl-list${classes}`);
  }

  /** Fetches the list's data. If that fails, it shows the reason in place of the rows and returns null. */
  async load(path) {
    // A slow reply to an earlier search must not replace the reply to this one.
    this.#controller.abort();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    try {
      return await fetchJson("GET", path, undefined, signal);
    } catch (error) {
      if (!signal.aborted) this.draw([], describeError(error));
      return null;
    }
  }

  /**
   * @param {HTMLElement[]} content One or more <ul> elements, with any headings.
   * @param {string} note A line of text below the rows, or "".
   */
  draw(content, note) {
    const hadFocus = this.element.contains(document.activeElement);
    const focusPosition = hadFocus ? this.positionOf(document.activeElement) : null;
    setChildren(this.element, content, note && el("p.gl-faint", note));
    if (focusPosition) this.buttonAt(focusPosition)?.focus();
  }

  /** @returns {ButtonPosition} */
  positionOf(button) {
    const row = button.parentElement;
    return {
      id: row.dataset.id,
      row: [...this.element.querySelectorAll("li")].indexOf(row),
      column: [...row.children].indexOf(button),
    };
  }

  /**
   * Returns the button in the row with the same id. If that row has gone, the nearest row's is returned.
   * @param {ButtonPosition} position
   */
  buttonAt({ id, row, column }) {
    const rows = [...this.element.querySelectorAll("li")];
    const sameRow = id ? rows.find((candidate) => candidate.dataset.id === id) : undefined;
    const nearestRow = sameRow ?? rows[row] ?? rows.at(-1);
    return /** @type {HTMLElement | undefined} */ (nearestRow?.children[column]);
  }
}
