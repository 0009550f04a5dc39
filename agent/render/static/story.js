// The events so far, with what belongs together joined up. Every view reads from a Story.

export class Story {
  events = [];
  calls = new Map(); // call id -> {call, reply, started, approval, result, pending}
  requests = []; // {event, number, previous, retries, reply, ended}
  totals = noTotals();
  limits = null;
  #requestOf = new Map(); // seq of a request, a retry or a reply -> its request
  #lastRequest = new Map(); // by scope

  add(event) {
    addUp(this.totals, event, this.events.at(-1));
    this.events.push(event);
    const request = this.#lastRequest.get(event.scope);
    const record = this.calls.get(event.call_id);
    if (request && !request.ended && ["request", "reply", "stopped"].includes(event.type))
      request.ended = event;
    switch (event.type) {
      case "started":
        this.limits = event.limits;
        break;
      case "request":
        this.requests.push({ event, number: this.requests.length + 1, previous: request, retries: [] });
        this.#lastRequest.set(event.scope, this.requests.at(-1));
        break;
      case "retry":
        request?.retries.push(event);
        break;
      case "reply":
        if (request) request.reply = event;
        for (const call of event.calls) this.calls.set(call.id, { call, reply: event });
        break;
      case "approval":
        Object.assign(record, { approval: event, pending: null });
        break;
      case "tool_started":
        record.started = event;
        break;
      case "tool_result":
        Object.assign(record, { result: event, pending: null });
        break;
      case "stopped":
        for (const pending of event.pending)
          Object.assign(this.calls.get(pending.call_id) ?? {}, { pending });
    }
    this.#requestOf.set(event.seq, this.#lastRequest.get(event.scope));
  }

  requestOf(event) {
    return this.#requestOf.get(event.seq);
  }

  lastRequest(scope) {
    return this.#lastRequest.get(scope);
  }
}

/** A request's body as it was sent. The log stores each as a splice on the one before: see splice.py. */
export function bodyOf(request) {
  const chain = [];
  let known = request;
  for (; known && !known.body; known = known.previous) chain.push(known.event.splice);
  const body = Object.assign(Object.create(null), known?.body);
  for (const splice of chain.reverse()) {
    for (const [name, change] of Object.entries(splice)) {
      if (change === null) delete body[name];
      else body[name] = "add" in change ? body[name].slice(0, change.keep).concat(change.add) : change.value;
    }
  }
  return (request.body = body);
}

export function inputsOf(call) {
  const { reasoning, ...inputs } = call.arguments;
  return inputs;
}

export function noTotals() {
  return { steps: 0, seconds: 0, input: 0, output: 0, thinking: 0, cached: 0, cost: 0 };
}

/** Time counts only while a run is going. One reply of unknown price makes the whole cost unknown. */
export function addUp(totals, event, before) {
  const idle = !before || (event.scope === null && ["user_message", "started"].includes(event.type));
  const afterRun = before?.type === "stopped" && before.scope === null;
  if (!idle && !afterRun && !event.edited) totals.seconds += Math.max(0, event.at - before.at);
  if (event.type !== "reply") return;
  totals.steps += event.purpose === "step";
  for (const kind of ["input", "output", "thinking", "cached"]) totals[kind] += event.usage[kind];
  totals.cost = totals.cost === null || event.cost === null ? null : totals.cost + event.cost;
}
