// Builds elements for a model's text. The server has already parsed its Markdown into a tree of safe tags.
/** @import { Markup } from "./types.js" */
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
  if (tag === "receipt") return buildReceipt?.(attributes.marks, children[0]);
  if (tag === "math") return formula(children[0], attributes.display);
  if (tag === "a") return link(attributes.href, children);
  return setAttributes(el(tag, children), attributes);
}
