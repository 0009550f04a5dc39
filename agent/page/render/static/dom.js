// Building elements. Nothing here parses HTML, so text from a model, a tool or an import stays text.

/**
 * el("span.pill.good", ...children). Children that are null, undefined or false are left out.
 * @param {string} selector
 * @returns {HTMLElement}
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  return fill(element, ...children);
}

/** @type {<E extends Element>(element: E, ...children: unknown[]) => E} */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) content.append(child instanceof Node ? child : asText(child));
  }
  element.replaceChildren(content);
  return element;
}

/** Like `fill`, but it leaves alone what would come out the same, so that a spinner keeps turning. */
export function refill(element, ...children) {
  const fresh = fill(element.cloneNode(), ...children);
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

/** @returns {string} */
export function asText(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

/** @type {<E extends Element>(element: E, attributes: Record<string, any>) => E} */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {((event: MouseEvent) => unknown) | null} onclick */
export function button(label, onclick, style = "") {
  const element = /** @type {HTMLButtonElement} */ (el(`button.gl-button${style}`, label));
  return Object.assign(element, { type: "button", onclick });
}

/** @type {<Tag extends "input" | "select" | "textarea">(tag: Tag, label: string, properties?: object) => HTMLElementTagNameMap[Tag]} */
export function field(tag, label, properties = {}) {
  return Object.assign(document.createElement(tag), { className: "gl-field", ariaLabel: label }, properties);
}

export function pill(text, tone = "plain") {
  return el(`span.gl-pill.${tone}`, text);
}

/** A block of text that can be scrolled by keyboard. */
export function pre(...children) {
  return set(el("pre.gl-pre", children), { tabindex: 0 });
}

/** A link to a web page. Any other kind of address stays text. */
export function link(address, ...label) {
  if (!/^https?:\/\//i.test(asText(address))) return el("span", label);
  return set(el("a", label), { href: address, title: address, target: "_blank", rel: "noopener noreferrer" });
}

export function picture(source, alt, style = "") {
  return set(el(`img${style}`), { src: source, alt });
}
