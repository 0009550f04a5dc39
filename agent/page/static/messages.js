// The message below the chat, which says why something that the user tried did not work. One shows at a time.
/** @import { Page } from "./page.js" */
import { button, el, setAttributes, setChildren } from "../render/static/dom.js";
import { describeError, UserError } from "./errors.js";

/**
 * What a message is about, so that it can be cleared when that has passed. "run" is a run that could not
 * start, "busy" a run that is still in progress, and "connection" a lost connection.
 * @typedef {"run" | "busy" | "connection" | "other"} Topic
 */

export class Messages {
  element = setAttributes(el("div"), { role: "alert" });
  #page;
  /** @type {Topic} The topic of the latest message. */
  #topic = "other";
  #clearTimer = 0;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /**
   * Runs an action, and shows its error if it fails. Returns whether it succeeded.
   * @param {() => Promise<unknown>} action
   * @param {Topic} topic
   */
  async reportErrors(action, topic = "other") {
    this.clear();
    try {
      await action();
      return true;
    } catch (error) {
      this.showError(error, topic);
      return false;
    }
  }

  /** @param {Topic} topic */
  showError(error, topic = "other") {
    const details = error instanceof UserError ? error.details : {};
    if (details.kind === "busy") this.#show(describeError(error), "warn", "busy");
    else this.#show(describeError(error), "bad", topic, details.settings ? this.#settingsButtons() : []);
    if (details.resets_in_s) this.#clearTimer = setTimeout(() => this.clear(), details.resets_in_s * 1000);
  }

  /**
   * It is called at each failed attempt to reconnect, and must not bring back a message that was dismissed.
   */
  showConnectionLost() {
    if (this.#topic === "connection") return;
    this.#show("The connection to the server is lost. Trying again…", "warn", "connection");
  }

  /** Clears the notice of a lost connection, so that the next loss shows it again. */
  clearConnectionLost() {
    if (this.#topic !== "connection") return;
    this.clear();
    this.#topic = "other";
  }

  /** @param {Topic} [topic] If given, a message about something else stays. */
  clear(topic) {
    if (topic && topic !== this.#topic) return;
    clearTimeout(this.#clearTimer);
    this.element.replaceChildren();
  }

  /**
   * @param {Topic} topic
   * @param {HTMLElement[]} buttons
   */
  #show(text, tone, topic, buttons = []) {
    const dismiss = () => {
      this.clear();
      this.#page.focusChat();
    };
    const dismissButton = setAttributes(button("×", dismiss, ".quiet"), { "aria-label": "Dismiss" });
    const notice = el(
      `.gl-notice.gl-message.${tone}`,
      el("p", text),
      dismissButton,
      el(".gl-actions", buttons),
    );
    this.clear();
    this.#topic = topic;
    setChildren(this.element, notice);
    this.#page.showChat();
    notice.scrollIntoView({ block: "nearest" });
  }

  #settingsButtons() {
    const { form } = this.#page;
    return [...form.switchModelButtons(), button("Open settings", () => form.open())];
  }
}
