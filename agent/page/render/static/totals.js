// What the conversation has cost, and what fills the model's context.
import { el, set } from "./dom.js";
import { count, dollars, duration } from "./format.js";

const PARTS = ["prompt", "tools", "turns", "results"];

export function totalsView(totals) {
  const figure = (label, value, detail) =>
    el("div", el("dt", label), el("dd", value, detail && el("small", detail)));
  return el(
    "dl.gl-totals",
    figure("Steps", count(totals.steps)),
    figure("Time", duration(totals.seconds)),
    figure("Tokens in", count(totals.input), totals.cached > 0 && `${count(totals.cached)} cached`),
    figure("Tokens out", count(totals.output), totals.thinking > 0 && `${count(totals.thinking)} thinking`),
    figure("List price", dollars(totals.cost)),
  );
}

/**
 * The vendor counts the whole request. Its parts are estimated from their share of the characters.
 * @param {import("./story.js").Story} story
 */
export function meterView(story) {
  const request = story.requests.findLast(
    ({ event, reply }) => reply && !event.scope && event.purpose === "step",
  );
  if (!request?.reply?.usage.input || !story.room) return null;
  const [tokens, room] = [request.reply.usage.input, story.room];
  // An old log has the sizes of its last request only, which may have had no reply.
  const sizes = { ...story.lastRequest(null)?.event.sizes, ...request.event.sizes };
  const whole = PARTS.reduce((sum, part) => sum + (sizes[part] ?? 0), 0) || 1;
  const share = (part) => Math.round((tokens * (sizes[part] ?? 0)) / whole);
  const used = PARTS.filter(share);
  const bar = (part) =>
    set(el(`span.${part}`), { style: `width: ${(100 * share(part)) / Math.max(room, tokens)}%` });
  return el(
    ".gl-meter",
    el(".gl-meter-bar", used.map(bar)),
    el(
      ".gl-legend",
      el("span", `Context ${count(tokens)} / ${count(room)}`),
      used.map((part) => el("span", el(`i.${part}`), `${part} ≈${count(share(part))}`)),
    ),
  );
}
