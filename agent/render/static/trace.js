// The trace: steps that group a request with its thought, calls and results. Cards are added, never redrawn.
import { callCard, endingCard, requestCard, retryCard, textCard } from "./cards.js";
import { el, fill, pill } from "./dom.js";

const GROUP_SIZE = 20;

export class Trace {
  element = el(".gl-trace");
  #cards = [];
  #cardOf = new Map(); // a request's record, or a call's id -> its card
  #steps = new Map(); // scope -> its latest step
  #nests = new Map(); // the id of a `delegate` call -> where its specialist's cards go
  #drafts = new Map(); // scope -> the reply that is streaming
  #fits = null; // the filter's test of a card

  /** Without `actions`, the trace is read-only. */
  constructor(story, actions) {
    Object.assign(this, { story, actions });
  }

  add(event, open) {
    const request = this.story.requestOf(event);
    switch (event.type) {
      case "user_message":
        this.#steps.delete(event.scope);
        this.#put(
          textCard(
            "question",
            event.scope ? "Task" : "Question",
            event.text,
            event.edited && pill("edited", "warn"),
          ),
          event.scope,
        );
        break;
      case "request":
        this.#update(request.previous);
        this.#steps.delete(event.scope);
        this.#cardOf.set(request, this.#putInStep(requestCard(request, this.actions), event.scope));
        break;
      case "retry":
        this.#putInStep(retryCard(event, request), event.scope);
        break;
      case "reply":
        this.#update(request);
        this.#addReply(event, open);
        break;
      case "approval":
      case "tool_started":
      case "tool_result":
        this.#update(event.call_id);
        break;
      case "summary":
        this.#putInStep(textCard("summary", "Summary of older turns", event.text), event.scope);
        break;
      case "stopped":
        [request, ...event.pending.map((pending) => pending.call_id)].forEach((key) => this.#update(key));
        this.#steps.delete(event.scope);
        this.#put(endingCard(event), event.scope);
    }
  }

  #addReply(reply, open) {
    if (reply.thinking) this.#putInStep(textCard("thinking", "Thinking", reply.thinking), reply.scope);
    if (reply.text && reply.purpose !== "summary") {
      const cut = reply.finish === "length" && pill("cut off", "warn");
      this.#putInStep(textCard("reply", reply.calls.length ? "Says" : "Reply", reply.text, cut), reply.scope);
    }
    for (const call of reply.calls) {
      const made = callCard(this.story.calls.get(call.id), this.actions, open && call.name !== "delegate");
      this.#cardOf.set(call.id, this.#putInStep(made, reply.scope));
    }
  }

  showDrafts(drafts) {
    for (const [scope, element] of this.#drafts) {
      if (drafts.some((draft) => draft.scope === scope)) continue;
      element.remove();
      this.#drafts.delete(scope);
    }
    for (const { scope, thinking, text, status } of drafts) {
      if (!this.#drafts.has(scope)) this.#drafts.set(scope, el(".gl-draft"));
      const element = fill(
        this.#drafts.get(scope),
        status,
        thinking && el("i", thinking.slice(-600)),
        text.slice(-600),
      );
      (this.#steps.get(scope) ?? this.#home(scope)).append(element);
    }
  }

  /** Hide the cards that `fits` refuses, later ones too. Returns how many are left. */
  showOnly(fits) {
    this.#fits = fits;
    this.element.classList.toggle("filtered", Boolean(fits));
    this.#cards.forEach((card) => this.#sift(card));
    return this.#cards.filter((card) => !card.hidden).length;
  }

  /** Open a call's card at some text in its result, and return what to scroll to. */
  reveal(callId, text) {
    return this.#cardOf.get(callId)?.reveal(text);
  }

  #sift(card) {
    card.hidden = Boolean(this.#fits) && !this.#fits(card);
  }

  #update(key) {
    const card = this.#cardOf.get(key);
    if (!card) return;
    card.update();
    this.#sift(card);
  }

  #home(scope) {
    if (!this.#cardOf.has(scope)) return this.#lastGroup();
    if (!this.#nests.has(scope)) {
      this.#nests.set(scope, el(".gl-nest"));
      this.#cardOf.get(scope).after(this.#nests.get(scope));
    }
    return this.#nests.get(scope);
  }

  /** The browser lays out only the groups in sight, so a new card costs the same in a trace of any length. */
  #lastGroup() {
    const last = this.element.lastChild;
    return last?.childElementCount < GROUP_SIZE ? last : this.element.appendChild(el(".gl-group"));
  }

  #put(card, scope, parent = this.#home(scope)) {
    this.#cards.push(parent.appendChild(card));
    this.#sift(card);
    return card;
  }

  #putInStep(card, scope) {
    if (!this.#steps.has(scope)) this.#steps.set(scope, this.#home(scope).appendChild(el(".gl-step")));
    return this.#put(card, scope, this.#steps.get(scope));
  }
}
