// The dialog that shows a fork beside its original, from where they diverge to the end of that turn.
/** @import { LogEvent, ViewContext } from "./types.js" */
import { answerView } from "./answer.js";
import { ConversationState, emptyTotals } from "./conversation-state.js";
import { el, setChildren } from "./dom.js";
import { openDialog } from "./overlays.js";
import { totalsView } from "./totals.js";
import { Trace } from "./trace.js";

const TOTALS_NOTE = "The figures count from the point where the two part, to the end of that turn.";

/**
 * Opens the dialog. The caller fills each side, and updates it while its conversation runs.
 * @param {LogEvent[]} originalEvents
 * @param {number} forkSeq The number of the first event that differs.
 */
export function openComparison(originalEvents, forkSeq) {
  const firstShownSeq = startOfStep(originalEvents, forkSeq);
  const original = new ComparisonSide("Original", firstShownSeq, forkSeq);
  const fork = new ComparisonSide("Fork", firstShownSeq, forkSeq);
  const sides = el(".gl-sides", original.element, fork.element);
  const dialog = openDialog("Fork and original", [el("p.gl-faint", TOTALS_NOTE), sides], ".wide");
  return { dialog, original, fork };
}

/**
 * Returns the number of the request or question that led to an event. An edited call is shown under it.
 * @param {LogEvent[]} events
 */
function startOfStep(events, seq) {
  const earlier = events.filter((event) => event.seq <= seq && event.scope === null);
  const start = earlier.findLast((event) => event.type === "request" || event.type === "user_message");
  return start?.seq ?? 0;
}

/** One column of the dialog: the totals, the answer and the trace of one conversation. */
export class ComparisonSide {
  /** @type {ViewContext} */
  #context = {
    state: new ConversationState(),
    actions: {},
    reveal: (location) => this.#trace.reveal(location),
  };
  #trace = new Trace(this.#context);
  #outcome = el(".gl-outcome");
  #firstShownSeq;
  #forkSeq;
  /** Describes what is on screen, so that an update with nothing new redraws nothing. */
  #drawnKey = "";

  constructor(title, firstShownSeq, forkSeq) {
    this.#firstShownSeq = firstShownSeq;
    this.#forkSeq = forkSeq;
    this.element = el("section", el("h3", title), this.#outcome, this.#trace.element);
  }

  /** @param {LogEvent[]} events All of the conversation's events so far. */
  update(events, isRunning) {
    const { state } = this.#context;
    this.#addEvents(events.slice(state.events.length));
    const isThisTurnRunning = isRunning && state.events.length === events.length;
    const key = `${state.events.length} ${isThisTurnRunning}`;
    if (key === this.#drawnKey) return;
    this.#drawnKey = key;

    const lastEventTime = events.at(-1)?.at ?? 0;
    state.now = isThisTurnRunning ? lastEventTime : 0;
    this.#trace.tick();
    const totals = state.events.length > this.#forkSeq ? state.totals : emptyTotals();
    const forkTime = state.events[this.#forkSeq]?.at ?? Infinity;
    const hasCutOffWork = state.runs.some((run) => run.end >= forkTime && state.hasCutOffWork(run));
    setChildren(this.#outcome, totalsView(totals, hasCutOffWork), this.#answerView(isThisTurnRunning));
  }

  /** @param {LogEvent[]} events */
  #addEvents(events) {
    const { state } = this.#context;
    for (const event of events) {
      const startsLaterTurn =
        event.seq > this.#forkSeq && event.type === "user_message" && event.scope === null;
      if (startsLaterTurn) break;
      if (event.seq === this.#forkSeq) state.totals = emptyTotals();
      state.add(event);
      if (event.seq >= this.#firstShownSeq) this.#trace.add(event, { openCalls: true });
    }
  }

  #answerView(isRunning) {
    const reply = this.#context.state.lastAnswer;
    if (reply?.text && reply.seq >= this.#forkSeq) return answerView(reply, this.#context);
    return el("p.gl-faint", isRunning ? "Still running…" : "No answer.");
  }
}
