// The page's address says which conversation is open: ?c=ID for the visitor's own, ?shared=TOKEN for a link.
/** @import { Conversation } from "./types.js" */

/** @returns {Conversation} */
export function conversationInAddress() {
  const parameters = new URLSearchParams(location.search);
  const shared = parameters.get("shared");
  if (shared) return { id: null, shared };
  return { id: parameters.get("c") || null, shared: null };
}

/**
 * Goes to a conversation's address, so that Back returns to the present one.
 * @param {string | null} id Null for a new chat.
 */
export function pushAddress(id) {
  const url = addressOf(id);
  if (url !== location.href) history.pushState(null, "", url);
}

/**
 * Goes to a conversation's address, and takes the present one out of the browser's history.
 * @param {string | null} id Null for a new chat.
 */
export function replaceAddress(id) {
  history.replaceState(null, "", addressOf(id));
}

export function sharedAddress(token) {
  return `${location.origin}${location.pathname}?shared=${token}`;
}

function addressOf(id) {
  const url = new URL(location.href);
  url.searchParams.delete("shared");
  if (id) url.searchParams.set("c", id);
  else url.searchParams.delete("c");
  return url.href;
}
