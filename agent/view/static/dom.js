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

/** A <details> whose body is made when it is first opened. */
export function fold(selector, summary, makeBody, open = false) {
  const details = el(`details${selector}`, el("summary", summary));
  const render = () => details.open && details.children.length === 1 && details.append(makeBody());
  details.ontoggle = render;
  details.show = () => ((details.open = true), render());
  if (open) details.show();
  return details;
}

/** Buttons of which one is pressed. */
export function switcher(labels, onchoose) {
  const buttons = labels.map((label) => button(label, () => group.choose(label)));
  const group = el(".gl-switch", buttons);
  group.choose = (chosen) => {
    buttons.forEach((each, index) => set(each, { "aria-pressed": labels[index] === chosen }));
    onchoose(chosen);
  };
  group.choose(labels[0]);
  return group;
}

export function copyButton(getText, label = "Copy") {
  const copy = button(
    label,
    async () => {
      // The clipboard is out of reach on a page that is not served over HTTPS or from this machine.
      const copied = await navigator.clipboard?.writeText(getText()).then(
        () => true,
        () => false,
      );
      copy.textContent = copied ? "Copied" : "Select it to copy";
      setTimeout(() => (copy.textContent = label), 1500);
    },
    ".quiet",
  );
  return copy;
}

export function download(blob, name) {
  const address = URL.createObjectURL(blob);
  set(el("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function dialog(title, style, ...children) {
  const close = button("Close", () => box.close(), ".quiet");
  const box = set(el(`dialog.gl.gl-dialog${style}`, el("header", el("h2", title), close), children), {
    "aria-label": title,
  });
  box.onclose = () => box.remove();
  document.body.append(box);
  box.showModal();
  return box;
}

/** A pane that follows new content only while the reader is at its end. */
export function scroller(label, content) {
  const pane = set(el(".gl-scroll", content), { tabindex: 0, role: "region", "aria-label": label });
  let lastTop = 0;
  pane.following = true;
  const note = () => {
    if (pane.scrollHeight - pane.scrollTop - pane.clientHeight < 8) pane.following = true;
    else if (pane.scrollTop < lastTop) pane.following = false;
    lastTop = pane.scrollTop;
  };
  pane.onscroll = note;
  // A reader who opens a card wants to read it, not to be carried past it.
  pane.addEventListener("click", (event) => event.target.closest("summary") && (pane.following = false));
  new ResizeObserver(() => {
    if (pane.scrollTop < lastTop) note();
    if (pane.following) lastTop = ((pane.scrollTop = pane.scrollHeight), pane.scrollTop);
  }).observe(content);
  return pane;
}
