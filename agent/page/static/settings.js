// What the user chose. Keys last as long as the tab; the rest is kept in the browser.
import { Refusal } from "./server.js";
import { inBrowser, inTab } from "./storage.js";

export class Settings {
  /** @type {Record<string, string>} by vendor */
  keys = inTab("keys") ?? {};

  constructor(site) {
    this.site = site;
  }

  /** Read afresh each time, so that one tab does not undo another's choices. */
  get chosen() {
    const sampling = { temperature: "", max_output_tokens: "", thinking: "" };
    // Tools are stored as those switched off, so that one added to the server later starts switched on.
    const tools = { gated: [], off: { small: this.site.notForSmall, large: [] } };
    return { model: "", system: null, review: null, ...sampling, ...tools, ...inBrowser("settings") };
  }

  get automatic() {
    return this.keys.gemini ? this.site.modelWithKey : this.site.model;
  }

  /** The form's fields, beside a `model`: a small one has its own set of tools. */
  values(model) {
    const { system, review, gated, off, ...rest } = this.chosen;
    const { tools, vendors } = this.site;
    return {
      ...rest,
      ...Object.fromEntries(Object.keys(vendors).map((vendor) => [vendor, this.keys[vendor] ?? ""])),
      system: system ?? this.site.system,
      review: review ?? this.site.review,
      tools: tools.filter((tool) => !off[sizeOf(model)].includes(tool)),
      gated: gated.filter((tool) => tools.includes(tool)),
    };
  }

  choose(name, value, model) {
    if (name in this.site.vendors) {
      this.keys = inTab("keys", { ...this.keys, [name]: value.trim() });
      return;
    }
    const { chosen, site } = this;
    if (name === "tools") chosen.off[sizeOf(model)] = site.tools.filter((tool) => !value.includes(tool));
    else chosen[name] = value === site[name] && name !== "model" ? null : value;
    inBrowser("settings", chosen);
  }

  /** What is wrong with the typed numbers, if anything. */
  get problem() {
    const { temperature: heat, max_output_tokens: tokens } = this.#numbers;
    if (heat !== null && !(heat >= 0 && heat <= 2)) return "Temperature must be a number from 0 to 2.";
    return tokens === null || tokens >= 1 ? "" : "Output length must be a whole number of tokens.";
  }

  get #numbers() {
    const [heat, tokens] = [this.chosen.temperature.trim(), this.chosen.max_output_tokens.trim()];
    const isWhole = /^(\d{1,9}|\d{1,3}([,. ]\d{3}){1,2})$/.test(tokens);
    return {
      temperature: heat ? Number(heat.replace(",", ".")) : null,
      max_output_tokens: tokens ? Number(isWhole && tokens.replace(/\D/g, "")) : null,
    };
  }

  /** What goes with every request that starts a run on `model`. */
  forRun(model) {
    if (this.problem) throw new Refusal(this.problem, { settings: true });
    const { system, tools, gated, review, thinking } = this.values(model);
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    return {
      system,
      tools,
      gated,
      review,
      thinking: thinking || null,
      ...this.#numbers,
      zone,
      keys: this.keys,
    };
  }
}

export function sizeOf(model) {
  return /^(react:)?local:/.test(model) ? "small" : "large";
}
