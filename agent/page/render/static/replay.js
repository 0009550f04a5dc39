// Stepping through a finished run. It only chooses how many events the viewer shows.
import { button, el, field, fill } from "./dom.js";

export class Replay {
  /** @type {number | null} */
  position = null; // how many events are shown; null when not replaying
  toggle = button("Replay", () => this.#startOrEnd());
  #slider = field("input", "Replay position", { type: "range", min: 1 });
  #label = el("span.gl-faint");
  bar = el(".gl-replay", this.#slider, this.#label);

  constructor(onmove) {
    this.onmove = onmove;
    this.#slider.oninput = () => this.#moveTo(Number(this.#slider.value));
    document.addEventListener("keydown", (event) => this.#stepByKey(event));
  }

  show(length, running) {
    this.toggle.disabled = running;
    this.toggle.textContent = this.position ? "End replay" : "Replay";
    this.bar.hidden = !this.position;
    Object.assign(this.#slider, { max: length, value: this.position });
    fill(this.#label, `Event ${this.position} of ${length} · ← → to step`);
  }

  #startOrEnd() {
    this.#moveTo(this.position ? null : 1);
    this.#slider.focus();
  }

  #stepByKey(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || !this.position || event.target.closest("input, textarea, select")) return;
    event.preventDefault();
    this.#moveTo(Math.min(Math.max(1, this.position + step), Number(this.#slider.max)));
  }

  #moveTo(position) {
    this.position = position;
    this.onmove();
  }
}
