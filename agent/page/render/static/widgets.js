// Small controls that several views use.
import { button, el, set } from "./dom.js";

/** A <details> whose body is made when it is first opened. */
export function fold(selector, summary, makeBody, open = false) {
  const details = /** @type {HTMLDetailsElement} */ (el(`details${selector}`, el("summary", summary)));
  const ontoggle = () => {
    if (details.open && details.children.length === 1) details.append(makeBody());
  };
  const show = () => {
    details.open = true;
    ontoggle();
  };
  if (open) show();
  return Object.assign(details, { ontoggle, show });
}

/** Buttons of which one is pressed: the first, to begin with. */
export function switcher(labels, onchoose) {
  const press = (chosen) => {
    group.chosen = chosen;
    for (const each of buttons) each.ariaPressed = each.textContent === chosen;
  };
  const choose = (chosen) => {
    press(chosen);
    onchoose(chosen);
  };
  const buttons = labels.map((label) => button(label, () => choose(label)));
  const group = Object.assign(el(".gl-switch", buttons), { chosen: "", choose });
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
  const head = el("header", el("h2", title), close);
  const box = /** @type {HTMLDialogElement} */ (el(`dialog.gl.gl-dialog${style}`, head, children));
  box.ariaLabel = title;
  box.onclose = () => box.remove();
  document.body.append(box);
  box.showModal();
  return box;
}

/** A note beside `anchor`, which goes at the next click elsewhere. */
export function bubble(anchor, ...children) {
  const note = set(el(".gl-bubble", children), { popover: "auto", role: "note", tabindex: -1 });
  note.ontoggle = ({ newState }) => newState === "closed" && note.remove();
  anchor.closest(".gl-answer").append(note);
  note.showPopover();
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + note.offsetHeight + 14 < innerHeight;
  note.style.left = `${Math.max(8, Math.min(left, innerWidth - note.offsetWidth - 8))}px`;
  note.style.top = `${fitsBelow ? bottom + 6 : Math.max(8, top - note.offsetHeight - 6)}px`;
  note.focus();
  anchor.closest(".gl-scroll, dialog").addEventListener("scroll", () => note.remove(), { once: true });
}

/** A pane that follows new content only while the reader is at its end. */
export function scroller(label, content) {
  const pane = Object.assign(el(".gl-scroll", content), { following: true });
  set(pane, { tabindex: 0, role: "region", "aria-label": label });
  let lastTop = 0;
  const note = () => {
    if (pane.scrollHeight - pane.scrollTop - pane.clientHeight < 8) pane.following = true;
    else if (pane.scrollTop < lastTop) pane.following = false;
    lastTop = pane.scrollTop;
  };
  pane.onscroll = note;
  // A reader who opens a card wants to read it, not to be carried past it.
  pane.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("summary")) pane.following = false;
  });
  new ResizeObserver(() => {
    if (pane.scrollTop < lastTop) note();
    if (!pane.following) return;
    pane.scrollTop = pane.scrollHeight;
    lastTop = pane.scrollTop;
  }).observe(content);
  return pane;
}
