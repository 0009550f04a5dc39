// Small controls that several views use.
import { button, el, set } from "./dom.js";

/** A <details> whose body is made when it is first opened. */
export function fold(selector, summary, makeBody, open = false) {
  const details = el(`details${selector}`, el("summary", summary));
  details.ontoggle = () => {
    if (details.open && details.children.length === 1) details.append(makeBody());
  };
  details.show = () => {
    details.open = true;
    details.ontoggle();
  };
  if (open) details.show();
  return details;
}

/** Buttons of which one is pressed: the first, to begin with. */
export function switcher(labels, onchoose) {
  const buttons = labels.map((label) => button(label, () => group.choose(label)));
  const group = el(".gl-switch", buttons);
  const press = (chosen) => {
    group.chosen = chosen;
    buttons.forEach((each, index) => (each.ariaPressed = labels[index] === chosen));
  };
  group.choose = (chosen) => {
    press(chosen);
    onchoose(chosen);
  };
  press(labels[0]);
  return group;
}

export function copyButton(getText, label = "Copy") {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(getText());
      element.textContent = "Copied";
    } catch {
      element.textContent = "Select it to copy"; // a page served over plain HTTP has no clipboard
    }
    setTimeout(() => (element.textContent = label), 1500);
  };
  const element = button(label, copy, ".quiet");
  return element;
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
    if (!pane.following) return;
    pane.scrollTop = pane.scrollHeight;
    lastTop = pane.scrollTop;
  }).observe(content);
  return pane;
}
