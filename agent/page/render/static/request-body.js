// Rebuilds what was sent to the model. The log stores each request's body as a "splice": the changes to
// the body before it. splice.py describes the format.
/** @import { RequestRecord, Splice } from "./types.js" */

/**
 * Returns a request's whole body, by applying every splice up to its own.
 * @param {RequestRecord} request
 */
export function wholeBody(request) {
  const splices = [];
  /** @type {RequestRecord | undefined} */
  let current = request;
  while (current) {
    splices.push(current.event.splice);
    current = current.previous;
  }
  const body = Object.create(null); // With no prototype, a field named __proto__ is an ordinary field.
  for (const splice of splices.reverse()) applySplice(body, splice);
  return body;
}

/** @param {Splice} splice */
function applySplice(body, splice) {
  for (const [name, change] of Object.entries(splice)) {
    if (change === null) delete body[name];
    else if ("add" in change) body[name] = body[name].slice(0, change.keep).concat(change.add);
    else body[name] = change.value;
  }
}

/**
 * Returns the fields that changed since the previous request, each with only its new content.
 * @param {RequestRecord} request
 */
export function newInBody(request) {
  const changes = Object.entries(request.event.splice);
  return Object.fromEntries(changes.map(([name, change]) => [name, newContent(change)]));
}

/** @param {Splice[string]} change */
function newContent(change) {
  if (change === null) return "(removed)";
  return "add" in change ? change.add : change.value;
}
