// The card for a tool call: its arguments, its approval if it needed one, and its result.
/** @import { Block, CallRecord, TableCell, TraceLocation, ViewContext } from "./types.js" */
import { resultView } from "./blocks.js";
import { Card, MAX_PREVIEW_CHARS } from "./card.js";
import { toolInputs } from "./conversation-state.js";
import { button, el, pill, setChildren, spinner, updateChildren } from "./dom.js";
import { formatTimeSpent, truncate } from "./format.js";
import { asIndentedText, asText } from "./json.js";
import { previewView } from "./preview.js";
import { ValuePanel } from "./values.js";

const OUTER_BRACKETS_PATTERN = /^\[|\]$/g;

export class CallCard extends Card {
  #record;
  #context;
  #progress = el("span");
  #outcome = el("div");
  /** @type {Partial<CallRecord> | null} A copy of the record as `#outcome` shows it, once it is drawn. */
  #drawnRecord = null;

  /**
   * @param {CallRecord} record
   * @param {ViewContext} context
   */
  constructor(record, context) {
    const inputValues = Object.values(toolInputs(record.call)).map(asText);
    const title = record.isAttachment ? "Sent with the question" : record.call.name;
    super("call", title, truncate(inputValues.join(", "), MAX_PREVIEW_CHARS));
    this.#record = record;
    this.#context = context;
    this.status.append(this.#progress);
  }

  body() {
    const { call } = this.#record;
    this.#drawOutcome();
    return [
      call.arguments.reasoning && el("p.gl-reasoning", call.arguments.reasoning),
      new ValuePanel("Arguments", toolInputs(call)).element,
      this.#outcome,
      el(".gl-actions", this.#editButtons(), el("code.gl-faint", call.id)),
    ];
  }

  searchableData() {
    const { call, result, approval, preview } = this.#record;
    const blocks = result?.blocks.map(blockContents);
    return [call.id, call.arguments, preview, approval?.note, result?.output, blocks, result?.cut];
  }

  update() {
    const { call, result } = this.#record;
    this.element.classList.toggle("error", result ? result.status !== "ok" : this.#isInterrupted);
    const isEdited = call.edited || result?.edited;
    updateChildren(this.#progress, isEdited && pill("edited", "warn"), this.#progressView());
    if (this.#isOutcomeStale()) this.#drawOutcome();
  }

  get isInProgress() {
    return this.#context.state.isInProgress(this.#record.spans.at(-1));
  }

  /**
   * Opens the card and highlights a cell or some text in its result. Returns the element to scroll to.
   * @param {TraceLocation} location
   * @returns {Element}
   */
  reveal({ found, cell }) {
    this.open();
    const resultPanel = this.#drawOutcome(cell);
    if (!resultPanel) return this.element;
    const highlightedCell = resultPanel.element.querySelector("mark");
    return highlightedCell ?? resultPanel.highlight(found);
  }

  get #isInterrupted() {
    const lastSpan = this.#record.spans.at(-1);
    // A run can stop with a call still open, as when a specialist needs an approval. Otherwise it crashed.
    return Boolean(lastSpan && !this.isInProgress && !lastSpan.run.stopped);
  }

  #isOutcomeStale() {
    const drawn = this.#drawnRecord;
    if (!drawn) return false;
    const { result, approval, preview } = this.#record;
    return result !== drawn.result || approval !== drawn.approval || preview !== drawn.preview;
  }

  /**
   * Draws what has come of the call so far. Returns the panel of its result, if it has one.
   * @param {TableCell | null} [cell] A cell to highlight.
   */
  #drawOutcome(cell) {
    const { result, approval, preview } = this.#record;
    this.#drawnRecord = { result, approval, preview };
    const resultPanel = this.#resultPanel(cell);
    const truncationNote = result?.cut?.trim().replace(OUTER_BRACKETS_PATTERN, "");
    setChildren(
      this.#outcome,
      preview && new ValuePanel("Change", preview, { buildView: () => previewView(preview) }).element,
      approval && el("p", approval.granted ? "Approved. " : "Denied. ", approval.note),
      resultPanel?.element,
      truncationNote && el("p.gl-truncation-note", truncationNote),
    );
    return resultPanel;
  }

  /** @param {TableCell | null} [cell] */
  #resultPanel(cell) {
    const { result } = this.#record;
    if (!result) return null;
    const title = result.status === "ok" ? "Result" : "Told to the model";
    const buildView = () => resultView(this.#record, this.#context.actions, cell);
    return new ValuePanel(title, result.output, { buildView });
  }

  #editButtons() {
    const { editArguments, editResult } = this.#context.actions;
    if (!editArguments || !editResult || this.#record.isAttachment) return null;
    const { call } = this.#record;
    return [
      button("Edit arguments", () => editArguments(call)),
      button("Edit result", () => editResult(call, asIndentedText(this.#record.result?.output ?? ""))),
    ];
  }

  #progressView() {
    const { spans, result, pending } = this.#record;
    const lastSpan = spans.at(-1);
    if (pending) return pill("needs approval", "warn");
    if (result) {
      const badge = result.badge ?? { text: result.status, tone: result.status === "ok" ? "good" : "bad" };
      return [lastSpan && !result.edited && this.#describeTime(), pill(badge.text, badge.tone)];
    }
    if (!lastSpan) return null; // It has not started.
    if (this.isInProgress) return spinner();
    return this.#isInterrupted ? [this.#describeTime(), pill("interrupted", "bad")] : pill("waiting");
  }

  #describeTime() {
    const { state } = this.#context;
    return `${formatTimeSpent(state.secondsSpentOn(this.#record), state.hasCutOffWork(this.#record))} `;
  }
}

/**
 * Returns the values of a block that the reader sees, without its type and its flags.
 * @param {Block} block
 */
function blockContents({ type, ...properties }) {
  return Object.values(properties).filter((value) => value && typeof value !== "boolean");
}
