// The cards of the trace. Each has `kinds` and `text()` for the filter, and `update()` if it can change.
import { asText, button, el, fill, pill } from "./dom.js";
import { clip, count, duration, modelName, pretty } from "./format.js";
import { bodyOf, inputsOf } from "./story.js";
import { checkPill, diffView, jsonTree, longText, resultView, valueBlock } from "./values.js";
import { copyButton, fold, switcher } from "./widgets.js";

const PURPOSES = { summary: "for a summary", wrap_up: "for a last answer" };
const BOLD_TITLE = /^\s*\*\*(.+?)\*\*\s*\n/; // Gemini gives each thought one
const ENDINGS = { answered: "good", approval: "warn", cancelled: "plain", error: "bad" };
const countdowns = new Set(); // those that have not run out

function card(kinds, content, summary, makeBody, open = false) {
  const element = fold(`.gl-card.${kinds[0]}`, summary, () => el(".gl-card-body", makeBody()), open);
  return Object.assign(element, { kinds, text: () => asText(content) });
}

function heading(title, gist, ...end) {
  return [el("b", title), el("span.gl-gist", gist), el("span.gl-end", end)];
}

/** A thought, a question or anything else that is only words. */
export function textCard(kind, title, text, ...end) {
  const gist = clip(text.replace(BOLD_TITLE, "$1: "), 200);
  return card([kind], text, heading(title, gist, end), () => [longText(text), copyButton(() => text)]);
}

export function requestCard(request, actions) {
  const { event } = request;
  const figures = el("span");
  const gist = [modelName(event.model), PURPOSES[event.purpose]].filter(Boolean).join(" ");
  const summary = heading(`Request ${request.number}`, gist, figures);
  const element = card(["request"], event.splice, summary, () => requestBody(request, actions));
  element.update = () => {
    const { reply, ended } = request;
    const tokens = reply && ` · ${count(reply.usage.input)} in, ${count(reply.usage.output)} out`;
    fill(figures, ended ? [duration(ended.at - event.at), tokens || " · no reply"] : el("span.gl-busy"));
  };
  element.update();
  return element;
}

function requestBody(request, actions) {
  const content = el("div");
  const parts = switcher(["What is new", "Whole body"], (part) => {
    const whole = part === "Whole body";
    const value = whole ? bodyOf(request) : additions(request.event.splice);
    const tree = () => jsonTree(value, 4);
    fill(content, valueBlock(whole ? "As sent" : "Since the last request", value, tree));
  });
  parts.choose(request.previous ? "What is new" : "Whole body");
  const retry = actions && button("Retry with another model", () => actions.retryStep(request.event));
  return [el(".gl-actions", request.previous && parts, retry), content];
}

function additions(splice) {
  const added = (change) => (change === null ? "(removed)" : (change.add ?? change.value));
  return Object.fromEntries(Object.entries(splice).map(([name, change]) => [name, added(change)]));
}

export function retryCard(retry, request) {
  const plan = retry.next_model ? `moved to ${modelName(retry.next_model)}` : countdown(retry, request);
  const title = retry.status ? `Retry after ${retry.status}` : "Retry";
  const body = () => [el("p", retry.message), retry.raw && valueBlock("The service said", retry.raw)];
  return card(["retry", "error"], retry, heading(title, retry.message, plan), body);
}

export function countdown(retry, request) {
  const over = retry.wait_s ? `${duration(retry.wait_s)} wait` : "at once";
  const element = el("time", over);
  const showAt = (now) => {
    const left = request?.ended ? 0 : retry.at + retry.wait_s - now;
    const text = left > 0 ? `again in ${Math.ceil(left)} s` : over;
    if (element.textContent !== text) element.textContent = text;
    if (left <= 0) countdowns.delete(showAt);
  };
  countdowns.add(showAt);
  return element;
}

/** The viewer calls this several times a second. */
export function tickCountdowns(now) {
  countdowns.forEach((showAt) => showAt(now));
}

export function endingCard(stopped) {
  const outcome = pill(stopped.reason, ENDINGS[stopped.reason] ?? "warn");
  const kinds = ["answered", "approval", "cancelled"].includes(stopped.reason)
    ? ["ending"]
    : ["ending", "error"];
  const body = () => [
    el("p", stopped.detail || "The model replied without a call, so the loop ended."),
    stopped.raw && valueBlock("The service said", stopped.raw),
  ];
  return card(kinds, stopped, heading("Run ended", stopped.detail, outcome), body);
}

export function callCard(record, actions, open) {
  const { call } = record;
  const inputs = inputsOf(call);
  const [state, outcome] = [el("span"), el("div")];
  let resultBlock, preview;
  const showOutcome = () => {
    const { result, approval } = record;
    const title = result?.status === "ok" ? "Result" : "Told to the model";
    resultBlock = result && valueBlock(title, result.output, () => resultView(result));
    fill(
      outcome,
      preview && valueBlock("Change", preview, () => diffView(preview)),
      approval && el("p", approval.granted ? "Approved. " : "Denied. ", approval.note),
      resultBlock,
    );
  };
  const body = () => {
    showOutcome();
    return [
      call.arguments.reasoning && el("p.gl-reasoning", call.arguments.reasoning),
      valueBlock("Arguments", inputs),
      outcome,
      el(".gl-actions", actions && editButtons(record, actions), el("code.gl-faint", call.id)),
    ];
  };
  const gist = clip(Object.values(inputs).map(asText).join(", "), 200);
  const element = card(["call"], null, heading(call.name, gist, state), body, open);
  element.update = () => {
    preview = record.pending?.preview ?? preview;
    element.kinds = record.result && record.result.status !== "ok" ? ["call", "error"] : ["call"];
    fill(state, callState(record));
    if (outcome.parentNode) showOutcome();
  };
  element.text = () => asText([call.id, call.name, call.arguments, record.result?.output]);
  element.reveal = (text) => {
    element.show();
    return resultBlock?.reveal(text) ?? element;
  };
  element.update();
  return element;
}

function editButtons(record, actions) {
  return [
    button("Edit arguments", () => actions.editCall("arguments", record.call, pretty(inputsOf(record.call)))),
    button("Edit result", () => actions.editCall("result", record.call, pretty(record.result?.output ?? ""))),
  ];
}

function callState({ call, started, result, pending }) {
  const edited = (call.edited || result?.edited) && pill("edited", "warn");
  if (pending) return [edited, pill("needs approval", "warn")];
  if (!result) return [edited, started && el("span.gl-busy")];
  const time = started && !result.edited && duration(result.at - started.at);
  if (result.typeset) return [edited, time, checkPill(result.output.check)];
  return [edited, time, pill(result.status, result.status === "ok" ? "good" : "bad")];
}
