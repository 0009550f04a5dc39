// The controls that narrow the trace to one kind of card, or to the cards that contain some text.
/** @import { Card } from "./card.js" */
/** @import { ScrollPane } from "./scroll-pane.js" */
/** @import { Trace } from "./trace.js" */
import { el, field, setAttributes, updateChildren } from "./dom.js";
import { formatCount } from "./format.js";

// A kind is a CSS class of a card.
const KIND_LABELS = {
  "": "Everything",
  request: "Requests",
  thinking: "Thinking",
  call: "Calls",
  review: "Reviews",
  retry: "Retries",
  error: "Errors",
};

export class TraceFilter {
  #kindSelect = field("select", "Show");
  #searchInput = field("input", "Search the trace", { type: "search", placeholder: "Search" });
  #count = setAttributes(el("span.gl-faint"), { role: "status" });
  #pane;
  /** @type {Trace | undefined} */
  #trace;
  /** @type {Node | null} */
  #lastClicked = null;
  element = el(".gl-filters", this.#kindSelect, this.#searchInput, this.#count);

  /** @param {ScrollPane} pane The pane that the trace is in. */
  constructor(pane) {
    this.#pane = pane;
    for (const [kind, label] of Object.entries(KIND_LABELS)) this.#kindSelect.append(new Option(label, kind));
    this.element.oninput = () => this.#onInput();
  }

  /**
   * Filters this trace from now on.
   * @param {Trace} trace
   */
  attach(trace) {
    this.#trace = trace;
    trace.element.onclick = (event) => {
      this.#lastClicked = /** @type {Node} */ (event.target);
    };
    this.#apply();
  }

  clear() {
    this.#kindSelect.value = "";
    this.#searchInput.value = "";
    this.#apply();
  }

  showCount() {
    updateChildren(this.#count, this.#trace?.isFiltered && formatCount(this.#matchingCards().length, "card"));
  }

  /** When the filter widens and more cards come back, the card that the reader was at stays in view. */
  #onInput() {
    const earlierMatches = this.#matchingCards();
    this.#apply();
    const clickedCard = earlierMatches.find((card) => card.element.contains(this.#lastClicked));
    const currentCard = clickedCard ?? earlierMatches[0];
    if (!currentCard || currentCard.element.hidden) return;
    this.#pane.isFollowing = false;
    currentCard.element.scrollIntoView({ block: "center" });
  }

  #apply() {
    const kind = this.#kindSelect.value;
    const searchText = this.#searchInput.value.trim().toLowerCase();
    /** @param {Card} card */
    const matches = (card) => {
      if (kind && !card.element.classList.contains(kind)) return false;
      return !searchText || card.searchText().toLowerCase().includes(searchText);
    };
    this.#trace?.setFilter(kind || searchText ? matches : null);
    this.showCount();
  }

  /** With no filter on, there are no matches. */
  #matchingCards() {
    if (!this.#trace?.isFiltered) return [];
    return this.#trace.cards.filter((card) => !card.element.hidden);
  }
}
