// Where the time went: a bar for each request and call, on one scale for each run.
import { button, el, set } from "./dom.js";
import { clip, duration } from "./format.js";

const KINDS = {
  first: "to first token",
  model: "model",
  tool: "tool",
  specialist: "specialist",
  wait: "waiting",
};

export function waterfallView(story, reveal) {
  const runs = splitRuns(story.events);
  const legend = Object.entries(KINDS).map(([kind, label]) => el("span", el(`i.${kind}`), label));
  return el(
    ".gl-waterfall",
    el(".gl-legend", legend),
    runs.map((run, index) => runView(story, run, runs[index - 1], reveal)),
  );
}

function splitRuns(events) {
  const runs = [];
  let question = "";
  for (const event of events) {
    if (event.scope === null && event.type === "user_message") question = event.text;
    else if (event.scope === null && event.type === "started") runs.push({ question, events: [event] });
    else if (!runs.at(-1)?.ending && !event.edited) runs.at(-1)?.events.push(event);
    if (event.scope === null && event.type === "stopped" && runs.length) runs.at(-1).ending = event;
  }
  return runs;
}

function runView(story, run, before, reveal) {
  const [start, end] = [run.events[0].at, run.events.at(-1).at];
  const place = (time) => (100 * (Math.min(time, end) - start)) / (end - start || 1);
  const bar = ([kind, from, to]) =>
    set(el(`span.${kind}`), {
      style: `left: ${place(from)}%; width: ${place(to) - place(from)}%`,
      title: `${KINDS[kind]}: ${duration(to - from)}`,
    });
  const rowView = ({ label, callId, nested, spans }) =>
    el(
      `.gl-lane${nested ? ".nested" : ""}`,
      callId ? button(label, () => reveal(callId, ""), ".quiet") : el("span", label),
      el(".gl-track", spans.map(bar)),
      el("span.gl-faint", duration(Math.min(spans[0][2], end) - spans[0][1])),
    );
  const waited =
    before?.ending?.reason === "approval" &&
    `after ${duration(start - before.ending.at)} waiting for a person`;
  return el(
    "section",
    el(
      "p.gl-run",
      el("b", clip(run.question, 80)),
      el("span.gl-faint", waited && `${waited} · `, duration(end - start)),
    ),
    rows(story, run.events, null, end).map(rowView),
  );
}

/** One scope's rows in order, each specialist's under its call. A row's first span is its whole length. */
function rows(story, events, scope, end) {
  const nested = scope !== null;
  return events.flatMap((event) => {
    if (event.scope !== scope) return [];
    if (event.type === "request") return [{ nested, ...requestRow(story.requestOf(event), end) }];
    if (event.type !== "tool_started") return [];
    const { call, result } = story.calls.get(event.call_id);
    const inner = call.name === "delegate" && !nested ? rows(story, events, call.id, end) : [];
    const span = [inner.length ? "specialist" : "tool", event.at, Math.min(result?.at ?? end, end)];
    return [
      {
        nested,
        label: (inner.length && call.arguments.specialist) || call.name,
        callId: call.id,
        spans: [span],
      },
      ...inner,
    ];
  });
}

function requestRow({ event, number, retries, reply, ended }, end) {
  const spans = [["model", event.at, ended?.at ?? end]];
  for (const retry of retries) spans.push(["wait", retry.at, retry.at + retry.wait_s]);
  const lastAttempt = retries.length ? spans.at(-1)[2] : event.at;
  if (reply?.first_token_s) spans.push(["first", lastAttempt, lastAttempt + reply.first_token_s]);
  return { label: `Request ${number}`, spans };
}
