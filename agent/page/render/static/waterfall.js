// The waterfall chart, which shows where the time went. Each run has its own time scale, and each of its
// requests and calls has a lane with bars in it.
/** @import { Run, Span, ViewContext } from "./types.js" */
import { toolInputs } from "./conversation-state.js";
import { button, el, setAttributes, updateChildren } from "./dom.js";
import { formatDuration, formatTimeSpent, truncate } from "./format.js";
import { asText } from "./json.js";

const MAX_QUESTION_CHARS = 80;
// A bar's kind is also its CSS class.
const BAR_LABELS = {
  first: "to first token",
  model: "model",
  tool: "tool",
  specialist: "specialist",
  wait: "waiting",
};

/** @typedef {{kind: keyof typeof BAR_LABELS, start: number, end: number}} Bar */

export class Waterfall {
  #runCharts;

  /** @param {ViewContext} context */
  constructor(context) {
    const { runs } = context.state;
    this.#runCharts = runs.map((run, index) => new RunChart(run, runs[index - 1], context));
    const legend = Object.entries(BAR_LABELS).map(([kind, label]) => el("span", el(`i.${kind}`), label));
    const sections = this.#runCharts.map((chart) => chart.element);
    this.element = el(".gl-waterfall", el(".gl-legend", legend), sections);
  }

  /** Moves the bars of the last run, which may be in progress. */
  tick() {
    this.#runCharts.at(-1)?.draw();
  }
}

class RunChart {
  #run;
  #state;
  #lanes;
  #approvalWait = "";
  #totalTime = el("span.gl-faint");

  /**
   * @param {Run} run
   * @param {Run | undefined} previousRun
   * @param {ViewContext} context
   */
  constructor(run, previousRun, context) {
    this.#run = run;
    this.#state = context.state;
    if (previousRun?.stopped?.reason === "approval") {
      this.#approvalWait = `after ${formatDuration(run.start - previousRun.end)} waiting for a person · `;
    }
    this.#lanes = spansInOrder(run).map((span) => ({
      span,
      track: el(".gl-track"),
      time: el("span.gl-faint"),
    }));
    const rows = this.#lanes.map(({ span, track, time }) =>
      el(span.scope ? ".gl-lane.nested" : ".gl-lane", laneLabel(span, context), track, time),
    );
    const heading = el("p.gl-run", el("b", truncate(run.question, MAX_QUESTION_CHARS)), this.#totalTime);
    this.element = el("section", heading, rows);
    this.draw();
  }

  draw() {
    const total = formatTimeSpent(this.#scaleEnd - this.#run.start, this.#state.hasCutOffWork(this.#run));
    updateChildren(this.#totalTime, this.#approvalWait, total);
    for (const { span, track, time } of this.#lanes) {
      const end = this.#state.endOf(span);
      const wasCutOff = this.#state.wasCutOff(span);
      const barViews = barsOf(span, end).map((bar) => this.#barView(bar, wasCutOff && bar.end === end));
      updateChildren(track, barViews);
      updateChildren(time, formatTimeSpent(end - span.start, wasCutOff));
    }
  }

  get #scaleEnd() {
    return this.#run.isOver ? this.#run.end : Math.max(this.#run.end, this.#state.now);
  }

  /** Returns how far along the run's time scale a moment is, from 0 to 100. */
  #percentAt(time) {
    const length = this.#scaleEnd - this.#run.start;
    if (length === 0) return 0;
    return (100 * (Math.min(time, this.#scaleEnd) - this.#run.start)) / length;
  }

  /** @param {Bar} bar */
  #barView({ kind, start, end }, wasCutOff) {
    const left = this.#percentAt(start);
    return setAttributes(el(`span.${kind}`), {
      style: `left: ${left}%; width: ${this.#percentAt(end) - left}%`,
      title: `${BAR_LABELS[kind]}: ${formatTimeSpent(end - start, wasCutOff)}`,
    });
  }
}

/**
 * Returns the main agent's spans, with each specialist's spans after the call that started it.
 * @param {Run} run
 */
function spansInOrder(run) {
  const mainSpans = run.spans.filter((span) => span.scope === null);
  const spans = mainSpans.flatMap((span) => [span, ...specialistSpans(span)]);
  // A result that the user wrote did not take the time that the tool took.
  return spans.filter(({ record }) => !("call" in record && record.result?.edited));
}

/**
 * Returns the spans of the specialist that this span's call started, if it started one.
 * @param {Span} span
 */
function specialistSpans({ run, record }) {
  if (!("call" in record)) return [];
  return run.spans.filter((span) => span.scope === record.call.id);
}

/**
 * @param {Span} span
 * @param {ViewContext} context
 */
function laneLabel(span, { reveal }) {
  if (!("call" in span.record)) return el("span", `Request ${span.record.number}`);
  const { call } = span.record;
  let label = call.name;
  if (span.record.hasSpecialist) {
    // All specialists are called through one tool. Its shortest argument is the specialist's name.
    const inputs = Object.values(toolInputs(call)).map(asText);
    const [shortestInput] = inputs.sort((a, b) => a.length - b.length);
    label = shortestInput || call.name;
  }
  return button(label, () => reveal({ call_id: call.id }), ".quiet");
}

/**
 * Returns a lane's bars. A request's waits and its time to the first token are drawn over its main bar.
 * @param {Span} span
 * @returns {Bar[]}
 */
function barsOf(span, end) {
  const { record, start } = span;
  if ("call" in record) return [{ kind: record.hasSpecialist ? "specialist" : "tool", start, end }];

  /** @type {Bar[]} */
  const bars = [{ kind: "model", start, end }];
  let lastAttemptStart = start;
  for (const retry of record.retries) {
    lastAttemptStart = Math.min(retry.at + retry.wait_s, end);
    bars.push({ kind: "wait", start: retry.at, end: lastAttemptStart });
  }
  const secondsToFirstToken = record.reply?.first_token_s;
  if (secondsToFirstToken) {
    bars.push({ kind: "first", start: lastAttemptStart, end: lastAttemptStart + secondsToFirstToken });
  }
  return bars;
}
