// A fork beside its parent, from the point where they part to the end of that turn.
/** @import { LogEvent } from "./types.js" */
import { answerView } from "./answer.js";
import { el, fill } from "./dom.js";
import { noTotals, Story } from "./story.js";
import { totalsView } from "./totals.js";
import { Trace } from "./trace.js";
import { dialog } from "./widgets.js";

/** Returns the fork's side, to `update` while it runs. @param {LogEvent[]} parentEvents */
export function showComparison(parentEvents, forkEvents, partAt, running = false) {
  // A changed call makes sense only under the request that led to it.
  const opensStep = ({ seq, scope, type }) =>
    seq <= partAt && scope === null && ["request", "user_message"].includes(type);
  const from = parentEvents.findLast(opensStep)?.seq ?? 0;
  const [original, fork] = [side("Original", from, partAt), side("Fork", from, partAt)];
  original.update(parentEvents, false);
  fork.update(forkEvents, running);
  const note = el(
    "p.gl-faint",
    "The figures count from the point where the two part, to the end of that turn.",
  );
  dialog("Fork and original", ".wide", note, el(".gl-sides", original.element, fork.element));
  return fork;
}

function side(title, from, partAt) {
  const story = new Story();
  const scene = { story, actions: {}, reveal: (place) => trace.reveal(place) };
  const [trace, outcome] = [new Trace(scene), el(".gl-outcome")];
  let drawnFor = "";
  /** @param {LogEvent[]} events */
  const update = (events, running) => {
    for (const event of events.slice(story.events.length)) {
      if (event.seq > partAt && event.type === "user_message" && event.scope === null) break;
      if (event.seq === partAt) story.totals = noTotals();
      story.add(event);
      if (event.seq >= from) trace.add(event, true);
    }
    const isGoing = running && story.events.length === events.length;
    if (drawnFor === `${story.events.length} ${isGoing}`) return;
    drawnFor = `${story.events.length} ${isGoing}`;
    story.now = isGoing ? (events.at(-1)?.at ?? 0) : 0;
    trace.tick();
    const reply = story.lastAnswer;
    const answer = reply?.text && reply.seq >= partAt && answerView(reply, scene);
    const totals = totalsView(story.events.length > partAt ? story.totals : noTotals());
    fill(outcome, totals, answer || el("p.gl-faint", isGoing ? "Still running…" : "No answer."));
  };
  return { element: el("section", el("h3", title), outcome, trace.element), update };
}
