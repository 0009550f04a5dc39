// A model's words, from the trees that markup.py makes.
/** @import { DraftNews, Markup } from "./types.js" */
import { el, link, set } from "./dom.js";
import { formula } from "./formula.js";

/** @typedef {(marks: number[], content: Node | string | undefined) => Node} Receipt */

/** @param {Markup[]} nodes @param {Receipt} [receipt] */
export function prose(nodes, receipt) {
  return el(
    ".gl-prose",
    nodes.map((node) => build(node, receipt)),
  );
}

/** @param {Markup} node @param {Receipt} [receipt] */
function build(node, receipt) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...rest] = node;
  const children = rest.map((child) => build(child, receipt));
  if (tag === "receipt") return receipt?.(attributes.marks, children[0]);
  if (tag === "math") return formula(children[0], attributes.display);
  if (tag === "a") return link(attributes.href, children);
  return set(el(tag, children), attributes);
}

/** A reply as it streams, put together from the pieces that drafts.py sends. */
export class Draft {
  status = "";
  text = "";
  thinking = "";
  element = el(".gl-prose");
  /** @type {Element[]} */
  #open = [];
  #tail = new Text(); // what has come since the last drawing

  /** @param {DraftNews} news */
  take({ status, text, thinking, settled, open = [], tail = "" }) {
    this.status = status;
    this.text += text;
    this.thinking += thinking;
    if (settled) {
      for (const element of this.#open) element.remove();
      for (const node of settled) this.#place(node);
      this.#open = open.map((node) => this.#place(node));
    }
    this.#tail.data = settled ? tail : this.#tail.data + text;
    if (this.#tail.data.startsWith("|")) return this.#tail.remove(); // half a row
    const blocks = [this.#open.at(-1), ...(this.#open.at(-1)?.querySelectorAll("p, li, pre > code") ?? [])];
    const last = blocks.at(-1) ?? this.element;
    if (settled && this.#open.length) last.append(" "); // Markdown drops the one that the drawing ended at
    if (last.lastChild !== this.#tail) last.append(this.#tail);
  }

  #place(node) {
    const parent = (node[0] === "tbody" && this.element.lastElementChild) || this.element;
    return parent.appendChild(build(node));
  }
}
