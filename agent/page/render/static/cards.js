// The cards of the trace.
/** @import { CallRecord, EventOf, Mark, Place, RequestRecord, Scene } from "./types.js" */
import { resultView } from "./blocks.js";
import { asText, button, el, fill, picture, pill, refill } from "./dom.js";
import { clip, count, duration, modelName, pretty } from "./format.js";
import { findingsView, isWrong } from "./receipts.js";
import { bodyOf, inputsOf } from "./story.js";
import { jsonTree, longText, previewView, valueBlock } from "./values.js";
import { copyButton, fold, switcher } from "./widgets.js";

const PURPOSES = { summary: "for a summary", wrap_up: "for a last answer" };
const BOLD_TITLE = /^\s*\*\*(.+?)\*\*\s*\n/; // a thought often begins with one
const ENDINGS = { answered: "good", approval: "warn", cancelled: "plain", error: "bad" };
const PICTURE_MARK = /\[picture \w+\]/g;

/** @typedef {ReturnType<typeof card>} Card */

/** `holds` gives what a search finds in its body. `update` says whether it will change again with time alone. */
function card(kind, [title, gist, ...end], holds, makeBody) {
  const summary = [el("b", title), el("span.gl-gist", gist), el("span.gl-end", end)];
  const element = fold(`.gl-card.${kind}`, summary, () => el(".gl-card-body", makeBody()));
  const text = () => wordsIn([summary.map((part) => part.textContent), holds()]);
  return Object.assign(element, {
    text,
    update: /** @returns {boolean} */ () => false,
    reveal: (/** @type {Place} */ _) => summary[0],
  });
}

function wordsIn(value) {
  if (Array.isArray(value)) return value.map(wordsIn).join("\n");
  if (value && typeof value === "object" && !(value instanceof Number)) return wordsIn(Object.entries(value));
  return asText(value ?? "").replace(/^data:image\/.*/, "");
}

/** A thought, a question or anything else that is only words. */
export function textCard(kind, title, text, ...end) {
  const gist = clip(text.replace(BOLD_TITLE, "$1: "), 200);
  return card(
    kind,
    [title, gist, end],
    () => text,
    () => [longText(text), copyButton(() => text)],
  );
}

/** @param {RequestRecord} request @param {Scene} scene */
export function requestCard(request, scene) {
  const { story } = scene;
  const { event, spans } = request;
  const figures = el("span");
  const gist = [modelName(event.model), PURPOSES[event.purpose]].filter(Boolean).join(" ");
  const element = card(
    "request",
    [`Request ${request.number}`, gist, figures],
    () => additions(event.splice),
    () => requestBody(request, scene),
  );
  element.update = () => {
    const { reply } = request;
    const tokens = reply ? `${count(reply.usage.input)} in, ${count(reply.usage.output)} out` : "no reply";
    const outcome = spans[0]?.to ? `${duration(story.secondsOf(request))} · ${tokens}` : tokens;
    refill(figures, story.isGoing(spans[0]) ? el("span.gl-busy") : outcome);
    return story.isGoing(spans[0]);
  };
  return element;
}

/** @param {RequestRecord} request @param {Scene} scene */
function requestBody(request, { story, actions }) {
  const content = el("div");
  const parts = switcher(["What is new", "Whole body"], (part) => {
    const whole = part === "Whole body";
    const value = whole ? bodyOf(request) : additions(request.event.splice);
    const marks = [...new Set(asText(value).match(PICTURE_MARK))].filter((mark) => story.pictures.has(mark));
    const thumbnail = (mark) =>
      el("span.gl-chip", picture(story.pictures.get(mark), "", ".gl-thumbnail"), el("code", mark));
    const view = () => [el(".gl-actions", marks.map(thumbnail)), jsonTree(value, 4)];
    const asSent = () =>
      pretty(value).replace(PICTURE_MARK, (mark) => story.pictures.get(mark)?.split(",")[1] ?? mark);
    fill(content, valueBlock(whole ? "As sent" : "Since the last request", value, view, asSent));
  });
  parts.choose(request.previous ? "What is new" : "Whole body");
  const retry =
    actions.retryStep && button("Retry with another model", () => actions.retryStep?.(request.event));
  return [el(".gl-actions", request.previous && parts, retry), content];
}

function additions(splice) {
  const added = (change) => (change === null ? "(removed)" : (change.add ?? change.value));
  return Object.fromEntries(Object.entries(splice).map(([name, change]) => [name, added(change)]));
}

/** @param {EventOf<"retry">} retry @param {Scene} scene */
export function retryCard(retry, { story }) {
  const { status, message, raw, wait_s, next_model } = retry;
  const [plan, request] = [el("time"), story.lastRequest(retry.scope)];
  const body = () => [el("p", message), raw && valueBlock("The service said", raw)];
  const element = card(
    "retry.error",
    [status ? `Retry after ${status}` : "Retry", message, plan],
    () => raw,
    body,
  );
  const past = next_model
    ? `moved to ${modelName(next_model)}`
    : wait_s > 0
      ? `${duration(wait_s)} wait`
      : "at once";
  element.update = () => {
    const left = story.waitLeft(retry, request);
    refill(plan, left ? `again in ${Math.ceil(left)} s` : past);
    return left > 0;
  };
  return element;
}

/** @param {EventOf<"review">} review @param {Scene} scene */
export function reviewCard({ marks, feedback, summary }, scene) {
  const outcome = feedback ? pill("sent back", "warn") : marks.some(isWrong) && pill("marked", "bad");
  const body = () => [
    marks.length
      ? findingsView(marks, scene)
      : el("p", "The answer has no figure, quotation or link to mark."),
    feedback && valueBlock("Told to the model", feedback),
  ];
  const holds = () => [feedback, marks.map((mark) => [mark.text, mark.label])];
  return card("review", ["Review", summary || "Nothing marked", outcome], holds, body);
}

/** @param {EventOf<"stopped">} stopped */
export function endingCard({ reason, detail, raw, partial }) {
  const kind = ["answered", "approval", "cancelled"].includes(reason) ? "ending" : "ending.error";
  const body = () => [
    el("p", detail || "The model replied without a call, so the loop ended."),
    raw && valueBlock("The service said", raw),
    partial && valueBlock("Unfinished reply", partial),
  ];
  return card(
    kind,
    ["Run ended", detail, pill(reason, ENDINGS[reason] ?? "warn")],
    () => [raw, partial],
    body,
  );
}

/** @param {CallRecord} record @param {Scene} scene */
export function callCard(record, { story, actions }) {
  const { call } = record;
  const inputs = inputsOf(call);
  const [state, outcome] = [el("span"), el("div")];
  let shownFor = [];
  /** @param {Mark["cell"]} [cell] */
  const showOutcome = (cell) => {
    const { result, approval, preview } = record;
    shownFor = [result, approval, preview];
    const title = result?.status === "ok" ? "Result" : "Told to the model";
    const block = result && valueBlock(title, result.output, () => resultView(record, actions, cell));
    fill(
      outcome,
      preview && valueBlock("Change", preview, () => previewView(preview)),
      approval && el("p", approval.granted ? "Approved. " : "Denied. ", approval.note),
      block,
      result?.cut && el("p.gl-cut", result.cut.trim().replace(/^\[|\]$/g, "")),
    );
    return block;
  };
  const body = () => {
    showOutcome();
    return [
      call.arguments.reasoning && el("p.gl-reasoning", call.arguments.reasoning),
      valueBlock("Arguments", inputs),
      outcome,
      el(".gl-actions", editButtons(record, actions.editCall), el("code.gl-faint", call.id)),
    ];
  };
  const holds = () => {
    const { result, approval, preview } = record;
    const blocks = result?.blocks.map(({ type, ...block }) =>
      Object.values(block).filter((part) => part && part !== true),
    );
    return [call.id, call.arguments, preview, approval?.note, result?.output, blocks, result?.cut];
  };
  const gist = clip(Object.values(inputs).map(asText).join(", "), 200);
  const element = card("call", [call.name, gist, state], holds, body);
  element.update = () => {
    const { result, approval, preview, spans } = record;
    element.classList.toggle("error", Boolean(result && result.status !== "ok"));
    refill(state, (call.edited || result?.edited) && pill("edited", "warn"), callState(record, story));
    if (outcome.parentNode && [result, approval, preview].some((part, n) => part !== shownFor[n]))
      showOutcome();
    return story.isGoing(spans.at(-1));
  };
  element.reveal = ({ found, cell }) => {
    element.show();
    const block = showOutcome(cell);
    return block?.querySelector("mark") ?? block?.reveal(found) ?? element;
  };
  return element;
}

/** @param {CallRecord} record @param {Scene["actions"]["editCall"]} edit */
function editButtons(record, edit) {
  return (
    edit && [
      button("Edit arguments", () => edit("arguments", record.call, pretty(inputsOf(record.call)))),
      button("Edit result", () => edit("result", record.call, pretty(record.result?.output ?? ""))),
    ]
  );
}

/** @param {CallRecord} record @param {Scene["story"]} story */
function callState(record, story) {
  const { spans, result, pending } = record;
  const last = spans.at(-1);
  if (pending) return pill("needs approval", "warn");
  if (story.isGoing(last) && !result) return el("span.gl-busy");
  if (!result) return last && (last.run.ending ? pill("waiting") : pill("interrupted", "bad"));
  const { text, tone } = result.badge ?? {
    text: result.status,
    tone: result.status === "ok" ? "good" : "bad",
  };
  return [last?.to && `${duration(story.secondsOf(record))} `, pill(text, tone)];
}
