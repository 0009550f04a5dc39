// Views of JSON values and long texts, such as a call's arguments, its result, or a request's body.
import { Collapsible, copyButton } from "./controls.js";
import { button, el, pre, setChildren } from "./dom.js";
import { formatCount, formatNumber } from "./format.js";
import { asIndentedText, asText, isContainer } from "./json.js";

// More than these is shown only after a click.
const MAX_SHOWN_CHARS = 20_000;
const MAX_SHOWN_ENTRIES = 100;
const MAX_INLINE_CHARS = 400;

/** A value under a title, with buttons to see its raw text and to copy it. */
export class ValuePanel {
  #value;
  #buildView;
  #content = el(".gl-value-content");
  #rawButton = button("Raw", () => this.#toggleRaw(), ".quiet");

  /**
   * @param {string} title
   * @param {{buildView?: () => unknown, textToCopy?: () => string}} options By default both give its JSON.
   */
  constructor(title, value, options = {}) {
    this.#value = value;
    this.#buildView = options.buildView ?? (() => jsonView(value));
    const copy = copyButton(options.textToCopy ?? (() => asIndentedText(value)));
    const header = el(".gl-value-head", el("b", title), this.#rawButton, copy);
    this.element = el(".gl-value", header, this.#content);
    this.#showFormatted();
  }

  /** Shows the raw text with `searchText` highlighted, if there is any. Returns the element to scroll to. */
  highlight(searchText = "") {
    if (searchText) this.#showRaw(searchText);
    return this.#content.querySelector("mark") ?? this.element;
  }

  #toggleRaw() {
    if (this.#rawButton.ariaPressed === "true") this.#showFormatted();
    else this.#showRaw("");
  }

  #showFormatted() {
    this.#rawButton.ariaPressed = "false";
    setChildren(this.#content, this.#buildView());
  }

  #showRaw(searchText) {
    this.#rawButton.ariaPressed = "true";
    setChildren(this.#content, highlightedTextView(asIndentedText(this.#value), searchText));
  }
}

function highlightedTextView(text, searchText) {
  const match = searchText && findInJsonText(text, searchText);
  if (!match) return longTextView(text);
  const matchEnd = match.index + match[0].length;
  return pre(text.slice(0, match.index), el("mark", match[0]), text.slice(matchEnd));
}

/**
 * Returns the first match, or null.
 * A space in `searchText` also matches a line break that JSON has escaped.
 */
function findInJsonText(text, searchText) {
  const escaped = searchText.replace(/[^\w\s]/g, "\\$&");
  const pattern = escaped.replace(/\s+/g, String.raw`(?:\s|\\[nrt])+`);
  // A whole number is preferred, so that 12 is not found inside 2012 or 12.5.
  const wholeNumberPattern = String.raw`(?<![\d.,])${pattern}(?![.,]?\d)`;
  return new RegExp(wholeNumberPattern).exec(text) ?? new RegExp(pattern).exec(text);
}

export function longTextView(text) {
  if (text.length <= MAX_SHOWN_CHARS) return pre(text);
  const label = `Show all ${formatNumber(text.length)} characters`;
  const showAllButton = button(label, () => view.replaceWith(pre(text)), ".quiet");
  const view = el("div", pre(text.slice(0, MAX_SHOWN_CHARS), "…"), showAllButton);
  return view;
}

/** Returns a collapsible tree of a JSON value, with its first `openLevels` levels open. */
export function jsonView(value, openLevels = 2) {
  if (typeof value === "string") return longTextView(value);
  if (hasEntries(value)) return el(".gl-json", entriesView(Object.entries(value), openLevels));
  return el(".gl-json", leafView(value));
}

function hasEntries(value) {
  return isContainer(value) && Object.keys(value).length > 0;
}

function entriesView(entries, openLevels) {
  const shown = entries.slice(0, MAX_SHOWN_ENTRIES);
  const rest = entries.slice(MAX_SHOWN_ENTRIES);
  const rows = shown.map(([name, value]) => entryView(name, value, openLevels));
  if (rest.length > 0) {
    const more = new Collapsible(`${formatNumber(rest.length)} more`, () => entriesView(rest, 0));
    rows.push(more.element);
  }
  return el("div", rows);
}

function entryView(name, value, openLevels) {
  const key = el("span.gl-key", name);
  if (!hasEntries(value)) return el(".gl-row", key, leafView(value));

  const entries = Object.entries(value);
  const size = el("span.gl-faint", formatCount(entries.length, Array.isArray(value) ? "item" : "field"));
  const branch = new Collapsible([key, size], () => entriesView(entries, openLevels - 1));
  if (openLevels > 0) branch.open();
  return branch.element;
}

function leafView(value) {
  const text = asText(value);
  if (text.length > MAX_INLINE_CHARS || text.includes("\n")) return longTextView(text);
  return el(`span.gl-leaf.${typeof value}`, text || '""');
}
