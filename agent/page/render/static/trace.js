// The trace: cards, grouped into steps. A step is one request, with its thinking, calls and results.
// Cards are only ever added and updated, so that what the reader has opened stays open.
/** @import { Call, EventOf, LogEvent, TraceLocation, ViewContext } from "./types.js" */
/** @import { Card } from "./card.js" */
/** @import { Draft } from "./draft.js" */
import { CallCard } from "./call-card.js";
import { withoutLabels } from "./citation-labels.js";
import { el, pill, setChildren } from "./dom.js";
import { RetryCard, ReviewCard, StoppedCard, TextCard } from "./event-cards.js";
import { RequestCard } from "./request-card.js";

const MAX_STEPS_PER_GROUP = 20;
const MAX_DRAFT_CHARS = 600;

export class Trace {
  element = el(".gl-trace");
  /** @type {Card[]} */
  cards = [];
  #context;
  /** @type {Map<string | null, CallCard>} By call id. */
  #callCards = new Map();
  /** @type {Set<Card>} The cards that the next tick must update. */
  #cardsToUpdate = new Set();
  /** @type {Map<string | null, HTMLElement>} The step that new cards go into, by scope. */
  #currentSteps = new Map();
  /** @type {Map<string | null, HTMLElement>} The element that holds a specialist's steps, by scope. */
  #specialistContainers = new Map();
  /** @type {Map<string | null, HTMLElement>} The reply that is streaming, by scope. */
  #draftViews = new Map();
  /** @type {((card: Card) => boolean) | null} */
  #filter = null;

  /** @param {ViewContext} context */
  constructor(context) {
    this.#context = context;
  }

  /**
   * @param {LogEvent} event
   * @param {{openCalls: boolean}} options Whether the cards of this event's calls start open.
   */
  add(event, { openCalls }) {
    const { scope } = event;
    switch (event.type) {
      case "user_message":
        this.#addCardOutsideStep(questionCard(event), scope);
        for (const { call } of event.readings) this.#addCallCard(call, scope);
        break;
      case "request":
        this.#startStep(scope);
        break;
      case "retry":
        this.#addCard(new RetryCard(event, this.#context), scope);
        break;
      case "reply":
        this.#addReply(event, openCalls);
        break;
      case "approval":
      case "tool_started":
      case "tool_result":
        this.#updateCallAtNextTick(event.call_id);
        break;
      case "summary":
        this.#addCard(new TextCard("summary", "Summary of earlier steps", event.text), scope);
        break;
      case "review":
        this.#addCard(new ReviewCard(event, this.#context), scope);
        break;
      case "stopped":
        for (const { call_id } of event.pending) this.#updateCallAtNextTick(call_id);
        this.#addCardOutsideStep(new StoppedCard(event), scope);
        break;
    }
  }

  /** Updates the cards that are new or in progress. */
  tick() {
    for (const card of this.#cardsToUpdate) this.#updateCard(card);
  }

  /**
   * Shows the end of each reply that is streaming, under its step.
   * @param {Map<string | null, Draft>} drafts By scope.
   */
  showDrafts(drafts) {
    for (const [scope, view] of this.#draftViews) {
      if (drafts.has(scope)) continue;
      view.remove();
      this.#draftViews.delete(scope);
    }
    for (const [scope, draft] of drafts) {
      const view = this.#draftViews.get(scope) ?? el(".gl-draft");
      const thinking = draft.thinking && el("i", withoutLabels(draft.thinking.slice(-MAX_DRAFT_CHARS)));
      setChildren(view, draft.status, thinking, withoutLabels(draft.text.slice(-MAX_DRAFT_CHARS)));
      this.#draftViews.set(scope, view);
      this.#cardContainer(scope).append(view);
    }
  }

  get isFiltered() {
    return this.#filter !== null;
  }

  /**
   * Shows only the cards that pass the filter, now and as more are added. Null shows them all.
   * @param {((card: Card) => boolean) | null} filter
   */
  setFilter(filter) {
    this.#filter = filter;
    this.element.classList.toggle("filtered", this.isFiltered);
    for (const card of this.cards) this.#applyFilter(card);
  }

  /**
   * Opens a call's card, and scrolls to a place in its result.
   * @param {TraceLocation} location
   */
  reveal(location) {
    const card = this.#callCards.get(location.call_id);
    if (!card) return;
    card.reveal(location).scrollIntoView({ block: "center", inline: "nearest" });
    card.element.querySelector("summary")?.focus({ preventScroll: true });
  }

  #startStep(scope) {
    const request = this.#context.state.lastRequest(scope);
    if (!request) return;
    const step = el(".gl-step", el("p.gl-step-name", `Step ${request.step} · Request ${request.number}`));
    this.#stepContainer(scope).append(step);
    this.#currentSteps.set(scope, step);
    this.#addCard(new RequestCard(request, this.#context), scope);
  }

  /** @param {EventOf<"reply">} reply */
  #addReply(reply, openCalls) {
    const { scope, thinking, text, calls } = reply;
    if (thinking) this.#addCard(new TextCard("thinking", "Thinking", thinking), scope);
    // The text of a summary gets its card from the "summary" event that follows.
    if (text && reply.purpose !== "summary") {
      const title = calls.length > 0 ? "Says" : "Reply";
      const statusPill = reply.finish === "length" && pill("cut off", "warn");
      this.#addCard(new TextCard("reply", title, text, { statusPill, hasLabels: scope !== null }), scope);
    }
    for (const call of calls) {
      const card = this.#addCallCard(call, scope);
      if (openCalls) card.open();
    }
  }

  /** @param {Call} call */
  #addCallCard(call, scope) {
    const record = this.#context.state.calls.get(call.id) ?? { call, spans: [] };
    const card = new CallCard(record, this.#context);
    this.#callCards.set(call.id, card);
    this.#addCard(card, scope);
    return card;
  }

  /** @param {Card} card */
  #addCard(card, scope) {
    this.#cardContainer(scope).append(card.element);
    this.cards.push(card);
    this.#cardsToUpdate.add(card);
  }

  /** @param {Card} card */
  #addCardOutsideStep(card, scope) {
    this.#currentSteps.delete(scope);
    this.#addCard(card, scope);
  }

  /** The card is not drawn at once, because what it shows may depend on later events of the same update. */
  #updateCallAtNextTick(callId) {
    const card = this.#callCards.get(callId);
    if (card) this.#cardsToUpdate.add(card);
  }

  /** @param {Card} card */
  #updateCard(card) {
    card.update();
    if (!card.isInProgress) this.#cardsToUpdate.delete(card);
    this.#applyFilter(card);
  }

  /** @param {Card} card */
  #applyFilter(card) {
    card.element.hidden = this.#filter !== null && !this.#filter(card);
  }

  #cardContainer(scope) {
    return this.#currentSteps.get(scope) ?? this.#stepContainer(scope);
  }

  /** Returns where a scope's next step goes. A specialist's steps go under the call that started it. */
  #stepContainer(scope) {
    const callCard = this.#callCards.get(scope);
    if (!callCard) return this.#lastGroup();
    let container = this.#specialistContainers.get(scope);
    if (!container) {
      container = el(".gl-specialist");
      this.#specialistContainers.set(scope, container);
      callCard.element.after(container);
      callCard.close(); // The specialist's own cards show its task and its answer.
    }
    return container;
  }

  /**
   * Steps are kept in groups, and the browser lays out only the groups in view.
   * So a long trace stays fast.
   */
  #lastGroup() {
    const lastGroup = this.element.lastElementChild;
    if (lastGroup && lastGroup.childElementCount < MAX_STEPS_PER_GROUP) return lastGroup;
    return this.element.appendChild(el(".gl-group"));
  }
}

/** @param {EventOf<"user_message">} message */
function questionCard(message) {
  const attachmentLines = message.attachments.map(({ name }) => `Attached: ${name}`);
  const text = [message.text, ...attachmentLines].join("\n");
  const title = message.scope ? "Task" : "Question";
  const statusPill = message.edited && pill("edited", "warn");
  return new TextCard("question", title, text, { statusPill, hasLabels: message.scope !== null });
}
