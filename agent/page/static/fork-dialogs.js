// The dialogs that change a question, a call or a model, and run again from there in a fork.
import { button, el, field, setAttributes, setChildren } from "../render/static/dom.js";
import { openDialog } from "../render/static/overlays.js";
import { describeError } from "./errors.js";

const FORK_NOTE =
  "This runs again from here in a fork. The original stays whole, and what its tools did is not undone.";

/** @param {(text: string) => Promise<void>} startFork */
export function openEditDialog(title, text, startFork) {
  const textarea = field("textarea", title, { value: text, rows: 8, spellcheck: false });
  openForkDialog(title, textarea, startFork);
}

/**
 * @param {string[]} suggestions
 * @param {(model: string) => Promise<void>} startFork
 */
export function openModelDialog(suggestions, currentModel, startFork) {
  const options = suggestions.map((model) => new Option(model));
  const datalist = setAttributes(el("datalist", options), { id: "gl-models" });
  const input = setAttributes(field("input", "Model", { placeholder: currentModel }), { list: datalist.id });
  openForkDialog("Retry with another model", input, (text) => startFork(text.trim() || currentModel));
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
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {(text: string) => Promise<void>} startFork
 */
function openForkDialog(title, input, startFork) {
  const errorLine = setAttributes(el("p.gl-problem"), { role: "alert" });
  const runButton = button("Run from here", submit, ".primary");
  const dialog = openDialog(title, [
    input,
    el("p.gl-faint", FORK_NOTE),
    errorLine,
    el(".gl-actions", runButton),
  ]);

  async function submit() {
    runButton.disabled = true;
    try {
      await startFork(input.value);
      dialog.close();
    } catch (error) {
      setChildren(errorLine, describeError(error));
      runButton.disabled = false;
      input.focus();
    }
  }

  input.oninput = () => dialog.classList.add("edited");
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    // In a textarea, Enter alone begins a new line.
    if (event.ctrlKey || event.metaKey || input instanceof HTMLInputElement) runButton.click();
  };
  input.focus();
}
