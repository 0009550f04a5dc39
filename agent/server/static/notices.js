// What the page says of itself: the welcome, banners above the chat, and messages below it.
import { button, el, fill, set } from "../../render/static/dom.js";
import { explain } from "./server.js";

const PITCH =
  "Ask anything. It can do maths, search the web and read your files, and you can check every step.";
const SMALL_MODEL = "You are on a small local model: no key needed, but it is slow and makes mistakes.";
const FORKED = "This is a fork. The original is unchanged, and what its tools did is not undone.";

export function welcome(settings, openSettings) {
  const size = settings.model === settings.site.embedded && " On first use it downloads 3.4 GB.";
  const addKey = el(".gl-actions", button("Add a Gemini key", openSettings));
  const aboutModel = settings.isSmall && el(".gl-notice.plain", el("p", SMALL_MODEL, size), addKey);
  return [el("h2", "The agent that shows its work"), el("p", PITCH), aboutModel];
}

export function sharedBanner() {
  return el(".gl-banner", el("span", "Someone shared this conversation. It is read-only."));
}

export function forkBanner(compare, openParent) {
  return el(
    ".gl-banner",
    el("span", FORKED),
    button("Compare", compare),
    button("Open original", openParent),
  );
}

export class Messages {
  element = set(el("div"), { role: "alert" });

  constructor(onsay) {
    this.onsay = onsay;
  }

  say(text, tone) {
    const dismiss = button("×", () => this.clear(), ".quiet");
    dismiss.ariaLabel = "Dismiss";
    fill(this.element, el(`.gl-notice.gl-message.${tone}`, el("p", text), dismiss));
    this.onsay();
  }

  clear() {
    fill(this.element);
  }

  report(...errors) {
    this.say(errors.map(explain).join(" "), "bad");
  }

  /** Run an action, and report its failure. Returns whether it worked. */
  async attempt(action) {
    this.clear();
    try {
      await action();
      return true;
    } catch (error) {
      this.report(error);
      return false;
    }
  }
}
