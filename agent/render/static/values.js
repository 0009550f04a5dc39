// Arguments, results and bodies, each in the form that suits it, with its raw text one click away.
import { asText, build, button, el, fill, link, pill, plotIn, pre } from "./dom.js";
import { count, plural, pretty } from "./format.js";
import { copyButton, fold } from "./widgets.js";

const SHOWN_AT_ONCE = { characters: 20_000, entries: 100 };
const CHECK_TONES = new Map([
  ["verified", "good"],
  ["refuted", "bad"],
]);

/** A titled value. `reveal(text)` turns to the raw text, and marks `text` in it. */
export function valueBlock(title, value, makeView = () => jsonTree(value)) {
  const content = el(".gl-value-content");
  const toggle = button("Raw", () => show(toggle.ariaPressed !== "true"), ".quiet");
  const show = (raw, sought) => {
    toggle.ariaPressed = raw;
    fill(content, raw ? rawText(pretty(value), sought) : makeView());
  };
  const block = el(
    ".gl-value",
    el(
      ".gl-value-head",
      el("b", title),
      toggle,
      copyButton(() => pretty(value)),
    ),
    content,
  );
  block.reveal = (text) => {
    show(Boolean(text), text);
    return content.querySelector("mark") ?? block;
  };
  show(false);
  return block;
}

function rawText(text, sought) {
  if (!sought) return longText(text);
  // A figure is looked for as a whole first, so that 12 is not found inside 2012.
  const whole = new RegExp(`(?<![\\d.,])${sought.replace(/[^\w\s]/g, "\\$&")}(?![.,]?\\d)`);
  const at = whole.exec(text)?.index ?? text.indexOf(sought);
  return at < 0 ? longText(text) : pre(text.slice(0, at), el("mark", sought), text.slice(at + sought.length));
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
    value !== null && typeof value === "object" && !JSON.isRawJSON?.(value) && Object.keys(value).length > 0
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

/** Results are known by their shape, so any tool that returns that shape gets the same card. */
export function resultView(result) {
  const { output, typeset } = result;
  if (typeset) return mathsView(output, typeset);
  if (Array.isArray(output?.results) && output.results.every((hit) => hit?.link)) return hitsView(output);
  if (typeof output?.text === "string" && output.link) {
    return el("div", link(output.link, output.title || output.link), longText(output.text));
  }
  return el("div", plotIn(result), jsonTree(output));
}

function mathsView(output, typeset) {
  const row = (label, ...content) => [el("dt", label), el("dd", content)];
  const exact = asText(output.result);
  return el(
    "dl.gl-maths",
    row("Read as", build(typeset.problem)),
    row("Result", build(typeset.result)),
    output.decimal && output.decimal !== exact && row("Decimal", output.decimal),
    row("Check", checkPill(output.check), " ", el("span.gl-faint", output.method)),
    output.note && row("Note", output.note),
  );
}

export function checkPill(check) {
  return pill(check, CHECK_TONES.get(check) ?? "warn");
}

function hitsView({ results, engine, note }) {
  const hit = (found) => {
    const from = [URL.canParse(asText(found.link)) && new URL(found.link).host, found.source, found.date];
    const about = el("span.gl-faint", from.filter(Boolean).map(asText).join(" · "));
    return el("li", link(found.link, found.title || found.link), " ", about, el("p", found.snippet));
  };
  const source = engine && `${plural(results.length, "result")} from ${asText(engine)}. `;
  return el("div", el("ul.gl-hits", results.map(hit)), el("p.gl-faint", source, note));
}

export function diffView(diff) {
  const tone = (line) => ({ "+": ".added", "-": ".removed", "@": ".place" })[line[0]] ?? "";
  const lines = diff.replace(/^--- .*\n\+\+\+ .*\n|\n$/g, "").split("\n");
  return pre(lines.map((line) => el(`span.gl-diff${tone(line)}`, line, "\n")));
}
