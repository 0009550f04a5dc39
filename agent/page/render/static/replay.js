// The controls for stepping through a finished conversation. They choose how many events the viewer shows.
import { button, el, field, setChildren } from "./dom.js";

const STEP_BY_KEY = { ArrowLeft: -1, ArrowRight: 1 };

export class Replay {
  /** @type {number | null} How many events are shown, or null when no replay is going on. */
  position = null;
  button = button("Replay", () => this.#toggle());
  #slider = field("input", "Replay position", { type: "range", min: 1 });
  #label = el("span.gl-faint");
  #onMove;
  bar = el(".gl-replay", this.#slider, this.#label);

  /** @param {() => void} onMove Called after the user has changed the position. */
  constructor(onMove) {
    this.#onMove = onMove;
    this.#slider.oninput = () => this.#moveTo(Number(this.#slider.value));
    document.addEventListener("keydown", (event) => this.#onKeyDown(event));
  }

  get isActive() {
    return this.position !== null;
  }

  draw(eventCount, isRunning) {
    this.button.disabled = isRunning;
    this.button.textContent = this.isActive ? "End replay" : "Replay";
    this.bar.hidden = !this.isActive;
    this.#slider.max = String(eventCount);
    this.#slider.value = String(this.position ?? "");
    setChildren(this.#label, `Event ${this.position} of ${eventCount} · ← → to move`);
  }

  #toggle() {
    this.#moveTo(this.isActive ? null : 1);
    this.#slider.focus();
  }

  #onKeyDown(event) {
    const step = STEP_BY_KEY[event.key];
    if (!step || this.position === null) return;
    if (event.target.closest("input, textarea, select")) return; // A field uses the arrow keys itself.
    event.preventDefault();
    const lastPosition = Number(this.#slider.max);
    this.#moveTo(Math.min(Math.max(1, this.position + step), lastPosition));
  }

  #moveTo(position) {
    this.position = position;
    this.#onMove();
  }
}
