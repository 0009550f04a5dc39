// Saves data from the page as a file.
import { el, setAttributes } from "./dom.js";

// The browser reads the data some time after the click, so its URL must stay valid for a while.
const URL_LIFETIME_MS = 60_000;

/** @param {Blob} blob */
export function downloadBlob(blob, fileName) {
  const url = URL.createObjectURL(blob);
  setAttributes(el("a"), { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), URL_LIFETIME_MS);
}
