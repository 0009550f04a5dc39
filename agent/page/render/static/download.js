// Saves data from the page as a file.
import { el, setAttributes } from "./dom.js";

// The browser reads the data some time after the click, so its URL must stay valid for a while.
const URL_LIFETIME_MS = 60_000;
const MAX_FILE_NAME_CHARS = 70;

/** @param {Blob} blob */
export function downloadBlob(blob, fileName) {
  const url = URL.createObjectURL(blob);
  setAttributes(el("a"), { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), URL_LIFETIME_MS);
}

/** Returns the words of a text, joined by hyphens, which every system allows in a file's name. */
export function fileStem(text) {
  const words = text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["download"];
  return [...words.join("-")].slice(0, MAX_FILE_NAME_CHARS).join("");
}
