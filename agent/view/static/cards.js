// The cards of the trace. Each has `kinds` and `text()` for the filter, and `update()` if it can change.
import { asText, button, copyButton, el, fill, fold, pill, switcher } from "./dom.js";
import { clip, count, duration, modelName, pretty } from "./format.js";
import { bodyOf, inputsOf } from "./story.js";
import { checkPill, diffView, jsonTree, longText, resultView, valueBlock } from "./values.js";

const PURPOSES = { summary: "for a summary", wrap_up: "for a last answer" };
const ENDINGS = { answered: "good", approval: "warn", cancelled: "plain", error: "bad" };

function card(kinds, content, summary, makeBody, open = false) {
  const element = fold(`.gl-card.${kinds[0]}`, summary, () => el(".gl-card-body", makeBody()), open);
  return Object.assign(element, { kinds, text: () => asText(content()) });
}

function heading(title, gist, ...end) {
  return [el("b", title), el("span.gl-gist", gist), el("span.gl-end", end)];
}

/** A thought, a question or anything else that is only words. */
export function textCard(kind, title, text, ...end) {
  const gist = clip(text.replace(/^\s*\*\*(.+?)\*\*\s*\n/, "$1: "), 200); // Gemini gives a thought a bold title
  return card(
    [kind],
    () => text,
    heading(title, gist, end),
    () => [longText(text), copyButton(() => text)],
  );
}

export function requestCard(request, actions) {
  const { event } = request;
  const figures = el("span");
  const gist = [modelName(event.model), PURPOSES[event.purpose]].filter(Boolean).join(" ");
  const body = () => {
    const content = el("div");
    const parts = switcher(request.previous ? ["What is new", "Whole body"] : ["Whole body"], (part) => {
      const value = part === "Whole body" ? bodyOf(request) : news(event.splice);
      fill(
        content,
        valueBlock(part === "Whole body" ? "As sent" : "Since the last request", value, () =>
          jsonTree(value, 3),
        ),
      );
    });
    const retry = actions && button("Retry with another model", () => actions.retryStep(event));
    return [el(".gl-actions", request.previous && parts, retry), content];
  };
  const element = card(
    ["request"],
    () => event.splice,
    heading(`Request ${request.number}`, gist, figures),
    body,
  );
  element.update = () => {
    const { reply, ended } = request;
    const tokens = reply && ` · ${count(reply.usage.input)} in, ${count(reply.usage.output)} out`;
    fill(figures, ended ? [duration(ended.at - event.at), tokens || " · no reply"] : el("span.gl-busy"));
  };
  element.update();
  return element;
}

function news(splice) {
  const change = (made) => (made === null ? "(removed)" : (made.add ?? made.value));
  return Object.fromEntries(Object.entries(splice).map(([name, made]) => [name, change(made)]));
}

export function retryCard(retry) {
  let plan = countdown(retry);
  if (retry.next_model) plan = `moved to ${modelName(retry.next_model)}`;
  const title = retry.status ? `Retry after ${retry.status}` : "Retry";
  const body = () => [el("p", retry.message), retry.raw && valueBlock("The service said", retry.raw)];
  return card(["retry", "error"], () => retry, heading(title, retry.message, plan), body);
}

/** Viewer.tick counts it down while the wait lasts. */
export function countdown(retry) {
  const element = el("span.gl-countdown");
  const settled = retry.wait_s ? `waited ${duration(retry.wait_s)}` : "at once";
  return Object.assign(fill(element, settled), { retry, settled });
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
  return card(kinds, () => stopped, heading("Run ended", stopped.detail, outcome), body);
}

export function callCard(record, actions, open) {
  const { call } = record;
  const inputs = inputsOf(call);
  const [state, outcome] = [el("span"), el("div")];
  let resultBlock, preview;
  const showOutcome = () => {
    const { result, approval } = record;
    resultBlock =
      result &&
      valueBlock(result.status === "ok" ? "Result" : "Told to the model", result.output, () =>
        resultView(result),
      );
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
  const content = () => [call.id, call.name, call.arguments, record.result?.output];
  const element = card(["call"], content, heading(call.name, gist, state), body, open);
  element.update = () => {
    preview ||= record.pending?.preview;
    element.kinds = record.result && record.result.status !== "ok" ? ["call", "error"] : ["call"];
    fill(state, callState(record));
    if (outcome.parentNode) showOutcome();
  };
  element.reveal = (text) => (element.show(), resultBlock?.reveal(text) ?? element);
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
