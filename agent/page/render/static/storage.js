// Keeps JSON values in the browser's storage.

/**
 * A browser may refuse storage to a page in a frame.
 * Values are then kept in memory, until the next reload.
 */
class JsonStore {
  #getStorage;
  #memory = new Map();

  /** @param {() => Storage} getStorage A function, because even naming a refused storage throws. */
  constructor(getStorage) {
    this.#getStorage = getStorage;
  }

  /** Returns null if there is no such value. */
  get(name) {
    try {
      return JSON.parse(this.#getStorage().getItem(`glassloop.${name}`) ?? "null");
    } catch {
      return this.#memory.get(name) ?? null;
    }
  }

  /** Null removes the value. */
  set(name, value) {
    this.#memory.set(name, value);
    try {
      if (value === null) this.#getStorage().removeItem(`glassloop.${name}`);
      else this.#getStorage().setItem(`glassloop.${name}`, JSON.stringify(value));
    } catch {
      // The value is in memory.
    }
  }
}

/** Shared by all tabs, and kept when the browser closes. */
export const browserStore = new JsonStore(() => localStorage);

/** Kept through a reload, and gone when the tab closes. */
export const tabStore = new JsonStore(() => sessionStorage);
