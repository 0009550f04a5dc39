// What the user chose. Keys live only in this tab's memory; the rest is kept in the browser.
import { Refusal, stored } from "./server.js";

export class Settings {
  #keys = {};

  constructor(site) {
    this.site = site;
    // Tools are stored as those switched off, so that one added to the server later starts switched on.
    const defaults = { model: "", system: null, gated: [], off: { small: site.notForSmall, large: [] } };
    this.chosen = { ...defaults, ...stored("settings") };
  }

  get model() {
    return this.chosen.model || (this.#keys.gemini ? this.site.modelWithKey : this.site.model);
  }

  get isSmall() {
    return /^(react:)?local:/.test(this.model);
  }

  get #size() {
    return this.isSmall ? "small" : "large";
  }

  get #tools() {
    return this.site.tools.filter((tool) => !this.chosen.off[this.#size].includes(tool));
  }

  /** What the form shows when the page loads. */
  form() {
    const { model, system, gated } = this.chosen;
    return [
      model,
      system ?? this.site.system,
      this.#tools,
      gated.filter((name) => this.site.tools.includes(name)),
    ];
  }

  /** Take one field of the form. Returns the tools to show, since a small model has a set of its own. */
  choose(name, value) {
    if (name === "tools")
      this.chosen.off[this.#size] = this.site.tools.filter((tool) => !value.includes(tool));
    else if (name === "system") this.chosen.system = value === this.site.system ? null : value;
    else if (name === "gated") this.chosen.gated = value;
    else if (name === "model") this.chosen.model = value?.trim() ?? "";
    else this.#keys[name] = value.trim();
    stored("settings", this.chosen);
    return this.#tools;
  }

  /** A reload forgets the keys. A conversation must not slip to the small model for that, unasked. */
  checkKeyFor(lastModel) {
    if (!lastModel?.startsWith("gemini:") || this.chosen.model || this.model === this.site.modelWithKey)
      return;
    throw new Refusal(
      "This conversation used Gemini, and this tab has no key. In Settings, add one or pick a model.",
    );
  }

  /** What goes with every request that starts a run. */
  forRun() {
    const [model, system, tools, gated] = this.form();
    return { model, system, tools, gated, keys: this.#keys };
  }
}
