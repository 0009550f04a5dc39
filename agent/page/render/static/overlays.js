// Dialogs and popovers. Each is removed from the document when it closes.
import { button, el, setAttributes } from "./dom.js";

const WINDOW_MARGIN_PX = 8;
const ANCHOR_GAP_PX = 6;

/**
 * Opens a modal dialog, and returns it.
 * @param {string} classes More classes, such as ".wide".
 */
export function openDialog(title, children, classes = "") {
  const closeButton = button("Close", () => dialog.close(), ".quiet");
  const header = el("header", el("h2", title), closeButton);
  const dialog = /** @type {HTMLDialogElement} */ (el(`dialog.gl.gl-dialog${classes}`, header, children));
  dialog.ariaLabel = title;
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Opens a note beside `anchor`, a part of an answer. It closes on a scroll, or a click elsewhere. */
export function openPopover(anchor, content) {
  const popover = setAttributes(el(".gl-popover", content), { popover: "auto", role: "note", tabindex: -1 });
  popover.ontoggle = ({ newState }) => {
    if (newState === "closed") popover.remove();
  };
  anchor.closest(".gl-answer").append(popover);
  popover.showPopover();
  placeBeside(popover, anchor);
  popover.focus();
  anchor.closest(".gl-scroll, dialog").addEventListener("scroll", () => popover.remove(), { once: true });
}

/** Puts the popover below the anchor if it fits there and above it otherwise, and keeps it in the window. */
function placeBeside(popover, anchor) {
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const maxLeft = innerWidth - popover.offsetWidth - WINDOW_MARGIN_PX;
  popover.style.left = `${Math.max(WINDOW_MARGIN_PX, Math.min(left, maxLeft))}px`;

  const topIfBelow = bottom + ANCHOR_GAP_PX;
  const topIfAbove = Math.max(WINDOW_MARGIN_PX, top - popover.offsetHeight - ANCHOR_GAP_PX);
  const fitsBelow = topIfBelow + popover.offsetHeight + WINDOW_MARGIN_PX < innerHeight;
  popover.style.top = `${fitsBelow ? topIfBelow : topIfAbove}px`;
}
