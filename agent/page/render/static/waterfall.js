// Where the time went: a bar for each request and call, on one scale for each run.
/** @import { Run, Scene, Span } from "./types.js" */
import { asText, button, el, refill, set } from "./dom.js";
import { clip, duration } from "./format.js";
import { inputsOf } from "./story.js";

const KINDS = {
  first: "to first token",
  model: "model",
  tool: "tool",
  specialist: "specialist",
  wait: "waiting",
};

/** `tick` moves the bars of the run that is going on. @param {Scene} scene */
export function waterfallView(scene) {
  const { runs } = scene.story;
  const legend = Object.entries(KINDS).map(([kind, label]) => el("span", el(`i.${kind}`), label));
  const views = runs.map((run, index) => runView(run, runs[index - 1], scene));
  const element = el(".gl-waterfall", el(".gl-legend", legend), views);
  return Object.assign(element, { tick: () => views.at(-1)?.tick() });
}

/** @param {Run} run @param {Run | undefined} before @param {Scene} scene */
function runView(run, before, scene) {
  const { story } = scene;
  const waited =
    before?.ending?.reason === "approval" &&
    `after ${duration(run.start - before.end)} waiting for a person · `;
  const length = el("span.gl-faint");
  const lanes = inOrder(run).map((span) => ({ span, track: el(".gl-track"), time: el("span.gl-faint") }));
  const tick = () => {
    const end = Math.max(run.end, run.isOver ? 0 : story.now);
    const place = (time) => (100 * (Math.min(time, end) - run.start)) / (end - run.start || 1);
    const bar = ([kind, from, to]) =>
      set(el(`span.${kind}`), {
        style: `left: ${place(from)}%; width: ${place(to) - place(from)}%`,
        title: `${KINDS[kind]}: ${duration(to - from)}`,
      });
    refill(length, waited, duration(end - run.start));
    for (const { span, track, time } of lanes) {
      refill(track, bars(span, story.endOf(span)).map(bar));
      refill(
        time,
        span.to || run.ending || story.isGoing(span) ? duration(story.endOf(span) - span.from) : "cut off",
      );
    }
  };
  tick();
  const rows = lanes.map(({ span, track, time }) =>
    el(span.scope ? ".gl-lane.nested" : ".gl-lane", label(span, scene), track, time),
  );
  return Object.assign(el("section", el("p.gl-run", el("b", clip(run.question, 80)), length), rows), {
    tick,
  });
}

/** Each specialist's work comes under its call. A call whose result was edited did not take that time. */
function inOrder(/** @type {Run} */ { spans }) {
  const own = spans.filter(
    ({ scope, record }) => scope === null && !("call" in record && record.result?.edited),
  );
  return own.flatMap((span) => [span, ...under(span)]);
}

/** @param {Span} span */
function under({ run, record }) {
  return "call" in record ? run.spans.filter((span) => span.scope === record.call.id) : [];
}

/** @param {Span} span @param {Scene} scene */
function label(span, { reveal }) {
  if (!("call" in span.record)) return el("span", `Request ${span.record.number}`);
  const { call } = span.record;
  // Specialists share one tool, and its shortest argument tells them apart.
  const [shortest] = Object.values(inputsOf(call))
    .map(asText)
    .sort((a, b) => a.length - b.length);
  return button((under(span).length && shortest) || call.name, () => reveal({ call_id: call.id }), ".quiet");
}

/** @param {Span} span @returns {[string, number, number][]} */
function bars(span, end) {
  const { record, from } = span;
  if ("call" in record) return [[under(span).length ? "specialist" : "tool", from, end]];
  /** @type {[string, number, number][]} */
  const waits = record.retries.map(({ at, wait_s }) => ["wait", at, Math.min(at + wait_s, end)]);
  const [lastAttempt, first] = [waits.at(-1)?.[2] ?? from, record.reply?.first_token_s];
  if (first) waits.push(["first", lastAttempt, lastAttempt + first]);
  return [["model", from, end], ...waits];
}
