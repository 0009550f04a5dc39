// Talking to the routes in routes/.
import { count, readJson } from "../render/static/format.js";
import { download } from "../render/static/widgets.js";
import { inBrowser } from "./storage.js";

const randomHex = () => [...crypto.getRandomValues(new Uint32Array(6))].map((n) => n.toString(16)).join("");
const visitor = inBrowser("visitor") ?? inBrowser("visitor", randomHex());

/** Why something will not be done, in words for the user. */
export class Refusal extends Error {
  /** @param {{kind?: string, settings?: boolean, model?: string, resets_in_s?: number}} about */
  constructor(message, about = {}) {
    super(message);
    this.about = about;
  }
}

export class Disconnected extends Refusal {}

/** @returns {never} */
function disconnected() {
  throw new Disconnected("The server cannot be reached. Check that glassloop is running, then try again.");
}

/** @param {unknown} [body] @param {AbortSignal} [signal] */
export async function send(method, path, body, signal) {
  const isFile = body instanceof Blob;
  const response = await fetch(`glassloop/${path}`, {
    method,
    signal,
    headers: {
      "X-Visitor": visitor,
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
    },
    body: isFile ? body : JSON.stringify(body),
  }).catch(disconnected);
  if (response.status === 400) {
    const { error, ...about } = await response.json();
    throw new Refusal(error, about);
  }
  if (response.status === 413) throw new Refusal("That is too large to send.");
  if (response.status > 500) disconnected(); // a proxy's word for it
  if (!response.ok) throw new Error(`Status ${response.status}`);
  return response;
}

/** @param {unknown} [body] @param {AbortSignal} [signal] */
export async function call(method, path, body, signal) {
  return (await send(method, path, body, signal)).json();
}

export function query(route, parameters) {
  return `${route}?${new URLSearchParams(parameters)}`;
}

/** A file that is too large, or is a folder, is refused unsent. @param {File} file @param {AbortSignal} [signal] */
export async function sendFile(path, file, mostBytes, signal) {
  if (file.size > mostBytes) throw new Refusal(`It is over the limit of ${count(mostBytes / 1e6)} MB.`);
  const reader = file.stream().getReader();
  const { done } = await reader.read().catch(() => {
    throw new Refusal("It cannot be read. If it is a folder, pick the files in it.");
  });
  reader.cancel();
  if (done) throw new Refusal("It is empty.");
  return call("POST", path, file, signal);
}

/** Each line of a streamed reply, as it arrives. */
export async function* updates(path, signal) {
  const { body } = await send("GET", path, undefined, signal);
  const reader = (body ?? disconnected()).pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  try {
    for (let piece; !(piece = await reader.read().catch(disconnected)).done; ) {
      const lines = piece.value.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) yield readJson(line);
    }
  } finally {
    reader.cancel().catch(() => {}); // a browser has only six connections to a host
  }
}

export async function allEvents(id) {
  for await (const update of updates(`conversations/${encodeURIComponent(id)}/events`)) return update.events;
}

export async function save(path, name) {
  download(await (await send("GET", path)).blob(), name);
}

export function explain(error) {
  if (error instanceof Refusal) return error.message;
  console.error(error);
  return "glassloop hit a bug of its own. The browser's console and the server's output have the details.";
}
