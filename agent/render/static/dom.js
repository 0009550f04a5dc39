// Building elements. Nothing here parses HTML, so text from a model, a tool or an import stays text.

const MATHML = "http://www.w3.org/1998/Math/MathML";

/** el("span.pill.good", ...children). Children that are null, undefined or false are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) content.append(child instanceof Node ? child : asText(child));
  }
  element.replaceChildren(content);
  return element;
}

export function asText(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function button(label, onclick, style = "") {
  return Object.assign(el(`button.gl-button${style}`, label), { type: "button", onclick });
}

export function field(tag, label, properties = {}) {
  return Object.assign(set(el(`${tag}.gl-field`), { "aria-label": label }), properties);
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

export function plotIn(result) {
  const source = result?.display?.image;
  if (typeof source !== "string" || !/^data:image\/(png|jpeg|webp|gif);base64,/.test(source)) return null;
  return set(el("img.gl-plot"), {
    src: source,
    alt: asText(result.output?.description ?? "A tool's picture"),
  });
}

/** Elements from the trees that markup.py and mathml.py make. */
export function build(node, receipt = null, inFormula = false) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...rest] = node;
  inFormula ||= tag === "math";
  const children = rest.map((child) => build(child, receipt, inFormula));
  if (tag === "receipt") return receipt(attributes.mark, children[0]);
  if (tag === "a") return link(attributes.href, children);
  const element = inFormula ? document.createElementNS(MATHML, tag) : el(tag);
  return fill(set(element, attributes), children);
}
