// What the conversation has cost, and what fills the model's context.
import { el, set } from "./dom.js";
import { count, dollars, duration } from "./format.js";
import { bodyOf } from "./story.js";

const PARTS = ["prompt", "tools", "turns", "results"];
const RESULT = /"(functionResponse|tool_call_id|tool_use_id)":|"(content|text)":"Observation: /;
const measured = new WeakMap(); // a message of a body -> [its part, its length]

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

/** The vendor counts the whole request. Its parts are estimated from their share of the characters. */
export function meterView(story) {
  const request = story.requests.findLast(
    ({ event, reply }) => reply && !event.scope && event.purpose === "step",
  );
  if (!request || !story.limits || !request.reply.usage.input) return null;
  const [tokens, room] = [request.reply.usage.input, story.limits.context_tokens];
  const sizes = sizesOf(bodyOf(request));
  const whole = PARTS.reduce((sum, part) => sum + sizes[part], 0) || 1;
  const share = (part) => Math.round((tokens * sizes[part]) / whole);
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

function sizesOf(body) {
  const sizes = Object.fromEntries(PARTS.map((part) => [part, 0]));
  sizes.prompt = JSON.stringify(body.systemInstruction ?? body.system)?.length ?? 0;
  sizes.tools = JSON.stringify(body.tools)?.length ?? 0;
  for (const message of [body.contents ?? body.messages].flat()) {
    if (typeof message !== "object" || !message) continue;
    if (!measured.has(message)) measured.set(message, measure(message));
    const [part, length] = measured.get(message);
    sizes[part] += length;
  }
  return sizes;
}

function measure(message) {
  const text = JSON.stringify(message);
  if (["system", "developer"].includes(message.role)) return ["prompt", text.length];
  return [RESULT.test(text) ? "results" : "turns", text.length];
}
