// The Settings drawer. Its fields are Gradio's, in page.py; this keeps them in step with `Settings`.
import { button, el, fill, set } from "../render/static/dom.js";
import { modelName, plural } from "../render/static/format.js";
import { call, explain } from "./server.js";

const TYPING_MS = 400;
const SAMPLING = "Temperature is from 0 to 2, and output length in tokens. Some models refuse some of these.";

export class Form {
  head = el(
    "header.gl-settings-head",
    el("h2", "Settings"),
    button("Done", () => this.#drawer.hidePopover()),
  );
  keyNotes = set(el(".gl-keys"), { role: "status" });
  samplingNote = set(el("p"), { role: "status" });
  /** Has Gradio ask for `updates`. */
  redraw = () => {};
  /** @type {Record<string, string>} what each field holds, as JSON */
  #shown = {};
  /** @type {Record<string, {key: string, models?: string[], problem?: string}>} by vendor */
  #checks = {};

  /** @param {import("./page.js").Page} page */
  constructor(page) {
    this.page = page;
  }

  get #drawer() {
    return /** @type {HTMLElement} */ (document.getElementById("gl-settings"));
  }

  open() {
    this.#drawer.popover = "auto";
    this.#drawer.ontoggle = ({ newState }) => newState === "closed" && this.page.focusIfLost();
    this.#drawer.showPopover();
    this.show();
    for (const vendor of Object.keys(this.page.site.vendors)) this.#check(vendor);
    this.#drawer.querySelector(matchMedia("(pointer: fine)").matches ? "input" : "button")?.focus();
  }

  /** Fields that hold the right value are left alone, since one may be being typed in. @param {string[]} names */
  updates(names) {
    const { settings, model, modelField } = this.page;
    const values = { ...settings.values(model), model: modelField };
    return names.map((name) => ({
      __type__: "update",
      ...(this.#note(name, values[name]) && { value: values[name] }),
      ...(name === "model" && this.#note("choices", this.models) && { choices: this.#choices }),
    }));
  }

  /** A field has changed: by the user's hand, unless it now holds what `updates` gave it. */
  take(name, value) {
    const typed = name === "model" ? (value ?? "").trim() : value;
    if (!(name in this.#shown) || !this.#note(name, typed)) return;
    this.page.choose(name, typed);
    if (name in this.page.site.vendors) setTimeout(() => this.#check(name, typed.trim()), TYPING_MS);
  }

  show() {
    const { settings, site } = this.page;
    const { problem } = settings;
    fill(this.samplingNote, el(problem ? "span.gl-problem" : "span.gl-faint", problem || SAMPLING));
    fill(
      this.keyNotes,
      Object.keys(site.vendors).map((vendor) => this.#keyNote(vendor)),
    );
    this.redraw();
  }

  /** The vendor's own list where a key has fetched it, and else its usual models. @returns {string[]} */
  get models() {
    const { models, vendors } = this.page.site;
    return [...new Set([...models, ...Object.keys(vendors).flatMap((vendor) => this.#modelsOf(vendor))])];
  }

  /** A button for the usual model of each other vendor that there is a key for. Nothing is spent till then. */
  offers() {
    return Object.keys(this.page.site.vendors).flatMap((vendor) => this.#offer(vendor) || []);
  }

  get #choices() {
    return [["Automatic", ""], ...this.models.map((spec) => [spec, spec])];
  }

  /** Whether the field held something else. */
  #note(name, value) {
    const old = this.#shown[name];
    this.#shown[name] = JSON.stringify(value);
    return old !== this.#shown[name];
  }

  #keyOf(vendor) {
    return this.page.settings.keys[vendor] ?? "";
  }

  #hasKey(vendor) {
    return Boolean(this.#keyOf(vendor) || this.page.site.vendors[vendor].hasKey);
  }

  #checkOf(vendor) {
    return this.#checks[vendor]?.key === this.#keyOf(vendor) ? this.#checks[vendor] : undefined;
  }

  #modelsOf(vendor) {
    const listed = this.#checkOf(vendor)?.models;
    return listed?.length ? listed : this.page.site.vendors[vendor].models;
  }

  #offer(vendor) {
    const isInUse = this.page.model.replace(/^react:/, "").startsWith(`${vendor}:`);
    if (isInUse || !this.#hasKey(vendor) || this.#checkOf(vendor)?.problem) return null;
    const [[usual], listed] = [this.page.site.vendors[vendor].models, this.#modelsOf(vendor)];
    const spec = listed.includes(usual) ? usual : listed[0];
    return button(`Use ${modelName(spec)}`, () => this.page.choose("model", spec));
  }

  /** Listing a vendor's models costs nothing, and proves the key. */
  async #check(vendor, key = this.#keyOf(vendor)) {
    const earlier = this.#checkOf(vendor);
    if (key !== this.#keyOf(vendor) || !this.#hasKey(vendor) || (earlier && !earlier.problem)) return;
    const check = (this.#checks[vendor] = { key });
    this.show();
    const found = await call("POST", "models", { vendor, key }).catch((error) => ({
      problem: explain(error),
    }));
    Object.assign(check, found);
    this.page.showModel();
  }

  #keyNote(vendor) {
    if (!this.#hasKey(vendor)) return null;
    const { models, problem } = this.#checkOf(vendor) ?? {};
    const whose = `${this.page.site.vendors[vendor].title} key${this.#keyOf(vendor) ? "" : " in the environment"}`;
    if (problem) return el("p.gl-problem", `${whose}: ${problem}`);
    if (!models) return el("p.gl-faint", `${whose}: checking…`);
    const outcome = models.length ? `accepted, with ${plural(models.length, "model")}.` : "no models listed.";
    return el(".gl-actions", el("span", `${whose}: ${outcome}`), this.#offer(vendor));
  }
}
