// Arguments, results and bodies, each in the form that suits it, with its raw text one click away.
import { asText, button, el, fill, pre } from "./dom.js";
import { count, plural, pretty } from "./format.js";
import { copyButton, fold } from "./widgets.js";

const SHOWN_AT_ONCE = { characters: 20_000, entries: 100 };

/**
 * A titled value. `reveal(text)` turns to the raw text and marks `text` in it; with none, it turns back.
 * @param {() => unknown} makeView
 */
export function valueBlock(title, value, makeView = () => jsonTree(value), copied = () => pretty(value)) {
  const content = el(".gl-value-content");
  const toggle = button("Raw", () => show(toggle.ariaPressed !== "true"), ".quiet");
  const show = (raw, sought = "") => {
    toggle.ariaPressed = raw;
    fill(content, raw ? rawText(pretty(value), sought) : makeView());
  };
  const block = el(".gl-value", el(".gl-value-head", el("b", title), toggle, copyButton(copied)), content);
  const reveal = (text = "") => {
    show(Boolean(text), text);
    return content.querySelector("mark") ?? block;
  };
  show(false);
  return Object.assign(block, { reveal });
}

function rawText(text, sought) {
  if (!sought) return longText(text);
  const words = sought.replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, String.raw`(?:\s|\\[nrt])+`);
  // A figure is looked for as a whole first, so that 12 is not found inside 2012.
  const found = new RegExp(`(?<![\\d.,])${words}(?![.,]?\\d)`).exec(text) ?? new RegExp(words).exec(text);
  if (!found) return longText(text);
  return pre(text.slice(0, found.index), el("mark", found[0]), text.slice(found.index + found[0].length));
}

export function longText(text) {
  if (text.length <= SHOWN_AT_ONCE.characters) return pre(text);
  const all = button(`Show all ${count(text.length)} characters`, () => box.replaceWith(pre(text)), ".quiet");
  const box = el("div", pre(text.slice(0, SHOWN_AT_ONCE.characters), "…"), all);
  return box;
}

export function jsonTree(value, openLevels = 2) {
  if (typeof value === "string") return longText(value);
  return el(".gl-json", isBranch(value) ? branches(Object.entries(value), openLevels) : leaf(value));
}

function isBranch(value) {
  return (
    value !== null && typeof value === "object" && !(value instanceof Number) && Object.keys(value).length > 0
  );
}

function leaf(value) {
  const text = asText(value);
  return text.length > 400 || text.includes("\n")
    ? longText(text)
    : el(`span.gl-leaf.${typeof value}`, text || '""');
}

function branches(entries, openLevels) {
  const rows = entries.slice(0, SHOWN_AT_ONCE.entries).map(([name, value]) => {
    const key = el("span.gl-key", name);
    if (!isBranch(value)) return el(".gl-row", key, leaf(value));
    const size = el(
      "span.gl-faint",
      plural(Object.keys(value).length, Array.isArray(value) ? "item" : "field"),
    );
    return fold("", [key, size], () => branches(Object.entries(value), openLevels - 1), openLevels > 0);
  });
  const rest = entries.slice(SHOWN_AT_ONCE.entries);
  return el("div", rows, rest.length > 0 && fold("", `${count(rest.length)} more`, () => branches(rest, 0)));
}

/** What a call would change: words, a unified diff, or one and then the other. */
export function previewView(preview) {
  const start = preview.search(/^(--- .*\n\+\+\+ |@@ )/m);
  const [words, diff] = start < 0 ? [preview, ""] : [preview.slice(0, start), preview.slice(start)];
  const tone = (line) => ({ "+": ".added", "-": ".removed", "@": ".place", "\\": ".place" })[line[0]] ?? "";
  const lines = diff.replace(/^--- .*\n\+\+\+ .*\n|\n$/g, "").split("\n");
  return [
    words && el("p.gl-text", words.trim()),
    diff && pre(lines.map((line) => el(`span.gl-diff${tone(line)}`, line, "\n"))),
  ];
}
