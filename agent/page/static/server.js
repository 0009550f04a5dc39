// Sends requests to the server's routes, which are in agent/page/routes/.
import { downloadBlob } from "../render/static/download.js";
import { formatNumber } from "../render/static/format.js";
import { parseJson } from "../render/static/json.js";
import { browserStore } from "../render/static/storage.js";
import { ConnectionError, UserError } from "./errors.js";

const visitorToken = loadVisitorToken();

/**
 * Sends a request, and returns the JSON of the reply.
 * @param {unknown} [body] A file, or anything else to send as JSON.
 * @param {AbortSignal} [signal]
 */
export async function fetchJson(method, path, body, signal) {
  const response = await request(method, path, body, signal);
  return response.json();
}

export async function fetchBlob(path) {
  const response = await request("GET", path);
  return response.blob();
}

export async function downloadFromServer(path, fileName) {
  downloadBlob(await fetchBlob(path), fileName);
}

/**
 * Uploads a file, and returns the JSON of the reply. A folder, an empty file or one that is too large is
 * refused before anything is sent.
 * @param {File} file
 * @param {AbortSignal} [signal]
 */
export async function uploadFile(path, file, maxBytes, signal) {
  if (file.size > maxBytes)
    throw new UserError(`It is over the limit of ${formatNumber(maxBytes / 1e6)} MB.`);
  const reader = file.stream().getReader();
  const firstChunk = await reader.read().catch(() => {
    throw new UserError("It cannot be read. If it is a folder, pick the files in it.");
  });
  reader.cancel();
  if (firstChunk.done) throw new UserError("It is empty.");
  return fetchJson("POST", path, file, signal);
}

/**
 * Yields each line of a streamed reply, parsed as JSON, as it arrives.
 * @param {AbortSignal} [signal]
 */
export async function* streamJsonLines(path, signal) {
  const response = await request("GET", path, undefined, signal);
  if (!response.body) throw new ConnectionError();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinishedLine = "";
  try {
    while (true) {
      const chunk = await reader.read().catch(throwConnectionError);
      if (chunk.done) return;
      const lines = chunk.value.split("\n");
      lines[0] = unfinishedLine + lines[0];
      unfinishedLine = lines.pop() ?? "";
      for (const line of lines) yield parseJson(line);
    }
  } finally {
    // The caller may stop early. The connection must close then, since a browser allows only six to a host.
    reader.cancel().catch(() => {});
  }
}

export function withQuery(path, parameters) {
  return `${path}?${new URLSearchParams(parameters)}`;
}

/**
 * Returns the path of a conversation's routes. One that someone shared is reached through its link.
 * @param {{id?: string | null, shared?: string | null}} conversation
 */
export function conversationPath({ id, shared }) {
  if (shared) return `links/${encodeURIComponent(shared)}`;
  return `conversations/${encodeURIComponent(id ?? "")}`;
}

/**
 * Sends a request, and returns the response if it succeeded.
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 */
async function request(method, path, body, signal) {
  const isFile = body instanceof Blob;
  const response = await fetch(`glassloop/${path}`, {
    method,
    signal,
    headers: {
      "X-Visitor": visitorToken,
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
    },
    body: isFile ? body : JSON.stringify(body),
  }).catch(throwConnectionError);

  if (response.status === 400) {
    const { error, ...details } = await response.json();
    throw new UserError(error, details);
  }
  if (response.status === 413) throw new UserError("That is too large to send.");
  // A proxy answers 502, 503 or 504 when the server behind it is down.
  if (response.status > 500) throw new ConnectionError();
  if (!response.ok) throw new Error(`Status ${response.status}`);
  return response;
}

/** @returns {never} */
function throwConnectionError() {
  throw new ConnectionError();
}

/** Returns the random token by which the server tells this browser's data from other visitors'. */
function loadVisitorToken() {
  const storedToken = browserStore.get("visitor");
  if (storedToken) return storedToken;
  const randomNumbers = [...crypto.getRandomValues(new Uint32Array(6))];
  const token = randomNumbers.map((number) => number.toString(16)).join("");
  browserStore.set("visitor", token);
  return token;
}
