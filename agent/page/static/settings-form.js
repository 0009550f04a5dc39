// The Settings drawer. Gradio draws its fields, and this keeps them in step with the stored `Settings`.
/** @import { Page } from "./page.js" */
import { button, el, setAttributes, setChildren } from "../render/static/dom.js";
import { formatCount, formatModelName } from "../render/static/format.js";
import { KeyChecks } from "./key-checks.js";
import { AUTOMATIC } from "./model-choice.js";
import { preferWholeModelName } from "./model-field.js";

const TYPING_PAUSE_MS = 400;
const SAMPLING_HINT =
  "Temperature is from 0 to 2, and output length in tokens. Some models refuse some of these.";

export class SettingsForm {
  header = el(
    "header.gl-settings-head",
    el("h2", "Settings"),
    button("Done", () => findDrawer().hidePopover()),
  );
  keyNotes = setAttributes(el(".gl-keys"), { role: "status" });
  samplingNote = setAttributes(el("p"), { role: "status" });
  /** Makes Gradio call `fieldUpdates` and apply the result. `Page.mount` sets it once Gradio is ready. */
  requestFieldUpdates = () => {};
  #page;
  /** @type {Map<string, string>} What each of Gradio's fields holds, as JSON. */
  #fieldValues = new Map();

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.keyChecks = new KeyChecks(page.config, page.settings);
    preferWholeModelName(() => this.keyChecks.allModels());
  }

  open() {
    const drawer = findDrawer();
    drawer.popover = "auto";
    drawer.ontoggle = ({ newState }) => {
      if (newState === "closed") this.#page.restoreLostFocus();
    };
    drawer.showPopover();
    this.draw();
    for (const vendor of this.#vendors) this.#checkKey(vendor);
    // On a touch screen, focus in a field would raise the keyboard over the drawer.
    const hasMouse = matchMedia("(pointer: fine)").matches;
    drawer.querySelector(hasMouse ? "input" : "button")?.focus();
  }

  draw() {
    const error = this.#page.settings.samplingError();
    setChildren(this.samplingNote, error ? el("span.gl-problem", error) : el("span.gl-faint", SAMPLING_HINT));
    const keyNotes = this.#vendors.map((vendor) => this.#keyNote(vendor));
    setChildren(this.keyNotes, keyNotes);
    this.requestFieldUpdates();
  }

  /**
   * Returns an update in Gradio's format for each named field. A field that already holds the right value
   * gets an empty update, because the user may be typing in it.
   * @param {string[]} names
   */
  fieldUpdates(names) {
    const { settings, modelChoice } = this.#page;
    const values = { ...settings.fieldValues(modelChoice.current), model: modelChoice.fieldValue };
    return names.map((name) => {
      /** @type {Record<string, unknown>} */
      const update = { __type__: "update" };
      if (this.#recordIfChanged(name, values[name])) update.value = values[name];
      if (name === "model") {
        // Gradio highlights the first match, so a name must come before the longer ones that begin with it.
        const models = this.keyChecks.allModels().sort();
        const choices = [["Automatic", AUTOMATIC], ...models.map((model) => [model, model])];
        if (this.#recordIfChanged("model choices", choices)) update.choices = choices;
      }
      return update;
    });
  }

  /** Gradio calls this when a field has changed, whether the user changed it or an update did. */
  onFieldChange(name, fieldValue) {
    const value = name === "model" ? (fieldValue ?? "").trim() : fieldValue;
    // Until its first update, a field holds Gradio's default, which is not the user's choice.
    if (!this.#fieldValues.has(name)) return;
    const isUsersChange = this.#recordIfChanged(name, value);
    if (!isUsersChange) return;
    this.#page.changeSetting(name, value);
    if (this.#vendors.includes(name)) this.#checkKeyAfterTyping(name);
  }

  /** Returns a "Use MODEL" button for each other vendor that there is a key for. */
  switchModelButtons() {
    return this.#vendors.map((vendor) => this.#switchModelButton(vendor)).filter((item) => item !== null);
  }

  get #vendors() {
    return Object.keys(this.#page.config.vendors);
  }

  /** Records what a field holds. Returns whether that differs from what it held before. */
  #recordIfChanged(name, value) {
    const json = JSON.stringify(value);
    if (this.#fieldValues.get(name) === json) return false;
    this.#fieldValues.set(name, json);
    return true;
  }

  #checkKeyAfterTyping(vendor) {
    const { settings } = this.#page;
    const key = settings.keyFor(vendor);
    setTimeout(() => {
      if (settings.keyFor(vendor) === key) this.#checkKey(vendor);
    }, TYPING_PAUSE_MS);
  }

  async #checkKey(vendor) {
    if (!this.keyChecks.needsCheck(vendor)) return;
    const checking = this.keyChecks.check(vendor);
    this.draw();
    await checking;
    this.#page.drawModelChoice();
  }

  #keyNote(vendor) {
    if (!this.keyChecks.hasKey(vendor)) return null;
    let label = `${this.#page.config.vendors[vendor].displayName} key`;
    if (!this.#page.settings.keyFor(vendor)) label += " in the environment";

    const { models, problem } = this.keyChecks.get(vendor) ?? {};
    if (problem) return el("p.gl-problem", `${label}: ${problem}`);
    if (!models) return el("p.gl-faint", `${label}: checking…`);
    const outcome =
      models.length > 0 ? `accepted, with ${formatCount(models.length, "model")}.` : "no models listed.";
    return el(".gl-actions", el("span", `${label}: ${outcome}`), this.#switchModelButton(vendor));
  }

  #switchModelButton(vendor) {
    const isInUse = this.#page.modelChoice.current.replace(/^react:/, "").startsWith(`${vendor}:`);
    if (isInUse || !this.keyChecks.hasKey(vendor) || this.keyChecks.get(vendor)?.problem) return null;
    const model = this.keyChecks.suggestedModel(vendor);
    return button(`Use ${formatModelName(model)}`, () => this.#page.changeSetting("model", model));
  }
}

function findDrawer() {
  return /** @type {HTMLElement} */ (document.getElementById("gl-settings"));
}
