// The events so far, with what belongs together joined up. Every view reads from a Story.
/** @import { Call, CallRecord, EventOf, LogEvent, PageImage, RequestRecord, Run, Span } from "./types.js" */

export class Story {
  /** @type {LogEvent[]} */
  events = [];
  /** @type {Map<string | null, CallRecord>} */
  calls = new Map();
  /** @type {RequestRecord[]} */
  requests = [];
  /** @type {Run[]} */
  runs = [];
  /** @type {Map<string, PageImage>} cited pages, by key */
  pages = new Map();
  /** @type {Map<string, string>} pictures that went to the model, by their marks */
  pictures = new Map();
  /** @type {EventOf<"reply"> | undefined} */
  lastAnswer;
  totals = noTotals();
  room = 0; // in the context, in tokens
  now = 0; // the time, while the last run is going on or being replayed
  /** @type {Map<string | null, RequestRecord>} */
  #lastRequest = new Map();
  #question = "";
  #steps = 0;

  /** @param {LogEvent} event */
  add(event) {
    this.events.push(event);
    this.#keepTime(event);
    const request = this.lastRequest(event.scope);
    const record = "call_id" in event ? this.calls.get(event.call_id) : undefined;
    switch (event.type) {
      case "user_message":
        if (event.scope === null) this.#question = event.text;
        return this.#keepPictures(event.attachments);
      case "started":
        this.room = event.limits.context_tokens;
        return;
      case "request":
        this.#end(request, event);
        return this.#addRequest(event, request);
      case "retry":
        return request?.retries.push(event);
      case "reply":
        this.#end(request, event);
        return this.#addReply(event, request);
      case "approval":
        return Object.assign(record ?? {}, { approval: event, pending: undefined });
      case "tool_started":
        return this.#begin(record, event);
      case "tool_result":
        if (!event.edited && event.status !== "interrupted") this.#end(record, event);
        Object.assign(record ?? {}, { result: event, pending: undefined });
        return this.#keepPictures(event.blocks);
      case "review":
        for (const page of event.images) this.pages.set(page.key, page);
        return this.#takeVerdicts(event);
      case "stopped":
        this.#end(request, event);
        for (const pending of event.pending)
          Object.assign(this.calls.get(pending.call_id) ?? {}, { pending, preview: pending.preview });
        return this.#takeVerdicts(event);
    }
  }

  lastRequest(scope) {
    return this.#lastRequest.get(scope);
  }

  /** @param {Span | undefined} span */
  isGoing(span) {
    return Boolean(span && span.to === undefined && !span.run.isOver && this.now);
  }

  /** Work that was cut off is known to have lasted only until its run's last event. @param {Span} span */
  endOf(span) {
    return span.to ?? Math.max(span.from, span.run.end, this.isGoing(span) ? this.now : 0);
  }

  /** @param {RequestRecord | CallRecord} record */
  secondsOf({ spans }) {
    return spans.reduce((sum, span) => sum + this.endOf(span) - span.from, 0);
  }

  /** @param {EventOf<"retry">} retry @param {RequestRecord | undefined} request */
  waitLeft(retry, request) {
    return this.isGoing(request?.spans[0]) ? Math.max(0, retry.at + retry.wait_s - this.now) : 0;
  }

  /** Time counts only within a run. A crash leaves one unfinished, and what follows comes much later. */
  #keepTime(/** @type {LogEvent} */ event) {
    const run = this.runs.at(-1);
    const isOwn = event.scope === null;
    if (run && isOwn && (event.type === "user_message" || event.type === "started")) run.isOver = true;
    if (isOwn && event.type === "started") {
      const { model, at } = event;
      this.runs.push({ question: this.#question, model, start: at, end: at, spans: [], isOver: false });
    }
    const mayBeLate =
      event.type === "tool_result" && (event.edited || ["interrupted", "cancelled"].includes(event.status));
    if (!run || run.isOver || mayBeLate) return;
    this.totals.seconds += Math.max(0, event.at - run.end);
    run.end = Math.max(run.end, event.at);
    if (isOwn && event.type === "stopped") Object.assign(run, { isOver: true, ending: event });
  }

  /** @param {RequestRecord | CallRecord | undefined} record */
  #begin(record, { scope, at }) {
    const run = this.runs.at(-1);
    if (!run || !record) return;
    const span = { run, scope, record, from: at };
    record.spans.push(span);
    run.spans.push(span);
  }

  /** @param {RequestRecord | CallRecord | undefined} record */
  #end(record, { at }) {
    const span = record?.spans.at(-1);
    if (span && span.run === this.runs.at(-1)) span.to ??= at;
  }

  /** @param {EventOf<"request">} event */
  #addRequest(event, previous) {
    this.totals.steps += Number(event.is_step);
    this.#steps += Number(event.is_step);
    const request = {
      event,
      previous,
      number: this.requests.length + 1,
      step: this.#steps,
      spans: [],
      retries: [],
    };
    this.requests.push(request);
    this.#lastRequest.set(event.scope, request);
    this.#begin(request, event);
  }

  /** One reply of unknown price makes the whole cost unknown. @param {EventOf<"reply">} reply */
  #addReply(reply, request) {
    if (request) request.reply = reply;
    if (reply.answer) this.lastAnswer = reply;
    for (const call of reply.calls) this.calls.set(call.id, { call, spans: [] });
    for (const [kind, tokens] of Object.entries(reply.usage)) this.totals[kind] += tokens;
    this.totals.cost += reply.cost ?? NaN;
  }

  /** @param {EventOf<"review" | "stopped">} event */
  #takeVerdicts({ answer }) {
    if (answer && this.lastAnswer) this.lastAnswer.answer = answer;
  }

  #keepPictures(parts) {
    for (const { mark, image } of parts) if (mark) this.pictures.set(mark, image);
  }
}

/** The log stores each request's body as a splice on the one before: see splice.py. @param {RequestRecord} request */
export function bodyOf(request) {
  const chain = [];
  /** @type {RequestRecord | undefined} */
  let known = request;
  for (; known && !known.body; known = known.previous) chain.push(known.event.splice);
  const body = Object.assign(Object.create(null), known?.body);
  for (const splice of chain.reverse()) {
    for (const [name, change] of Object.entries(splice)) {
      if (change === null) delete body[name];
      else body[name] = "add" in change ? body[name].slice(0, change.keep).concat(change.add) : change.value;
    }
  }
  request.body = body;
  return body;
}

/** @param {Call} call */
export function inputsOf(call) {
  const { reasoning, ...inputs } = call.arguments;
  return inputs;
}

export function noTotals() {
  return { steps: 0, seconds: 0, input: 0, output: 0, thinking: 0, cached: 0, cost: 0 };
}
