// The dialog that runs a conversation's recorded calls again, and says which results are still the same.
import { button, el, pill, setAttributes, setChildren, spinner } from "../render/static/dom.js";
import { formatCount } from "../render/static/format.js";
import { openDialog } from "../render/static/overlays.js";
import { describeError } from "./errors.js";
import { fetchJson } from "./server.js";

const INTRODUCTION =
  "This runs the recorded maths, unit, date, table and file calls again, with no model and no network. " +
  "It checks their results, not the answer's words.";
const VERDICT_TONES = { holds: "good", differs: "bad", skipped: "plain" };

/** @param {(callId: string) => void} revealCall Shows a call in the trace. */
export async function openVerifyDialog(path, revealCall) {
  const content = setAttributes(el(".gl-stack", el("p", spinner(), " Running…")), { role: "status" });
  const dialog = openDialog("Verify", [el("p.gl-faint", INTRODUCTION), content]);
  const closeAndReveal = (callId) => {
    dialog.close();
    revealCall(callId);
  };
  try {
    const { checks, nothing_checked } = await fetchJson("POST", path);
    const rows = checks.map((check) => checkView(check, closeAndReveal));
    const summary = nothing_checked || summarise(checks);
    setChildren(content, el("p", el("b", summary)), el("ul.gl-checks", rows));
  } catch (error) {
    setChildren(content, el("p.gl-problem", describeError(error)));
  }
}

function checkView({ call_id, tool, verdict, detail }, revealCall) {
  const toolButton = button(tool, () => revealCall(call_id), ".quiet");
  return el("li", pill(verdict, VERDICT_TONES[verdict]), toolButton, el("span", detail));
}

function summarise(checks) {
  const count = (verdict) => checks.filter((check) => check.verdict === verdict).length;
  const counts = `${count("holds")} hold, ${count("differs")} differ, ${count("skipped")} skipped`;
  return `${formatCount(checks.length, "call")}: ${counts}.`;
}
