// Typesetting, by KaTeX. It loads on first use, from where assets.py says.
import { el, fill, set } from "./dom.js";

const LONGEST = 5000;
const TURN_MS = 12;
// With `trust` off, LaTeX can ask for no link, picture or style.
const OPTIONS = { trust: false, strict: "ignore", maxSize: 10 };
const waiting = [];

/** The formula's source, until it has been typeset. */
export function formula(latex, display = false) {
  const element = el(`span.gl-formula${display ? ".display" : ""}`, el("code", latex));
  if (latex.length <= LONGEST && waiting.push({ element, latex, display }) === 1) typesetAll();
  return display ? set(element, { tabindex: 0 }) : element; // a wide one scrolls, also by keyboard
}

/** The newest first, since a conversation opens at its end, and in turns, so that the page stays alive. */
async function typesetAll() {
  const { default: katex } = await load().catch(() => ({ default: null }));
  for (let since = performance.now(); waiting.length; ) {
    typeset(katex, waiting.pop());
    if (!waiting.length || performance.now() - since < TURN_MS) continue;
    await new Promise((resume) => setTimeout(resume));
    since = performance.now();
  }
}

let loading;
function load() {
  const address = document.querySelector("meta[name=katex]")?.getAttribute("content") ?? "";
  loading ??= import(new URL(address, document.baseURI).href);
  return loading;
}

function typeset(katex, { element, latex, display }) {
  const source = asMeant(latex);
  // Some things, such as \tag, are allowed only on a line of their own.
  for (const displayMode of new Set([display, true])) {
    try {
      katex.render(source, element, { ...OPTIONS, displayMode });
      return element.classList.toggle("display", displayMode);
    } catch {
      fill(element, el("code", latex));
    }
  }
}

/** Models forget to escape. To LaTeX, the % of "15% of 80" would begin a comment, and the rest would vanish. */
function asMeant(latex) {
  return latex
    .replace(/(?<!\\)(%|\$(?=\d))/g, "\\$1")
    .replace(/\\text\w*\{[^{}$]*\}/g, (words) => words.replace(/(?<!\\)[_&#]/g, "\\$&"))
    .replace(/\\label\{[^{}]*\}/g, "");
}
