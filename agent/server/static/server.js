// Talking to the routes in routes/.
import { readJson } from "../../render/static/format.js";
import { download } from "../../render/static/widgets.js";

// A browser may refuse storage to a framed page. The visitor then lasts as long as the tab.
export function stored(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`glassloop.${name}`, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(`glassloop.${name}`));
  } catch {
    return value;
  }
}

const randomHex = () => [...crypto.getRandomValues(new Uint32Array(6))].map((n) => n.toString(16)).join("");
const visitor = stored("visitor") ?? stored("visitor", randomHex());

/** The server's own words for why it will not do something. */
export class Refusal extends Error {}

export class Disconnected extends Error {}

function disconnected(cause) {
  throw new Disconnected("The server cannot be reached. Check that glassloop is running, then try again.", {
    cause,
  });
}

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
  if (response.status === 400) throw new Refusal((await response.json()).error);
  if (response.status === 413) throw new Refusal("That is too large to send.");
  if (response.status > 500) disconnected(); // a proxy's word for it
  if (!response.ok) throw new Error(`Status ${response.status}`);
  return response;
}

export async function call(method, path, body) {
  return (await send(method, path, body)).json();
}

/** Each line of a streamed reply, as it arrives. */
export async function* updates(path, signal) {
  const reader = (await send("GET", path, undefined, signal)).body
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let partial = "";
  for (let piece; !(piece = await reader.read().catch(disconnected)).done;) {
    const lines = piece.value.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop();
    for (const line of lines) yield readJson(line);
  }
}

export async function allEvents(id) {
  for await (const update of updates(`conversations/${encodeURIComponent(id)}/events`)) return update.events;
}

export async function save(path, name) {
  download(await (await send("GET", path)).blob(), name);
}

export function explain(error) {
  if (error instanceof Refusal || error instanceof Disconnected) return error.message;
  console.error(error);
  return "glassloop hit a bug of its own. The browser's console and the server's output have the details.";
}
