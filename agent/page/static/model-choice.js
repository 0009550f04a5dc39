// Decides which model answers. A new chat uses the model in Settings. A conversation keeps the model that it
// last ran with, unless the user picks another while it is open. That pick is stored until a run has used it.
/** @import { Page } from "./page.js" */
/** @import { Conversation } from "./types.js" */
import { tabStore } from "../render/static/storage.js";

/** The value of "Automatic" in the Model field. */
export const AUTOMATIC = "";

export class ModelChoice {
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /**
   * The model that would answer the next question in the open conversation.
   * @returns {string}
   */
  get current() {
    return this.fieldValue || this.#page.settings.automaticModel;
  }

  /**
   * What the Model field shows for the open conversation.
   * @returns {string}
   */
  get fieldValue() {
    const { conversation, settings } = this.#page;
    const pick = storedPick(conversation.id);
    if (pick !== null) return pick;
    const defaultModel = settings.stored.model;
    if (conversation.model === settings.automaticModel && defaultModel === AUTOMATIC) return AUTOMATIC;
    return conversation.model ?? defaultModel;
  }

  /**
   * Returns the model to name in a request that starts a run. With "", the server chooses: the
   * conversation's own model if it has one, and otherwise the automatic one.
   * @param {Conversation} conversation
   * @returns {string}
   */
  toRequest(conversation) {
    const { settings } = this.#page;
    const pick = storedPick(conversation.id);
    if (pick === AUTOMATIC) return settings.automaticModel;
    if (pick !== null) return pick;
    return conversation.model ? "" : settings.stored.model;
  }

  /** Stores a pick for the open conversation, if this change to the settings amounts to one. */
  beforeSettingChanges(name, value) {
    const { conversation, config } = this.#page;
    if (!conversation.id) return;
    if (name === "model") storePick(conversation.id, value);
    // A new key may change what Automatic means. A conversation that is on Automatic follows that change.
    const isNewKey = name in config.vendors && value.trim() !== "";
    if (isNewKey && this.fieldValue === AUTOMATIC) storePick(conversation.id, AUTOMATIC);
  }

  forgetPick(conversationId) {
    storePick(conversationId, null);
  }
}

/** @returns {string | null} */
function storedPick(conversationId) {
  return conversationId ? tabStore.get(`model.${conversationId}`) : null;
}

function storePick(conversationId, model) {
  tabStore.set(`model.${conversationId}`, model);
}
