// A scrolling pane that follows new content, but only while the reader is at its end.
import { el, setAttributes } from "./dom.js";

const END_TOLERANCE_PX = 8;

export class ScrollPane {
  /** Whether the pane scrolls to its end when its content grows. */
  isFollowing = true;
  content = el("div");
  element = el(".gl-scroll", this.content);
  #lastScrollTop = 0;

  /** @param {string} label Its name for screen readers. */
  constructor(label) {
    setAttributes(this.element, { tabindex: 0, role: "region", "aria-label": label });
    this.element.onscroll = () => this.#onScroll();
    this.element.addEventListener("click", ({ target }) => {
      // A reader who opens a card wants to read it, so the pane must not scroll past it.
      if (target instanceof Element && target.closest("summary")) this.isFollowing = false;
    });
    new ResizeObserver(() => this.#onResize()).observe(this.content);
  }

  #onScroll() {
    const { scrollHeight, scrollTop, clientHeight } = this.element;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < END_TOLERANCE_PX;
    if (isAtEnd) this.isFollowing = true;
    else if (scrollTop < this.#lastScrollTop) this.isFollowing = false;
    this.#lastScrollTop = scrollTop;
  }

  #onResize() {
    // The reader may have scrolled up just now, and the scroll event may not have come yet.
    if (this.element.scrollTop < this.#lastScrollTop) this.#onScroll();
    if (!this.isFollowing) return;
    this.element.scrollTop = this.element.scrollHeight;
    this.#lastScrollTop = this.element.scrollTop;
  }
}
