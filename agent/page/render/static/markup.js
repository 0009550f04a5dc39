// Builds elements for a model's text. The server has already parsed its Markdown into a tree of safe tags.
/** @import { Markup } from "./types.js" */
import { copyButton } from "./controls.js";
import { el, link, setAttributes } from "./dom.js";
import { formula } from "./formula.js";

/**
 * Builds the element for a part of an answer that the review marked.
 * @typedef {(markIndices: number[], content: Node | string | undefined) => Node} ReceiptBuilder
 */

/**
 * @param {Markup[]} nodes
 * @param {ReceiptBuilder} [buildReceipt]
 */
export function markupView(nodes, buildReceipt) {
  const children = nodes.map((node) => buildNode(node, buildReceipt));
  return el(".gl-prose", children);
}

/**
 * @param {Markup} node
 * @param {ReceiptBuilder} [buildReceipt]
 */
export function buildNode(node, buildReceipt) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...childNodes] = node;
  const children = childNodes.map((child) => buildNode(child, buildReceipt));
  if (tag === "receipt") return buildReceipt?.(attributes.marks, receiptContent(children));
  if (tag === "math") return formula(children[0], attributes.display);
  if (tag === "a") return link(attributes.href, children);

  const element = setAttributes(el(tag, children), attributes);
  if (tag === "pre") return codeBlockView(element, textOf(node));
  // tabindex lets the keyboard scroll it.
  if (tag === "table") return setAttributes(el(".gl-prose-table", element), { tabindex: 0 });
  if (attributes.class === "heading") {
    setAttributes(element, { role: "heading", "aria-level": attributes["data-level"] });
  }
  return element;
}

/** A figure that formatting has split, such as 10<sup>3</sup>, has several children. */
function receiptContent(children) {
  if (children.length <= 1) return children[0];
  const fragment = new DocumentFragment();
  fragment.append(...children);
  return fragment;
}

/**
 * @param {HTMLElement} pre
 * @param {string} code The model's own text. The element also holds the warnings of its receipts.
 */
function codeBlockView(pre, code) {
  // A final line break would make a terminal run a pasted command at once.
  const copy = copyButton(() => code.replace(/\n$/, ""), "Copy code");
  const head = el(".gl-code-head", el("span", pre.dataset.language), copy);
  return el(".gl-code", head, setAttributes(pre, { tabindex: 0 }));
}

/** @param {Markup} node */
function textOf(node) {
  if (typeof node === "string") return node;
  const [, , ...children] = node;
  return children.map(textOf).join("");
}
