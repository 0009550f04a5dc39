// Narrowing the trace to one kind of card, or to those that hold some words.
import { el, field, fill, set } from "./dom.js";
import { plural } from "./format.js";

const FILTERS = {
  "": "Everything",
  request: "Requests",
  thinking: "Thinking",
  call: "Calls",
  retry: "Retries",
  error: "Errors",
};

export class Filter {
  #kind = field("select", "Show");
  #words = field("input", "Search the trace", { type: "search", placeholder: "Search" });
  #found = set(el("span.gl-faint"), { role: "status" });
  element = el(".gl-filters", this.#kind, this.#words, this.#found);

  constructor() {
    this.#kind.append(...Object.entries(FILTERS).map(([kind, label]) => new Option(label, kind)));
    this.element.oninput = () => this.apply(this.trace);
  }

  apply(trace) {
    const [kind, words] = [this.#kind.value, this.#words.value.trim().toLowerCase()];
    const fits = (card) =>
      (!kind || card.kinds.includes(kind)) && (!words || card.text().toLowerCase().includes(words));
    this.trace = trace;
    const shown = trace.showOnly(kind || words ? fits : null);
    fill(this.#found, (kind || words) && plural(shown, "card"));
  }

  clear() {
    this.#kind.value = this.#words.value = "";
    if (this.trace) this.apply(this.trace);
  }
}
