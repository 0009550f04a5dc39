// A reply while it streams, put together from the updates that drafts.py sends.
//
// The server parses the Markdown only now and then. So a draft has three parts: settled blocks, which will
// not change; open blocks, which the next parse replaces; and the tail, which is text that is not parsed yet.
/** @import { DraftUpdate, Markup } from "./types.js" */
import { el } from "./dom.js";
import { buildNode } from "./markup.js";

export class Draft {
  status = "";
  text = "";
  thinking = "";
  element = el(".gl-prose");
  /** @type {Element[]} */
  #openBlocks = [];
  #tail = new Text();

  /** @param {DraftUpdate} update */
  update({ status, text, thinking, settled, open = [], tail = "" }) {
    this.status = status;
    this.text += text;
    this.thinking += thinking;
    if (settled) {
      for (const block of this.#openBlocks) block.remove();
      for (const node of settled) this.#appendBlock(node);
      this.#openBlocks = open.map((node) => this.#appendBlock(node));
      this.#tail.data = tail;
    } else {
      this.#tail.data += text;
    }
    this.#placeTail(Boolean(settled));
  }

  /**
   * A table arrives a few rows at a time, each time as a <tbody> for the table that came last.
   * @param {Markup} node
   */
  #appendBlock(node) {
    const lastTable = this.element.lastElementChild?.querySelector("table");
    const parent = node[0] === "tbody" && lastTable ? lastTable : this.element;
    return parent.appendChild(buildNode(node));
  }

  #placeTail(wasJustParsed) {
    const isPartOfTableRow = this.#tail.data.startsWith("|");
    if (isPartOfTableRow) {
      this.#tail.remove();
      return;
    }
    const parent = this.#lastTextContainer();
    // The parsed text ended at a space, which Markdown drops.
    if (wasJustParsed && this.#openBlocks.length > 0) parent.append(" ");
    if (parent.lastChild !== this.#tail) parent.append(this.#tail);
  }

  /** Returns the paragraph, list item or code block that more text would continue. */
  #lastTextContainer() {
    const lastBlock = this.#openBlocks.at(-1);
    if (!lastBlock) return this.element;
    return [...lastBlock.querySelectorAll("p, li, pre > code")].at(-1) ?? lastBlock;
  }
}
