// What the page says of itself: the welcome, banners above the chat, and messages below it.
import { button, el, fill, set } from "../render/static/dom.js";
import { explain, Refusal } from "./server.js";
import { sizeOf } from "./settings.js";

const PITCH =
  "Ask anything. It can do maths, search the web and read your files, and you can check every step.";
const SMALL_MODEL = "You are on a small local model: no key needed, but it is slow and makes mistakes.";
const DOWNLOAD = " The first question downloads that model, 3.4 GB, unless this machine has it already.";
const PAID = "Your key is not used until you pick its model. Its vendor charges for each question.";
const FORKED = "This is a fork. The original is unchanged, and what its tools did is not undone.";

/** @param {import("./page.js").Page} page */
export function welcome({ model, site, form }) {
  const offers = form.offers();
  const aboutModel = el(
    ".gl-notice.plain",
    el("p", SMALL_MODEL, model === site.embedded && DOWNLOAD),
    offers.length > 0 && el("p", PAID),
    el(
      ".gl-actions",
      offers,
      button("Add a Gemini key", () => form.open()),
    ),
  );
  return [el("h2", "The agent that shows its work"), el("p", PITCH), sizeOf(model) === "small" && aboutModel];
}

export function sharedBanner(startOwn) {
  const words = el("span", "Someone shared this conversation. It is read-only.");
  return el(".gl-banner", words, button("Start your own", startOwn));
}

/** @param {{compare(): unknown, open(): unknown} | null} original */
export function forkBanner(original) {
  if (!original) return el(".gl-banner", el("span", "This is a fork. Its original is not here."));
  const buttons = [button("Compare", original.compare), button("Open original", original.open)];
  return el(".gl-banner", el("span", FORKED), buttons);
}

/** One message at a time. It has a cause, and goes when that does. */
export class Messages {
  element = set(el("div"), { role: "alert" });
  cause = "";
  #timer = 0;

  /** @param {import("./page.js").Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {"run" | "busy" | "connection" | ""} cause */
  say(text, tone, cause, ...actions) {
    const dismiss = () => {
      this.clear();
      this.page.focus();
    };
    const close = set(button("×", dismiss, ".quiet"), { "aria-label": "Dismiss" });
    this.clear();
    this.cause = cause;
    fill(this.element, el(`.gl-notice.gl-message.${tone}`, el("p", text), close, el(".gl-actions", actions)));
    this.page.showChat();
  }

  clear(cause = this.cause) {
    if (cause !== this.cause) return;
    clearTimeout(this.#timer);
    fill(this.element);
  }

  /** @param {"run" | ""} cause */
  report(error, cause = "") {
    const { form } = this.page;
    const { kind, settings, resets_in_s } = error instanceof Refusal ? error.about : {};
    const ways = settings && [form.offers(), button("Open settings", () => form.open())];
    if (kind === "busy") this.say(explain(error), "warn", "busy");
    else this.say(explain(error), "bad", cause, ways);
    if (resets_in_s) this.#timer = setTimeout(() => this.clear(), resets_in_s * 1000);
  }

  /** Run an action, and report its failure. Returns whether it worked. @param {"run" | ""} cause */
  async attempt(action, cause = "") {
    this.clear();
    try {
      await action();
      return true;
    } catch (error) {
      this.report(error, cause);
      return false;
    }
  }
}
