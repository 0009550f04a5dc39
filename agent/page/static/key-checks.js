// Checks each vendor's API key by listing that vendor's models, which costs nothing.
/** @import { Settings } from "./settings.js" */
/** @import { ServerConfig } from "./types.js" */
import { describeError } from "./errors.js";
import { fetchJson } from "./server.js";

/**
 * A check that has neither `models` nor `problem` is still in progress.
 * @typedef {{key: string, models?: string[], problem?: string}} KeyCheck
 */

export class KeyChecks {
  #config;
  #settings;
  /** @type {Map<string, KeyCheck>} The latest check, by vendor. */
  #checks = new Map();

  /**
   * @param {ServerConfig} config
   * @param {Settings} settings
   */
  constructor(config, settings) {
    this.#config = config;
    this.#settings = settings;
  }

  /** Whether the user has typed a key for the vendor, or the server's environment has one. */
  hasKey(vendor) {
    return Boolean(this.#settings.keyFor(vendor)) || this.#config.vendors[vendor].hasKey;
  }

  /** Returns the check of the vendor's present key, if there is one. */
  get(vendor) {
    const check = this.#checks.get(vendor);
    return check?.key === this.#settings.keyFor(vendor) ? check : undefined;
  }

  /** A check that failed is repeated, since the cause may have been the network. */
  needsCheck(vendor) {
    const check = this.get(vendor);
    return this.hasKey(vendor) && (!check || Boolean(check.problem));
  }

  async check(vendor) {
    /** @type {KeyCheck} */
    const check = { key: this.#settings.keyFor(vendor) };
    this.#checks.set(vendor, check);
    try {
      const { models, problem } = await fetchJson("POST", "models", { vendor, key: check.key });
      check.models = models;
      check.problem = problem;
    } catch (error) {
      check.problem = describeError(error);
    }
  }

  /** Returns the models to offer: the server's own, and those of every vendor. */
  allModels() {
    const vendorModels = Object.keys(this.#config.vendors).flatMap((vendor) => this.#modelsOf(vendor));
    return [...new Set([...this.#config.models, ...vendorModels])];
  }

  /** Returns the vendor's usual model, or if the key cannot use that one, the first that it can. */
  suggestedModel(vendor) {
    const usualModel = this.#config.vendors[vendor].models[0];
    const models = this.#modelsOf(vendor);
    return models.includes(usualModel) ? usualModel : models[0];
  }

  /** Returns the vendor's own list if a check has fetched it, and otherwise its usual models. */
  #modelsOf(vendor) {
    const listedModels = this.get(vendor)?.models;
    return listedModels?.length ? listedModels : this.#config.vendors[vendor].models;
  }
}
