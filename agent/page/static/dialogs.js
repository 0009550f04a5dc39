// The dialogs that change, share, verify and delete.
import { button, el, field, fill, pill, set } from "../render/static/dom.js";
import { clip, plural } from "../render/static/format.js";
import { copyButton, dialog } from "../render/static/widgets.js";
import { call, explain } from "./server.js";

const FORK_NOTE =
  "This runs again from here in a fork. The original stays whole, and what its tools did is not undone.";
const SEEN =
  "Anyone with the link sees your questions, the answers, and the calls that the model made, later ones too. " +
  "Answers and calls may quote or name your files. Nobody can change or run it.";
const PRIVATE = "attachments, what tools read from your files and memory, cited pages";
const HIDDEN = `Hidden: ${PRIVATE}, and the requests, thinking, summaries and file changes that follow them.`;
const VERIFYING =
  "This runs the recorded maths, unit, date, table and file calls again, with no model and no network. " +
  "It checks their results, not the answer's words.";
const TONES = { holds: "good", differs: "bad", skipped: "plain" };

/** `run(text)` makes the fork. If it is refused, the dialog stays, with the reason. */
function forkDialog(title, input, run, ...more) {
  const problem = set(el("p.gl-problem"), { role: "alert" });
  const submit = async () => {
    start.disabled = true;
    try {
      await run(input.value);
      box.close();
    } catch (error) {
      fill(problem, explain(error));
      start.disabled = false;
      input.focus();
    }
  };
  const start = button("Run from here", submit, ".primary");
  const box = dialog(title, "", input, more, el("p.gl-faint", FORK_NOTE), problem, el(".gl-actions", start));
  input.oninput = () => box.classList.add("edited");
  input.onkeydown = ({ key, ctrlKey, metaKey, isComposing }) => {
    if (key === "Enter" && !isComposing && (ctrlKey || metaKey || input.type === "text")) start.click();
  };
  input.focus();
}

/** Dialogs belong to the conversation that is being left. One that holds typing stays, and still acts on it. */
export function closeDialogs() {
  for (const box of document.querySelectorAll("dialog")) if (!box.matches(".edited")) box.close();
}

export function editText(title, text, run) {
  forkDialog(title, field("textarea", title, { value: text, rows: 8, spellcheck: false }), run);
}

export function pickModel(models, current, run) {
  const options = models.map((spec) => new Option(spec));
  const list = set(el("datalist", options), { id: "gl-models" });
  const input = set(field("input", "Model", { placeholder: current }), { list: list.id });
  forkDialog("Retry with another model", input, (spec) => run(spec.trim() || current), list);
}

export function shareDialog(path) {
  const [content, problem] = [el(".gl-stack"), set(el("p.gl-problem"), { role: "alert" })];
  const tick = Object.assign(document.createElement("input"), { type: "checkbox" });
  const change = async (method, body) => {
    try {
      const changed = await call(method, path, body);
      show(changed ?? (await call("GET", path)));
      fill(problem);
    } catch (error) {
      fill(problem, explain(error));
    }
  };
  const show = (state) => {
    const make = () => change("POST", { private: tick.checked });
    const address = `${location.origin}${location.pathname}?shared=${state.link}`;
    const ends = state.ends && new Date(state.ends * 1000);
    const when = ends?.toLocaleString([], { dateStyle: "long", timeStyle: "short" });
    const actions = state.link
      ? [copyButton(() => address, "Copy link"), button("Revoke", () => change("DELETE"))]
      : [button("Make a link", make, ".primary")];
    tick.checked = state.private;
    tick.onchange = () => (state.link ? make() : show({ ...state, private: tick.checked }));
    const wasOnTick = document.activeElement === tick;
    fill(
      content,
      el("label.gl-actions", tick, "Include my files and memory"),
      el("p.gl-faint", state.private ? `They also see ${PRIVATE}, and every request.` : HIDDEN),
      el(
        "p",
        `The link ends ${when ? `on ${when}, or sooner ` : ""}if you revoke it or delete the conversation.`,
      ),
      state.link && field("input", "Link", { value: address, readOnly: true }),
      el(".gl-actions", actions),
    );
    (wasOnTick ? tick : actions[0]).focus();
  };
  dialog("Share", "", el("p", SEEN), content, problem);
  change("GET");
}

/** @param {(callId: string) => void} reveal */
export async function verifyDialog(path, reveal) {
  const content = set(el(".gl-stack", el("p", el("span.gl-busy"), " Running…")), { role: "status" });
  const box = dialog("Verify", "", el("p.gl-faint", VERIFYING), content);
  const row = ({ call_id, tool, verdict, detail }) => {
    const show = () => {
      box.close();
      reveal(call_id);
    };
    return el("li", pill(verdict, TONES[verdict]), button(tool, show, ".quiet"), el("span", detail));
  };
  try {
    const { checks } = await call("POST", path);
    const [holds, differs, skipped] = Object.keys(TONES).map(
      (verdict) => checks.filter((check) => check.verdict === verdict).length,
    );
    const summary = `${plural(checks.length, "call")}: ${holds} the same, ${differs} different, ${skipped} skipped.`;
    fill(
      content,
      el("p", el("b", checks.length ? summary : "No tool was called, so there is nothing to run again.")),
      el("ul.gl-checks", checks.map(row)),
    );
  } catch (error) {
    fill(content, el("p.gl-problem", explain(error)));
  }
}

/** @returns {Promise<boolean>} */
export function confirmDeletion(what) {
  const cancel = button("Cancel", () => box.close());
  const actions = el(
    ".gl-actions",
    cancel,
    button("Delete", () => box.close("yes"), ".danger"),
  );
  const box = dialog("Delete?", "", el("p", `“${clip(what, 200)}” cannot be brought back.`), actions);
  cancel.focus();
  return new Promise((settle) => box.addEventListener("close", () => settle(box.returnValue === "yes")));
}
