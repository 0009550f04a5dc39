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

  get #tools() {
    return this.site.tools.filter(
      (name) => !this.chosen.off[this.isSmall ? "small" : "large"].includes(name),
    );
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

  /** Take the form's values. Returns the tools to show, since a small model has a set of its own. */
  take(model, system, tools, gated, gemini, openai, anthropic) {
    const wasSmall = this.isSmall;
    this.#keys = { gemini: gemini?.trim() ?? "", openai: openai ?? "", anthropic: anthropic ?? "" };
    Object.assign(this.chosen, {
      model: model?.trim() ?? "",
      gated,
      system: system === this.site.system ? null : system,
    });
    if (wasSmall === this.isSmall) {
      this.chosen.off[wasSmall ? "small" : "large"] = this.site.tools.filter((name) => !tools.includes(name));
    }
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
