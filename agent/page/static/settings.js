// The user's settings. API keys are kept only until the tab closes, and the rest is kept in the browser.
/** @import { ServerConfig } from "./types.js" */

import { browserStore, tabStore } from "../render/static/storage.js";
import { UserError } from "./errors.js";

const MAX_TEMPERATURE = 2;
// Such as 4000, or with its thousands separated: "4,000", "4.000" or "4 000".
const WHOLE_NUMBER_PATTERN = /^(\d{1,9}|\d{1,3}([,. ]\d{3}){1,2})$/;

export class Settings {
  #config;
  /** @type {Record<string, string>} By vendor. */
  #keys = tabStore.get("keys") ?? {};

  /** @param {ServerConfig} config */
  constructor(config) {
    this.#config = config;
  }

  /**
   * The settings as they are stored.
   * They are read each time, so that one tab does not undo another's changes.
   */
  get stored() {
    const defaults = {
      model: "",
      // Null stands for the server's default, so that a later change to that default takes effect.
      system: null,
      review: null,
      temperature: "",
      max_output_tokens: "",
      thinking: "",
      // The tools that must ask before they run.
      gated: [],
      // The tools that are switched off, by model size. So a tool that is added later starts switched on.
      off: { small: this.#config.notForSmall, large: [] },
    };
    return { ...defaults, ...browserStore.get("settings") };
  }

  /** The model that "Automatic" stands for. */
  get automaticModel() {
    return this.keyFor("gemini") ? this.#config.modelWithKey : this.#config.model;
  }

  /** Returns the key that the user typed for a vendor, or "". */
  keyFor(vendor) {
    return this.#keys[vendor] ?? "";
  }

  /** Returns what each field of the form should show. The tools depend on the size of the model in use. */
  fieldValues(model) {
    const { system, review, gated, off, ...values } = this.stored;
    const { tools, vendors } = this.#config;
    values.system = system ?? this.#config.system;
    values.review = review ?? this.#config.review;
    values.tools = tools.filter((tool) => !off[modelSize(model)].includes(tool));
    values.gated = gated.filter((tool) => tools.includes(tool));
    for (const vendor of Object.keys(vendors)) values[vendor] = this.keyFor(vendor);
    return values;
  }

  /** Stores the new value of a field. A key's field has its vendor's name. */
  change(name, value, model) {
    const config = this.#config;
    if (name in config.vendors) {
      this.#keys[name] = value.trim();
      tabStore.set("keys", this.#keys);
      return;
    }
    const { stored } = this;
    if (name === "tools") {
      stored.off[modelSize(model)] = config.tools.filter((tool) => !value.includes(tool));
    } else if (name === "system" || name === "review") {
      stored[name] = value === config[name] ? null : value;
    } else {
      stored[name] = value;
    }
    browserStore.set("settings", stored);
  }

  /** Says what is wrong with the typed temperature or output length. Returns "" if nothing is. */
  samplingError() {
    const temperature = parseTemperature(this.stored.temperature);
    if (Number.isNaN(temperature)) return `Temperature must be a number from 0 to ${MAX_TEMPERATURE}.`;
    const outputLength = parseOutputLength(this.stored.max_output_tokens);
    if (Number.isNaN(outputLength)) return "Output length must be a whole number of tokens.";
    return "";
  }

  /** Returns the settings that go with a request that starts a run on `model`. */
  forRun(model) {
    const error = this.samplingError();
    if (error) throw new UserError(error, { settings: true });
    const values = this.fieldValues(model);
    return {
      system: values.system,
      tools: values.tools,
      gated: values.gated,
      review: values.review,
      thinking: values.thinking || null,
      temperature: parseTemperature(values.temperature),
      max_output_tokens: parseOutputLength(values.max_output_tokens),
      zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      keys: this.#keys,
    };
  }
}

/** A model that runs on this machine is "small", and has a choice of tools of its own. */
export function modelSize(model) {
  return model.startsWith("local:") || model.startsWith("react:local:") ? "small" : "large";
}

/** Returns null for an empty field, and NaN for text that is not valid. A decimal comma is accepted. */
function parseTemperature(fieldText) {
  const text = fieldText.trim();
  if (!text) return null;
  const temperature = Number(text.replace(",", "."));
  return temperature >= 0 && temperature <= MAX_TEMPERATURE ? temperature : NaN;
}

/** Returns null for an empty field, and NaN for text that is not valid. */
function parseOutputLength(fieldText) {
  const text = fieldText.trim();
  if (!text) return null;
  if (!WHOLE_NUMBER_PATTERN.test(text)) return NaN;
  const tokens = Number(text.replace(/\D/g, ""));
  return tokens >= 1 ? tokens : NaN;
}
