// The box in which a question is typed. Gradio draws it. Its text is stored, to last through a reload.
import { tabStore } from "../render/static/storage.js";

export class QuestionBox {
  constructor() {
    // Gradio may not have drawn the box yet, so the listener is on the document.
    document.addEventListener("input", ({ target }) => {
      const textarea = findTextarea();
      if (textarea && target === textarea) tabStore.set("question", textarea.value);
    });
  }

  /** @returns {string} */
  get text() {
    return tabStore.get("question") ?? "";
  }

  /** Takes a question out of the box once the server has it. What was typed after it stays. */
  removeSentText(sentText) {
    const textarea = findTextarea();
    if (!textarea?.value.startsWith(sentText)) return;
    textarea.value = textarea.value.slice(sentText.length);
    textarea.dispatchEvent(new Event("input", { bubbles: true })); // Tells Gradio, and the listener above.
  }

  focus() {
    findTextarea()?.focus();
  }
}

/** @returns {HTMLTextAreaElement | null} */
function findTextarea() {
  return document.querySelector("#gl-composer textarea");
}
