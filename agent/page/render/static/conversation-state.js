// Joins a log's events into runs, requests and tool calls, with their totals. Every view reads from this.
//
// An event's `scope` is null for the main agent. For a specialist, it is the id of the call that started it.
/** @import { Call, CallRecord, EventOf, LogEvent, PageImage, RequestRecord, Run, Span } from "./types.js" */

export class ConversationState {
  /** @type {LogEvent[]} */
  events = [];
  /** @type {Map<string | null, CallRecord>} Tool calls, by id. */
  calls = new Map();
  /** @type {RequestRecord[]} */
  requests = [];
  /** @type {Run[]} */
  runs = [];
  /** @type {Map<string, PageImage>} Images of the document pages that answers cite, by key. */
  citedPages = new Map();
  /** @type {Map<string, string>} Pictures that went to the model, by their placeholder in a body. */
  sentPictures = new Map();
  /** @type {EventOf<"reply"> | undefined} */
  lastAnswer;
  totals = emptyTotals();
  contextLimitTokens = 0;
  /** The time in seconds while the last run is in progress or being replayed, and 0 otherwise. */
  now = 0;
  /** @type {Map<string | null, RequestRecord>} */
  #lastRequestByScope = new Map();
  #lastQuestion = "";
  #stepCount = 0;

  /** @param {LogEvent} event */
  add(event) {
    this.events.push(event);
    this.#updateRuns(event);
    this.#noteSpecialistsWork(event);
    const request = this.lastRequest(event.scope);
    switch (event.type) {
      case "user_message":
        if (event.scope === null) this.#lastQuestion = event.text;
        this.#addPictures(event.attachments);
        for (const { call, result } of event.readings) {
          this.calls.set(call.id, { call, result, spans: [], isAttachment: true });
        }
        break;
      case "started":
        this.contextLimitTokens = event.limits.context_tokens;
        break;
      case "request":
        this.#endSpan(request, event);
        this.#addRequest(event, request);
        break;
      case "retry":
        request?.retries.push(event);
        break;
      case "reply":
        this.#endSpan(request, event);
        this.#addReply(event, request);
        break;
      case "approval":
        this.#updateCall(event.call_id, { approval: event, pending: undefined });
        break;
      case "tool_started":
        this.#startSpan(this.calls.get(event.call_id), event);
        break;
      case "tool_result":
        this.#addResult(event);
        break;
      case "review":
        for (const page of event.images) this.citedPages.set(page.key, page);
        this.#replaceAnswer(event);
        break;
      case "stopped":
        this.#endSpan(request, event);
        for (const pending of event.pending) {
          this.#updateCall(pending.call_id, { pending, preview: pending.preview });
        }
        this.#replaceAnswer(event);
        break;
    }
  }

  /** @param {string | null} scope */
  lastRequest(scope) {
    return this.#lastRequestByScope.get(scope);
  }

  /** @param {Span | undefined} span */
  isInProgress(span) {
    if (!span || !this.now) return false;
    return span.end === undefined && !span.run.isOver;
  }

  /**
   * Whether the log lacks the end of this work, as after a crash. Only its least duration is known then.
   * @param {Span} span
   * @returns {boolean}
   */
  wasCutOff(span) {
    const { record, run } = span;
    if (span.end !== undefined || this.isInProgress(span)) return false;
    if (!("call" in record)) return true;
    if (record.result?.edited) return false;
    // A fork or an approval also leaves a specialist's call open, but only between two pieces of its work.
    if (record.hasSpecialist) {
      return run.spans.some((inner) => inner.scope === record.call.id && this.wasCutOff(inner));
    }
    return true;
  }

  /** @param {Run | RequestRecord | CallRecord} runOrRecord */
  hasCutOffWork({ spans }) {
    return spans.some((span) => this.wasCutOff(span));
  }

  /**
   * Returns when a span ended, or the present time if it is in progress.
   * Work that a crash cut off is known to have lasted only until the last event of its run.
   * @param {Span} span
   */
  endOf(span) {
    if (span.end !== undefined) return span.end;
    const lastKnown = Math.max(span.start, span.run.end);
    if (this.isInProgress(span)) return Math.max(lastKnown, this.now);
    if (this.wasCutOff(span)) return lastKnown;
    return span.lastSpecialistEventAt ?? span.start;
  }

  /** @param {RequestRecord | CallRecord} record */
  secondsSpentOn(record) {
    let seconds = 0;
    for (const span of record.spans) seconds += this.endOf(span) - span.start;
    return seconds;
  }

  /**
   * @param {EventOf<"retry">} retry
   * @param {RequestRecord | undefined} request
   */
  secondsUntilRetry(retry, request) {
    if (!this.isInProgress(request?.spans[0])) return 0;
    return Math.max(0, retry.at + retry.wait_s - this.now);
  }

  /**
   * Starts, extends or ends a run. Only time within a run counts towards the total.
   * @param {LogEvent} event
   */
  #updateRuns(event) {
    const run = this.runs.at(-1);
    const isMainAgent = event.scope === null;
    if (isMainAgent && (event.type === "user_message" || event.type === "started")) {
      // A run that crashed has no "stopped" event, so the next question or run ends it.
      if (run) run.isOver = true;
      if (event.type === "started") this.#startRun(event);
      return;
    }
    if (!run || run.isOver || mayBeWrittenLater(event)) return;
    this.totals.seconds += Math.max(0, event.at - run.end);
    run.end = Math.max(run.end, event.at);
    if (isMainAgent && event.type === "stopped") {
      run.isOver = true;
      run.stopped = event;
    }
  }

  /** @param {LogEvent} event */
  #noteSpecialistsWork(event) {
    const record = this.calls.get(event.scope);
    if (!record) return;
    record.hasSpecialist = true;
    const span = record.spans.at(-1);
    if (span && !span.run.isOver && !mayBeWrittenLater(event)) span.lastSpecialistEventAt = event.at;
  }

  /** @param {EventOf<"started">} event */
  #startRun({ model, at }) {
    this.runs.push({ question: this.#lastQuestion, model, start: at, end: at, spans: [], isOver: false });
  }

  /** @param {RequestRecord | CallRecord | undefined} record */
  #startSpan(record, { scope, at }) {
    const run = this.runs.at(-1);
    if (!run || !record) return;
    const span = { run, scope, record, start: at };
    record.spans.push(span);
    run.spans.push(span);
  }

  /**
   * Ends a record's open span. One that an earlier run left open stays so, since its end is not known.
   * @param {RequestRecord | CallRecord | undefined} record
   */
  #endSpan(record, { at }) {
    const span = record?.spans.at(-1);
    if (span && span.run === this.runs.at(-1)) span.end ??= at;
  }

  /**
   * @param {EventOf<"request">} event
   * @param {RequestRecord | undefined} previous
   */
  #addRequest(event, previous) {
    if (event.is_step) {
      this.totals.steps += 1;
      this.#stepCount += 1; // Counted apart, because compare.js resets the totals.
    }
    const number = this.requests.length + 1;
    const request = { event, previous, number, step: this.#stepCount, spans: [], retries: [] };
    this.requests.push(request);
    this.#lastRequestByScope.set(event.scope, request);
    this.#startSpan(request, event);
  }

  /**
   * @param {EventOf<"reply">} reply
   * @param {RequestRecord | undefined} request
   */
  #addReply(reply, request) {
    if (request) request.reply = reply;
    if (reply.answer) this.lastAnswer = reply;
    for (const call of reply.calls) this.calls.set(call.id, { call, spans: [] });
    for (const [kind, tokens] of Object.entries(reply.usage)) this.totals[kind] += tokens;
    this.totals.cost += reply.cost ?? NaN; // One reply of unknown price makes the whole cost unknown.
  }

  /** @param {EventOf<"tool_result">} result */
  #addResult(result) {
    const toolHasReturned = !result.edited && result.status !== "interrupted";
    if (toolHasReturned) {
      this.#endSpan(this.calls.get(result.call_id), result);
      // A specialist that is stopped has no "stopped" event to end its request.
      this.#endSpan(this.lastRequest(result.call_id), result);
    }
    this.#updateCall(result.call_id, { result, pending: undefined });
    this.#addPictures(result.blocks);
  }

  /** @param {Partial<CallRecord>} changes */
  #updateCall(callId, changes) {
    const record = this.calls.get(callId);
    if (record) Object.assign(record, changes);
  }

  /**
   * A review or a stop may bring the last answer again, now with its marks.
   * @param {EventOf<"review" | "stopped">} event
   */
  #replaceAnswer({ answer }) {
    if (answer && this.lastAnswer) this.lastAnswer.answer = answer;
  }

  #addPictures(attachmentsOrBlocks) {
    for (const { mark: placeholder, image } of attachmentsOrBlocks) {
      if (placeholder) this.sentPictures.set(placeholder, image);
    }
  }
}

/**
 * Whether the event may have been written long after its run, by an edit or on resuming after a crash.
 * @param {LogEvent} event
 */
function mayBeWrittenLater(event) {
  if (event.type !== "tool_result") return false;
  return event.edited || event.status === "interrupted" || event.status === "cancelled";
}

export function emptyTotals() {
  return { steps: 0, seconds: 0, input: 0, output: 0, thinking: 0, cached: 0, cost: 0 };
}

/**
 * Returns a call's arguments without `reasoning`, which is the model's comment and not an input of the tool.
 * @param {Call} call
 */
export function toolInputs(call) {
  const { reasoning, ...inputs } = call.arguments;
  return inputs;
}
