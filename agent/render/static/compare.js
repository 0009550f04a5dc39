// A fork beside its parent, from the point where they part.
import { answerView } from "./answer.js";
import { el } from "./dom.js";
import { Story, addUp, noTotals } from "./story.js";
import { totalsView } from "./totals.js";
import { Trace } from "./trace.js";
import { dialog } from "./widgets.js";

export function showComparison(parentEvents, forkEvents, partAt) {
  const note = el("p.gl-faint", "The figures count from the point where the two part.");
  const sides = el(".gl-sides", side("Original", parentEvents, partAt), side("Fork", forkEvents, partAt));
  dialog("Fork and original", ".wide", note, sides);
}

function side(title, events, partAt) {
  const [story, totals] = [new Story(), noTotals()];
  const trace = new Trace(story, null);
  const from = stepStart(events, partAt);
  for (const event of events) {
    story.add(event);
    if (event.seq >= from) trace.add(event, true);
    if (event.seq >= partAt) addUp(totals, event, event.seq > partAt ? events[event.seq - 1] : null);
  }
  const reveal = (callId, text) => trace.reveal(callId, text)?.scrollIntoView({ block: "center" });
  const answers = events.slice(partAt).filter((event) => event.answer && event.text);
  const outcome = answers.length
    ? answers.map((reply) => answerView(reply, reveal))
    : el("p.gl-faint", "No answer.");
  return el("section", el("h3", title), totalsView(totals), outcome, trace.element);
}

/** A changed result makes sense only under the request that led to its call. */
function stepStart(events, partAt) {
  const opensStep = (event) =>
    event.scope === null && ["request", "user_message", "started"].includes(event.type);
  return events.findLast((event) => event.seq <= partAt && opensStep(event))?.seq ?? 0;
}
