// What the browser keeps. It may refuse storage to a framed page, and then nothing outlives a reload.

/** @param {() => Storage} storage */
function keeper(storage) {
  const spare = new Map();
  /** With a `value`, it writes; null forgets. */
  return (name, value = /** @type {any} */ (undefined)) => {
    if (value !== undefined) spare.set(name, value);
    try {
      if (value === null) storage().removeItem(`glassloop.${name}`);
      else if (value !== undefined) storage().setItem(`glassloop.${name}`, JSON.stringify(value));
      return JSON.parse(storage().getItem(`glassloop.${name}`) ?? "null");
    } catch {
      return spare.get(name) ?? null;
    }
  };
}

export const inBrowser = keeper(() => localStorage);
export const inTab = keeper(() => sessionStorage);
