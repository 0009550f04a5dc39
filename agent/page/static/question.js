// The question being typed. It lasts through a reload, and leaves the box only once the server has it.
import { inTab } from "./storage.js";

const BOX = "#gl-composer textarea";

export class Question {
  constructor() {
    document.addEventListener("input", ({ target }) => {
      if (target === this.#box) inTab("question", this.#box?.value);
    });
  }

  /** @returns {HTMLTextAreaElement | null} */
  get #box() {
    return document.querySelector(BOX);
  }

  /** @returns {string} */
  get text() {
    return inTab("question") ?? "";
  }

  /** What was typed after `sent` stays. */
  remove(sent) {
    const box = this.#box;
    if (!box?.value.startsWith(sent)) return;
    box.value = box.value.slice(sent.length);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  focus() {
    this.#box?.focus();
  }
}
