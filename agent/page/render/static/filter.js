// Narrowing the trace to one kind of card, or to those that hold some words.
/** @import { Card } from "./cards.js" */
import { el, field, refill, set } from "./dom.js";
import { plural } from "./format.js";

const FILTERS = {
  "": "Everything",
  request: "Requests",
  thinking: "Thinking",
  call: "Calls",
  review: "Reviews",
  retry: "Retries",
  error: "Errors",
};

export class Filter {
  #kind = field("select", "Show");
  #words = field("input", "Search the trace", { type: "search", placeholder: "Search" });
  #found = set(el("span.gl-faint"), { role: "status" });
  /** @type {import("./trace.js").Trace | undefined} */
  #trace;
  #touched = null;
  element = el(".gl-filters", this.#kind, this.#words, this.#found);

  /** `keepInView` is given the card that the reader was at, when the others come back. */
  constructor(keepInView) {
    this.#kind.append(...Object.entries(FILTERS).map(([kind, label]) => new Option(label, kind)));
    this.element.oninput = () => {
      const found = this.#shown();
      this.apply(this.#trace);
      const card = found.find((each) => each.contains(this.#touched)) ?? found[0];
      if (card && !card.hidden) keepInView(card);
    };
  }

  apply(trace) {
    const [kind, words] = [this.#kind.value, this.#words.value.trim().toLowerCase()];
    const fits = (/** @type {Card} */ card) =>
      (!kind || card.classList.contains(kind)) && (!words || card.text().toLowerCase().includes(words));
    this.#trace = trace;
    trace.element.onclick = (event) => (this.#touched = event.target);
    trace.showOnly(kind || words ? fits : null);
    this.recount();
  }

  recount() {
    refill(this.#found, this.#isOn && plural(this.#shown().length, "card"));
  }

  clear() {
    this.#kind.value = this.#words.value = "";
    if (this.#trace) this.apply(this.#trace);
  }

  get #isOn() {
    return this.#trace?.element.classList.contains("filtered");
  }

  #shown() {
    return (this.#isOn && this.#trace?.cards.filter((card) => !card.hidden)) || [];
  }
}
