// The dialog that renames a conversation.
import { button, el, field, setAttributes } from "../render/static/dom.js";
import { openDialog } from "../render/static/overlays.js";
import { describeError } from "./errors.js";
import { conversationPath, fetchJson } from "./server.js";

/**
 * Resolves when the dialog closes, with the name that was stored, or null if nothing was.
 * @returns {Promise<string | null>}
 */
export function askForName(id, title) {
  let storedName = null;
  const input = field("input", "Name", { value: title, dir: "auto" });
  const problem = setAttributes(el("p.gl-problem"), { role: "alert" });
  const saveButton = button("Save", null, ".primary");
  saveButton.type = "submit";
  const cancelButton = button("Cancel", () => dialog.close());
  const hint = el("p.gl-faint", "With no name, it is listed by its first question.");
  const form = el("form.gl-stack", input, hint, problem, el(".gl-actions", saveButton, cancelButton));
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      const reply = await fetchJson("PUT", `${conversationPath({ id })}/name`, { name: input.value });
      storedName = reply.name;
      dialog.close();
    } catch (error) {
      problem.textContent = describeError(error);
    }
  };

  const dialog = openDialog("Rename", form);
  input.focus();
  input.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(storedName));
  });
}
