// Reads the open conversation's events from the server as they happen, and hands them to the page.
/** @import { Page } from "./page.js" */
import { ConnectionError } from "./errors.js";
import { conversationPath, streamJsonLines, withQuery } from "./server.js";

const RECONNECT_DELAY_MS = 1000;

export class Follower {
  #page;
  #controller = new AbortController();

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /** Shows updates until no run is in progress. */
  async follow() {
    this.stop();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    const { conversation, viewer, messages } = this.#page;
    try {
      for await (const update of readUpdates(conversation, viewer.events.length, signal, messages)) {
        this.#page.showUpdate(update);
      }
    } catch (error) {
      this.#page.leaveMissingConversation();
      messages.showError(error);
    }
  }

  stop() {
    this.#controller.abort();
  }

  /** Fetches what was added from elsewhere, unless the conversation is being followed already. */
  catchUp() {
    const { conversation, viewer } = this.#page;
    if (conversation.header && !viewer.isRunning) this.follow();
  }
}

/**
 * Yields a conversation's updates from the event numbered `start`, until no run is in progress or the signal
 * aborts. After a dropped connection, it goes on where it left off.
 * @param {AbortSignal} signal
 * @param {Page["messages"]} messages Where a lost connection is reported.
 */
export async function* readUpdates(conversation, start, signal, messages) {
  while (!signal.aborted) {
    try {
      const path = withQuery(`${conversationPath(conversation)}/events`, { start });
      for await (const update of streamJsonLines(path, signal)) {
        signal.throwIfAborted(); // Lines that had arrived before the user left must not be shown.
        start += update.events.length;
        messages.clearConnectionLost();
        yield update;
        if (!update.running) return;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ConnectionError)) throw error;
      messages.showConnectionLost();
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_DELAY_MS));
  }
}
