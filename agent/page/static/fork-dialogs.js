// The dialogs that change a question, a call or a model, and run again from there in a fork.
/** @import { Call } from "../render/static/types.js" */
import { toolInputs } from "../render/static/conversation-state.js";
import { button, el, field, setAttributes, setChildren } from "../render/static/dom.js";
import { asIndentedText, isContainer, parseJson } from "../render/static/json.js";
import { openDialog } from "../render/static/overlays.js";
import { describeError } from "./errors.js";

const MAX_ROWS = 14;
const CHARS_PER_ROW = 40; // on a phone
const FORK_NOTE =
  "This runs again from here in a fork. The original stays whole, and what its tools did is not undone.";

/** @param {(text: string) => Promise<void>} startFork */
export function openEditDialog(title, text, startFork) {
  const textarea = field("textarea", title, { value: text, rows: 8, spellcheck: false });
  openForkDialog(title, textarea, () => startFork(textarea.value));
}

/**
 * Each argument that is text gets a box of its own, with no quotes or escapes. The rest share one, as JSON.
 * @param {Call} call
 * @param {(json: string) => Promise<void>} startFork
 */
export function openArgumentsDialog(call, startFork) {
  const entries = Object.entries(toolInputs(call));
  const texts = entries.filter(([, value]) => typeof value === "string");
  const others = Object.fromEntries(entries.filter(([, value]) => typeof value !== "string"));
  const textBoxes = texts.map(([name, text]) => new ArgumentBox(name, text));
  const jsonLabel = texts.length > 0 ? "Other arguments, as JSON" : "Arguments, as JSON";
  const jsonBox = new ArgumentBox(jsonLabel, asIndentedText(others));

  const form = el(
    ".gl-arguments",
    [...textBoxes, jsonBox].map((box) => box.element),
  );
  openForkDialog(`Edit the arguments of ${call.name}`, form, () => {
    const editedTexts = Object.fromEntries(textBoxes.map((box) => [box.label, box.text]));
    return startFork(mergeIntoJson(editedTexts, jsonBox.text.trim() || "{}"));
  });
}

class ArgumentBox {
  #original;
  #textarea;

  constructor(label, text) {
    const rows = text.split("\n").reduce((sum, line) => sum + 1 + Math.floor(line.length / CHARS_PER_ROW), 0);
    this.label = label;
    this.#original = text;
    this.#textarea = field("textarea", label, {
      value: text,
      rows: Math.min(rows + 1, MAX_ROWS),
      spellcheck: false,
    });
    this.element = el("label", el("span.gl-faint", label), this.#textarea);
  }

  /** A text area changes Windows line ends, so a text that was not edited is returned as it came. */
  get text() {
    const { value } = this.#textarea;
    return value === this.#original.replace(/\r\n?/g, "\n") ? this.#original : value;
  }
}

/** Text that is not a JSON object is returned as it is, so that the server says what is wrong with it. */
function mergeIntoJson(texts, json) {
  try {
    const others = parseJson(json);
    return isContainer(others) && !Array.isArray(others) ? JSON.stringify({ ...texts, ...others }) : json;
  } catch {
    return json;
  }
}

/**
 * @param {string[]} suggestions
 * @param {(model: string) => Promise<void>} startFork
 */
export function openModelDialog(suggestions, currentModel, startFork) {
  const options = suggestions.map((model) => new Option(model));
  const datalist = setAttributes(el("datalist", options), { id: "gl-models" });
  const input = setAttributes(field("input", "Model", { placeholder: currentModel }), { list: datalist.id });
  openForkDialog("Retry with another model", input, () => startFork(input.value.trim() || currentModel));
  input.after(datalist);
}

/** Closes the dialogs of a conversation that is being left. One that the user has typed in stays open. */
export function closeUneditedDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) {
    if (!dialog.classList.contains("edited")) dialog.close();
  }
}

/**
 * If the server refuses the fork, the dialog stays open and shows the reason.
 * @param {HTMLElement} form One field, or an element that holds several.
 * @param {() => Promise<void>} startFork
 */
function openForkDialog(title, form, startFork) {
  const firstField = form.querySelector("textarea") ?? form;
  const errorLine = setAttributes(el("p.gl-problem"), { role: "alert" });
  const runButton = button("Run from here", submit, ".primary");
  const dialog = openDialog(title, [
    form,
    el("p.gl-faint", FORK_NOTE),
    errorLine,
    el(".gl-actions", runButton),
  ]);

  async function submit() {
    runButton.disabled = true;
    try {
      await startFork();
      dialog.close();
    } catch (error) {
      setChildren(errorLine, describeError(error));
      runButton.disabled = false;
      firstField.focus();
    }
  }

  form.oninput = () => dialog.classList.add("edited");
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    // In a textarea, Enter alone begins a new line.
    if (event.ctrlKey || event.metaKey || form instanceof HTMLInputElement) runButton.click();
  };
  firstField.focus();
}
