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

  /** Reads updates until no run is in progress. After a dropped connection, it goes on where it left off. */
  async follow() {
    this.stop();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    while (!signal.aborted) {
      try {
        const hasRunEnded = await this.#readStream(signal);
        if (hasRunEnded) return;
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof ConnectionError)) {
          this.#page.leaveMissingConversation();
          this.#page.messages.showError(error);
          return;
        }
        this.#page.messages.showConnectionLost();
      }
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_DELAY_MS));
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

  /**
   * Reads one connection's updates. Returns true if the run has ended, and false if the stream ended first.
   * @param {AbortSignal} signal
   */
  async #readStream(signal) {
    const { conversation, viewer } = this.#page;
    const path = withQuery(`${conversationPath(conversation)}/events`, { start: viewer.events.length });
    for await (const update of streamJsonLines(path, signal)) {
      signal.throwIfAborted(); // Lines that had arrived before the user left must not be shown.
      this.#page.showUpdate(update);
      if (!update.running) return true;
    }
    return false;
  }
}

/** Returns the events that a conversation has now. The first update of its stream holds them all. */
export async function fetchEvents(id) {
  for await (const update of streamJsonLines(`${conversationPath({ id })}/events`)) return update.events;
}
