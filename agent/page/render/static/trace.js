// The trace: steps that group a request with its thought, calls and results. Cards are added, never redrawn.
/** @import { EventOf, LogEvent, Place, Scene } from "./types.js" */
/** @import { Card } from "./cards.js" */
import { callCard, endingCard, requestCard, retryCard, reviewCard, textCard } from "./cards.js";
import { el, fill, pill } from "./dom.js";

const GROUP_SIZE = 20;

export class Trace {
  element = el(".gl-trace");
  /** @type {Card[]} */
  cards = [];
  /** @type {Map<string | null, Card>} */
  #callCards = new Map();
  /** @type {Set<Card>} those that are under way */
  #changing = new Set();
  #steps = new Map(); // scope -> its latest step
  #nests = new Map(); // scope -> where that specialist's cards go
  #drafts = new Map(); // scope -> the reply that is streaming
  /** @type {((card: Card) => boolean) | null} */
  #fits = null;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
  }

  /** @param {LogEvent} event @param {boolean} open whether its calls start open */
  add(event, open) {
    const { scene } = this;
    const { scope } = event;
    switch (event.type) {
      case "user_message": {
        const words = [event.text, ...event.attachments.map(({ name }) => `Attached: ${name}`)].join("\n");
        const edited = event.edited && pill("edited", "warn");
        return this.#putAlone(textCard("question", scope ? "Task" : "Question", words, edited), scope);
      }
      case "request":
        return this.#beginStep(scope);
      case "retry":
        return this.#putInStep(retryCard(event, scene), scope);
      case "reply":
        return this.#addReply(event, open);
      case "approval":
      case "tool_started":
      case "tool_result":
        return this.#update(this.#callCards.get(event.call_id));
      case "summary":
        return this.#putInStep(textCard("summary", "Summary of older turns", event.text), scope);
      case "review":
        return this.#putInStep(reviewCard(event, scene), scope);
      case "stopped":
        for (const { call_id } of event.pending) this.#update(this.#callCards.get(call_id));
        return this.#putAlone(endingCard(event), scope);
    }
  }

  /** Bring what is under way up to date. */
  tick() {
    for (const card of this.#changing) this.#update(card);
  }

  /** @param {Map<string | null, import("./prose.js").Draft>} drafts */
  showDrafts(drafts) {
    for (const [scope, element] of this.#drafts) {
      if (drafts.has(scope)) continue;
      element.remove();
      this.#drafts.delete(scope);
    }
    for (const [scope, { status, thinking, text }] of drafts) {
      const element = this.#drafts.get(scope) ?? el(".gl-draft");
      this.#drafts.set(
        scope,
        fill(element, status, thinking && el("i", thinking.slice(-600)), text.slice(-600)),
      );
      (this.#steps.get(scope) ?? this.#home(scope)).append(element);
    }
  }

  /** Hide the cards that `fits` refuses, later ones too. @param {((card: Card) => boolean) | null} fits */
  showOnly(fits) {
    this.#fits = fits;
    this.element.classList.toggle("filtered", Boolean(fits));
    for (const card of this.cards) this.#sift(card);
  }

  /** Open a call's card at a place in its result, and scroll there. @param {Place} place */
  reveal(place) {
    const card = this.#callCards.get(place.call_id);
    card?.reveal(place).scrollIntoView({ block: "center", inline: "nearest" });
    card?.querySelector("summary")?.focus({ preventScroll: true });
  }

  #beginStep(scope) {
    const request = this.scene.story.lastRequest(scope);
    if (!request) return;
    const name = el("p.gl-step-name", `Step ${request.step} · Request ${request.number}`);
    this.#steps.set(scope, this.#home(scope).appendChild(el(".gl-step", name)));
    this.#putInStep(requestCard(request, this.scene), scope);
  }

  /** @param {EventOf<"reply">} reply */
  #addReply({ scope, thinking, text, purpose, finish, calls }, open) {
    if (thinking) this.#putInStep(textCard("thinking", "Thinking", thinking), scope);
    if (text && purpose !== "summary") {
      const cut = finish === "length" && pill("cut off", "warn");
      this.#putInStep(textCard("reply", calls.length ? "Says" : "Reply", text, cut), scope);
    }
    for (const call of calls) {
      const card = callCard(this.scene.story.calls.get(call.id) ?? { call, spans: [] }, this.scene);
      this.#callCards.set(call.id, card);
      this.#putInStep(card, scope);
      if (open) card.show();
    }
  }

  /** @param {Card} card */
  #sift(card) {
    card.hidden = this.#fits ? !this.#fits(card) : false;
  }

  /** @param {Card | undefined} card */
  #update(card) {
    if (!card) return;
    if (card.update()) this.#changing.add(card);
    else this.#changing.delete(card);
    this.#sift(card);
  }

  #home(scope) {
    const owner = this.#callCards.get(scope);
    if (!owner) return this.#lastGroup();
    if (!this.#nests.has(scope)) {
      this.#nests.set(scope, owner.insertAdjacentElement("afterend", el(".gl-nest")));
      owner.open = false; // the specialist's own cards say it all
    }
    return this.#nests.get(scope);
  }

  /** The browser lays out only the groups in sight, so a new card costs the same in a trace of any length. */
  #lastGroup() {
    const last = this.element.lastElementChild;
    return last && last.childElementCount < GROUP_SIZE ? last : this.element.appendChild(el(".gl-group"));
  }

  #putAlone(card, scope) {
    this.#steps.delete(scope);
    this.#putInStep(card, scope);
  }

  #putInStep(card, scope) {
    this.cards.push((this.#steps.get(scope) ?? this.#home(scope)).appendChild(card));
    this.#changing.add(card); // the next tick fills it in, from all the events that came with it
  }
}
