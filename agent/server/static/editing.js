// The dialogs that change a run, and the one that shares it.
import { button, el, field, fill, set } from "../../render/static/dom.js";
import { copyButton, dialog } from "../../render/static/widgets.js";
import { call, explain } from "./server.js";

const FORK_NOTE =
  "This runs again from here in a fork. The original stays whole, and what its tools did is not undone.";

/** `run(text)` makes the fork. If it is refused, the dialog stays, with the reason. */
function forkDialog(title, input, run, ...more) {
  const problem = set(el("p.gl-problem"), { role: "alert" });
  const submit = async () => {
    try {
      await run(input.value);
      box.close();
    } catch (error) {
      fill(problem, explain(error));
    }
  };
  const start = button("Run from here", submit, ".primary");
  const box = dialog(title, "", input, more, el("p.gl-faint", FORK_NOTE), problem, el(".gl-actions", start));
  input.focus();
}

export function editText(title, text, run) {
  forkDialog(title, field("textarea", title, { value: text, rows: 8, spellcheck: false }), run);
}

export function pickModel(models, current, run) {
  const options = set(
    el(
      "datalist",
      models.map((spec) => new Option(spec)),
    ),
    { id: "gl-models" },
  );
  const input = set(field("input", "Model", { placeholder: current }), { list: options.id });
  forkDialog("Retry with another model", input, (spec) => run(spec.trim() || current), options);
}

/** `conversation.link` is the token of its read-only link, if it has one. */
export function shareDialog(conversation) {
  const content = el("div");
  const change = (method) => async () => {
    try {
      conversation.link = (await call(method, `conversations/${conversation.id}/link`))?.link;
      show();
    } catch (error) {
      fill(content, el("p.gl-problem", explain(error)));
    }
  };
  const show = () => {
    if (!conversation.link)
      return fill(content, el(".gl-actions", button("Make a link", change("POST"), ".primary")));
    const address = `${location.origin}${location.pathname}?shared=${conversation.link}`;
    const actions = el(
      ".gl-actions",
      copyButton(() => address, "Copy link"),
      button("Revoke", change("DELETE")),
    );
    fill(content, field("input", "Link", { value: address, readOnly: true }), actions);
  };
  show();
  const note =
    "Anyone with the link can read this conversation and its whole trace, later turns included. They cannot change or run it.";
  dialog("Share", "", el("p", note), content);
}

export function confirmDeletion(what, remove) {
  const confirm = () => {
    box.close();
    remove();
  };
  const yes = button("Delete", confirm, ".primary");
  const box = dialog("Delete?", "", el("p", `“${what}” cannot be brought back.`), el(".gl-actions", yes));
  yes.focus();
}
