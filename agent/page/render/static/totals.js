// The figures above the trace: what the conversation has cost, and what fills the model's context.
/** @import { ConversationState } from "./conversation-state.js" */
import { el, setAttributes } from "./dom.js";
import { formatDollars, formatNumber, formatTimeSpent } from "./format.js";

const CONTEXT_PARTS = ["prompt", "tools", "turns", "results"];

/** @param {ConversationState["totals"]} totals */
export function totalsView({ steps, seconds, input, cached, output, thinking, cost }, hasCutOffWork) {
  return el(
    "dl.gl-totals",
    totalView("Steps", formatNumber(steps)),
    totalView("Time", formatTimeSpent(seconds, hasCutOffWork)),
    totalView("Tokens in", formatNumber(input), cached > 0 && `${formatNumber(cached)} cached`),
    totalView("Tokens out", formatNumber(output), thinking > 0 && `${formatNumber(thinking)} thinking`),
    totalView("List price", formatDollars(cost)),
  );
}

function totalView(label, value, detail) {
  return el("div", el("dt", label), el("dd", value, detail && el("small", detail)));
}

/**
 * Returns a bar of how full the context was at the main agent's last step, or null if that is not known.
 * @param {ConversationState} state
 */
export function contextMeterView(state) {
  const request = state.requests.findLast(
    ({ event, reply }) => reply && !event.scope && event.purpose === "step",
  );
  const usedTokens = request?.reply?.usage.input;
  const limit = state.contextLimitTokens;
  if (!request || !usedTokens || !limit) return null;

  const segments = [];
  const legend = [el("span", `Context ${formatNumber(usedTokens)} / ${formatNumber(limit)}`)];
  for (const [part, tokens] of estimateTokensByPart(request.event.sizes, usedTokens)) {
    const percent = (100 * tokens) / Math.max(limit, usedTokens);
    segments.push(setAttributes(el(`span.${part}`), { style: `width: ${percent}%` }));
    legend.push(el("span", el(`i.${part}`), `${part} ≈${formatNumber(tokens)}`));
  }
  return el(".gl-meter", el(".gl-meter-bar", segments), el(".gl-legend", legend));
}

/**
 * The vendor counts only the whole request, so each part's tokens are estimated from its share of the
 * characters. Empty parts are left out.
 * @param {Record<string, number>} sizes Characters, by part.
 */
function estimateTokensByPart(sizes, totalTokens) {
  let totalChars = 0;
  for (const part of CONTEXT_PARTS) totalChars += sizes[part] ?? 0;

  const tokensByPart = new Map();
  for (const part of CONTEXT_PARTS) {
    if (!sizes[part]) continue;
    const tokens = Math.round((totalTokens * sizes[part]) / totalChars);
    if (tokens > 0) tokensByPart.set(part, tokens);
  }
  return tokensByPart;
}
