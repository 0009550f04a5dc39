// Typesets LaTeX with KaTeX. KaTeX is large, so it is loaded when the first formula appears.
import { el, setAttributes, setChildren } from "./dom.js";

const MAX_LATEX_CHARS = 5000;
// Typesetting pauses after this long, so that the browser can draw and take input.
const MAX_BATCH_MS = 12;
// With `trust` off, LaTeX cannot ask for a link, a picture or a style.
const KATEX_OPTIONS = { trust: false, strict: "ignore", maxSize: 10 };

/** @typedef {{element: HTMLElement, latex: string, isDisplay: boolean}} QueuedFormula */

/** @type {QueuedFormula[]} */
const queue = [];

/**
 * Returns an element that shows the LaTeX source at first, and the typeset formula soon after.
 * Source that is too long, or that KaTeX cannot parse, stays as it is.
 * @param {boolean} isDisplay Whether the formula has a line of its own.
 */
export function formula(latex, isDisplay = false) {
  const element = el("span.gl-formula", el("code", latex));
  if (isDisplay) {
    element.classList.add("display");
    setAttributes(element, { tabindex: 0 }); // A wide formula scrolls, and must do so by keyboard too.
  }
  if (latex.length <= MAX_LATEX_CHARS) {
    queue.push({ element, latex, isDisplay });
    // If the queue had something in it, `typesetQueue` is at work already.
    if (queue.length === 1) typesetQueue();
  }
  return element;
}

/** Typesets until the queue is empty. The newest goes first, since a conversation opens at its end. */
async function typesetQueue() {
  const katex = await loadKatex();
  let batchStart = performance.now();
  while (queue.length > 0) {
    const newest = queue.pop();
    if (katex && newest) typeset(katex, newest);
    if (queue.length > 0 && performance.now() - batchStart >= MAX_BATCH_MS) {
      await new Promise((resolve) => setTimeout(resolve));
      batchStart = performance.now();
    }
  }
}

/** Returns KaTeX, or null if it cannot be loaded. The browser fetches and runs the script only once. */
async function loadKatex() {
  const url = document.querySelector("meta[name=katex]")?.getAttribute("content") ?? "";
  try {
    await import(new URL(url, document.baseURI).href);
    return globalThis.katex; // The minified script exports nothing, and sets this global.
  } catch {
    return null;
  }
}

/** @type {(katex: any, formula: QueuedFormula) => void} */
function typeset(katex, { element, latex, isDisplay }) {
  const source = repairLatex(latex);
  // Some commands, such as \tag, work only in display mode, so an inline formula gets a second try in it.
  const displayModes = isDisplay ? [true] : [false, true];
  for (const displayMode of displayModes) {
    try {
      katex.render(source, element, { ...KATEX_OPTIONS, displayMode });
      element.classList.toggle("display", displayMode);
      return;
    } catch {
      setChildren(element, el("code", latex));
    }
  }
}

/** Adds the backslashes that models forget, and removes what KaTeX does not support. */
function repairLatex(latex) {
  // An unescaped % or price, as in "15% of $80". The % would begin a comment and hide the rest.
  const percentOrPrice = /(?<!\\)(%|\$(?=\d))/g;
  // \text{...}, \textbf{...} and the like, in which an unescaped _, & or # is an error.
  const textCommand = /\\text\w*\{[^{}$]*\}/g;
  const specialInText = /(?<!\\)[_&#]/g;
  const labelCommand = /\\label\{[^{}]*\}/g;
  return latex
    .replace(percentOrPrice, "\\$1")
    .replace(textCommand, (command) => command.replace(specialInText, "\\$&"))
    .replace(labelCommand, "");
}
