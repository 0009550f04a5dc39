// The trace: steps that group a request with its thought, calls and results. Cards are added, never redrawn.
import { callCard, endingCard, requestCard, retryCard, textCard } from "./cards.js";
import { el, fill, pill } from "./dom.js";

export class Trace {
  element = el(".gl-trace");
  #cards = [];
  #cardOf = new Map(); // a request's record, or a call's id -> its card
  #steps = new Map(); // scope -> its latest step
  #nests = new Map(); // the id of a `delegate` call -> where its specialist's cards go
  #drafts = new Map(); // scope -> the reply that is streaming
  #filter = { kind: "", words: "" };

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
        this.#putInStep(retryCard(event), event.scope);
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
      if (!drafts.some((draft) => draft.scope === scope)) this.#drafts.delete(scope) && element.remove();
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

  /** Show only the cards of one kind that hold some words. Returns how many those are. */
  filter(kind, words) {
    this.#filter = { kind, words: words.trim().toLowerCase() };
    return this.#cards.filter((card) => this.#sift(card)).length;
  }

  /** Open a call's card at some text in its result, and return what to scroll to. */
  reveal(callId, text) {
    return this.#cardOf.get(callId)?.reveal(text);
  }

  #sift(card) {
    const { kind, words } = this.#filter;
    const fits =
      (!kind || card.kinds.includes(kind)) && (!words || card.text().toLowerCase().includes(words));
    card.hidden = !fits;
    return fits;
  }

  #update(key) {
    const card = this.#cardOf.get(key);
    if (card) (card.update(), this.#sift(card));
  }

  #home(scope) {
    if (!this.#cardOf.has(scope)) return this.element;
    if (!this.#nests.has(scope)) {
      this.#nests.set(scope, el(".gl-nest"));
      this.#cardOf.get(scope).after(this.#nests.get(scope));
    }
    return this.#nests.get(scope);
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
