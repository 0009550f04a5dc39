// The dialog that makes, changes and revokes a conversation's read-only link.
import { copyButton } from "../render/static/controls.js";
import { button, el, field, setAttributes, setChildren } from "../render/static/dom.js";
import { openDialog } from "../render/static/overlays.js";
import { sharedAddress } from "./address.js";
import { describeError } from "./errors.js";
import { fetchJson } from "./server.js";

const INTRODUCTION =
  "Anyone with the link sees your questions and the answers in full, later ones too, " +
  "even where they quote your files or memory. Nobody can change or run it.";
const INCLUDED_NOTES = [
  "They also see everything else: attachments, what tools read, wrote and remembered, cited pages, " +
    "thinking, your notes beside Deny, and every request with its system prompt.",
];
const HIDDEN_NOTES = [
  "They also see the outline of the work: which models and tools ran, times, tokens, the marks on answers, " +
    "and the kind and size of attachments.",
  "Hidden: your files and memory, notes beside Deny, edits to calls, the system prompt and requests.",
];
const STEPS_NOTE =
  "Thinking, and the calls for maths, dates and the web, are shown until the first step that may involve " +
  "private data. From there they are hidden, since the model could repeat that data.";

/**
 * @typedef {object} LinkState
 * @property {string | null} link The link's token, if there is a link.
 * @property {boolean} private Whether the link includes the visitor's files and memory.
 * @property {boolean} holds_private Whether any step so far may involve private data.
 * @property {number | null} ends When the link expires, in seconds since 1970.
 */

/** @param {string} path The route of the conversation's link. */
export function openShareDialog(path) {
  const form = new ShareForm(path);
  openDialog("Share", [el("p", INTRODUCTION), form.element, form.errorLine]);
  form.send("GET");
}

class ShareForm {
  element = el(".gl-stack");
  errorLine = setAttributes(el("p.gl-problem"), { role: "alert" });
  #checkbox = document.createElement("input");
  #path;

  constructor(path) {
    this.#path = path;
    this.#checkbox.type = "checkbox";
  }

  /** Reads, saves or deletes the link, and draws its state afterwards. */
  async send(method, body) {
    try {
      const state = await fetchJson(method, this.#path, body);
      this.#draw(state ?? (await fetchJson("GET", this.#path))); // A deletion returns no state.
      this.errorLine.replaceChildren();
    } catch (error) {
      setChildren(this.errorLine, describeError(error));
    }
  }

  #saveLink() {
    return this.send("POST", { private: this.#checkbox.checked });
  }

  /** @param {LinkState} state */
  #draw(state) {
    const checkbox = this.#checkbox;
    checkbox.checked = state.private;
    checkbox.onchange = () => {
      if (state.link) this.#saveLink();
      else this.#draw({ ...state, private: checkbox.checked });
    };
    const buttons = this.#buttons(state);
    const focusTarget = document.activeElement === checkbox ? checkbox : buttons[0];
    setChildren(
      this.element,
      el("label.gl-actions", checkbox, "Include my files and memory"),
      describeContents(state).map((note) => el("p.gl-faint", note)),
      el("p", describeExpiry(state.ends)),
      state.link && field("input", "Link", { value: sharedAddress(state.link), readOnly: true }),
      el(".gl-actions", buttons),
    );
    focusTarget.focus();
  }

  /** @param {LinkState} state */
  #buttons({ link }) {
    if (!link) return [button("Make a link", () => this.#saveLink(), ".primary")];
    return [copyButton(() => sharedAddress(link), "Copy link"), button("Revoke", () => this.send("DELETE"))];
  }
}

/** @param {LinkState} state */
function describeContents(state) {
  if (state.private) return INCLUDED_NOTES;
  const soFar = state.holds_private ? "This conversation has such a step." : "There is no such step so far.";
  return [...HIDDEN_NOTES, `${STEPS_NOTE} ${soFar}`];
}

function describeExpiry(seconds) {
  if (!seconds) return "The link ends if you revoke it or delete the conversation.";
  const date = new Date(seconds * 1000).toLocaleString([], { dateStyle: "long", timeStyle: "short" });
  return `The link ends on ${date}, or sooner if you revoke it or delete the conversation.`;
}
