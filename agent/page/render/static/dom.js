// Helpers that build elements. None parses HTML, so text from a model, a tool or an import stays text.
import { asText } from "./json.js";

/**
 * Creates an element from a tag and classes, as in el("span.gl-pill.good", "ok"). The default tag is div.
 * See `setChildren` for what the children may be.
 * @param {string} selector
 * @returns {HTMLElement}
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length > 0) element.className = classes.join(" ");
  return setChildren(element, ...children);
}

/**
 * Replaces an element's children with nodes, text, or nested arrays of these. Null, undefined, false
 * and "" are left out, so an optional child can be written as `condition && child`.
 * @type {<E extends Element>(element: E, ...children: unknown[]) => E}
 */
export function setChildren(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) fragment.append(child);
    else if (child || child === 0) fragment.append(asText(child));
  }
  element.replaceChildren(fragment);
  return element;
}

/** Like `setChildren`, but does nothing if the content is the same, so that a spinner does not restart. */
export function updateChildren(element, ...children) {
  const updated = setChildren(element.cloneNode(), ...children);
  if (!updated.isEqualNode(element)) element.replaceChildren(...updated.childNodes);
}

/** @type {<E extends Element>(element: E, attributes: Record<string, any>) => E} */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/**
 * @param {((event: MouseEvent) => unknown) | null} onClick
 * @param {string} classes More classes, such as ".primary".
 */
export function button(label, onClick, classes = "") {
  const element = /** @type {HTMLButtonElement} */ (el(`button.gl-button${classes}`, label));
  element.type = "button";
  element.onclick = onClick;
  return element;
}

/**
 * Creates a form field. Only screen readers show its label.
 * @template {"input" | "select" | "textarea"} Tag
 * @param {Tag} tag
 * @param {string} label
 */
export function field(tag, label, properties = {}) {
  const element = document.createElement(tag);
  element.className = "gl-field";
  element.ariaLabel = label;
  return Object.assign(element, properties);
}

/** Creates a small rounded label. Its tone is "plain", "good", "warn" or "bad". */
export function pill(text, tone = "plain") {
  return el(`span.gl-pill.${tone}`, text);
}

/** Creates a block of preformatted text that can be scrolled by keyboard. */
export function pre(...children) {
  return setAttributes(el("pre.gl-pre", children), { tabindex: 0 });
}

/** Creates a link to a web page. Any other kind of URL, such as javascript:, gives plain text. */
export function link(url, ...label) {
  if (!/^https?:\/\//i.test(asText(url))) return el("span", label);
  const attributes = { href: url, title: url, target: "_blank", rel: "noopener noreferrer" };
  return setAttributes(el("a", label), attributes);
}

export function image(src, alt, classes = "") {
  return setAttributes(el(`img${classes}`), { src, alt });
}

export function spinner() {
  return el("span.gl-spinner");
}
