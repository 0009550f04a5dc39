// The cards that each show one event: a piece of text, a retry, a review, or the end of a run.
/** @import { EventOf, ViewContext } from "./types.js" */
import { Card, MAX_PREVIEW_CHARS } from "./card.js";
import { withoutLabels } from "./citation-labels.js";
import { copyButton } from "./controls.js";
import { el, pill, setChildren, updateChildren } from "./dom.js";
import { formatDuration, formatModelName, formatTimeSpent, truncate } from "./format.js";
import { findingsView, isWrong } from "./receipts.js";
import { longTextView, ValuePanel } from "./values.js";

// A first line in bold, such as "**Planning the search**". A model's thinking often begins with one.
const BOLD_TITLE_PATTERN = /^\s*\*\*(.+?)\*\*\s*\n/;
const STOP_REASON_TONES = { answered: "good", approval: "warn", cancelled: "plain", error: "bad" };
const NORMAL_STOP_REASONS = ["answered", "approval", "cancelled"];

/** A question, a thought, a reply or a summary. */
export class TextCard extends Card {
  #rawText;

  /**
   * With `hasLabels`, a [^3] in the text is a citation label, which only Raw shows.
   * @param {{statusPill?: HTMLElement | false, hasLabels?: boolean}} options
   */
  constructor(kind, title, rawText, options = {}) {
    const { statusPill, hasLabels = true } = options;
    const text = hasLabels ? withoutLabels(rawText) : rawText;
    super(kind, title, truncate(text.replace(BOLD_TITLE_PATTERN, "$1: "), MAX_PREVIEW_CHARS));
    this.text = text;
    this.#rawText = rawText;
    setChildren(this.status, statusPill);
  }

  body() {
    if (this.text === this.#rawText) return [longTextView(this.text), copyButton(() => this.text)];
    const options = { buildView: () => longTextView(this.text), textToCopy: () => this.text };
    return [new ValuePanel("Text", this.#rawText, options).element];
  }

  searchableData() {
    return this.text;
  }
}

/** A request that failed and is tried again. It counts down the wait. */
export class RetryCard extends Card {
  #retry;
  #state;
  #request;
  #waitLabel = el("time");

  /**
   * @param {EventOf<"retry">} retry
   * @param {ViewContext} context
   */
  constructor(retry, { state }) {
    super("retry.error", retry.status ? `Retry after ${retry.status}` : "Retry", retry.message);
    this.#retry = retry;
    this.#state = state;
    this.#request = state.lastRequest(retry.scope);
    this.status.append(this.#waitLabel);
  }

  body() {
    const { message, raw } = this.#retry;
    return [el("p", message), raw && new ValuePanel("The service said", raw).element];
  }

  searchableData() {
    return this.#retry.raw;
  }

  update() {
    updateChildren(this.#waitLabel, this.#describeWait());
  }

  get isInProgress() {
    return this.#secondsLeft() > 0;
  }

  #secondsLeft() {
    return this.#state.secondsUntilRetry(this.#retry, this.#request);
  }

  #describeWait() {
    const { at, next_model, wait_s } = this.#retry;
    if (this.isInProgress) return `again in ${Math.ceil(this.#secondsLeft())} s`;
    if (next_model) return `moved to ${formatModelName(next_model)}`;
    if (wait_s === 0) return "at once";
    const span = this.#request?.spans[0];
    const secondsWaited = span ? this.#state.endOf(span) - at : wait_s;
    if (!span || secondsWaited >= wait_s) return `${formatDuration(wait_s)} wait`;
    return `waited ${formatTimeSpent(secondsWaited, this.#state.wasCutOff(span))} of ${formatDuration(wait_s)}`;
  }
}

/** What the check of an answer found, and what the model was told about it. */
export class ReviewCard extends Card {
  #review;
  #context;

  /**
   * @param {EventOf<"review">} review
   * @param {ViewContext} context
   */
  constructor(review, context) {
    super("review", "Review", review.summary || "Nothing marked");
    this.#review = review;
    this.#context = context;
    if (review.feedback) this.status.append(pill("sent back", "warn"));
    else if (review.marks.some(isWrong)) this.status.append(pill("marked", "bad"));
  }

  body() {
    const { marks, feedback } = this.#review;
    const findings =
      marks.length > 0
        ? findingsView(marks, this.#context)
        : el("p", "The answer has no figure, quotation or link to mark.");
    return [findings, feedback && new ValuePanel("Told to the model", feedback).element];
  }

  searchableData() {
    const { marks, feedback } = this.#review;
    return [feedback, marks.map((mark) => [mark.text, mark.label])];
  }
}

/** Why a run ended. */
export class StoppedCard extends Card {
  #stopped;

  /** @param {EventOf<"stopped">} stopped */
  constructor(stopped) {
    const { reason, detail } = stopped;
    super(NORMAL_STOP_REASONS.includes(reason) ? "ending" : "ending.error", "Run ended", detail);
    this.#stopped = stopped;
    this.status.append(pill(reason, STOP_REASON_TONES[reason] ?? "warn"));
  }

  body() {
    const { detail, raw, partial } = this.#stopped;
    return [
      el("p", detail || "The model replied without a call, so the loop ended."),
      raw && new ValuePanel("The service said", raw).element,
      partial && new ValuePanel("Unfinished reply", partial).element,
    ];
  }

  searchableData() {
    return [this.#stopped.raw, this.#stopped.partial];
  }
}
