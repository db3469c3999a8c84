import { hashText } from "../../core/text.ts";
import { asList, asText, asTimeMs, type Fields, isFields } from "./plain-fields.ts";
import type { LimitReading } from "./reader.ts";

// What each client logs of a subscription's limits.

const asNumber = (value: unknown): number | undefined =>
  typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;

/** Codex's `rate_limits`: a short window and a long one. */
export function codexLimits(limits: unknown, atMs: number | undefined): LimitReading[] {
  if (!isFields(limits)) return [];
  const windows = [limits.primary, limits.secondary].filter(isFields);
  const fullest = Math.max(...windows.map(({ used_percent }) => asNumber(used_percent) ?? 0));
  const isRefused = typeof limits.rate_limit_reached_type === "string";
  return (windows.length === 0 && isRefused ? [{} as Fields] : windows).map((window) => {
    const [usedPct, seconds] = [asNumber(window.used_percent), asNumber(window.resets_in_seconds)];
    return {
      name: asText(limits.limit_id) ?? "codex",
      atMs,
      windowMinutes: asNumber(window.window_minutes),
      resetsMs:
        seconds === undefined || atMs === undefined
          ? asTimeMs(window.resets_at)
          : asTimeMs(atMs + 1000 * seconds),
      usedPct,
      isReached: (usedPct ?? 0) >= 100 || (isRefused && (usedPct ?? 0) >= fullest),
    };
  });
}

const CLAUDE_WINDOW_MINUTES: Readonly<Record<string, number>> = { five_hour: 300, seven_day: 10_080 };

function claudeReading(quota: Fields, atMs: number | undefined, isReached: boolean): LimitReading {
  const name = asText(quota.rateLimitType) ?? "";
  const used = asNumber(quota.utilization);
  return {
    name,
    atMs,
    // A model's own limit is named after its window, as in `seven_day_opus`.
    windowMinutes: CLAUDE_WINDOW_MINUTES[/^[a-z]+_(hour|day)/.exec(name)?.[0] ?? ""],
    resetsMs: asTimeMs(quota.resetsAt),
    usedPct: used === undefined ? undefined : Math.round(1000 * used) / 10,
    isReached,
  };
}

/** Claude Code logs a refusal as a reply of its own. With `-p`, it also reports a limit that is filling. */
export function claudeLimit(line: Fields): LimitReading | undefined {
  const { error, message, quotaLimits, rate_limit_info: info } = line;
  if (isFields(info) && (info.status === "rejected" || info.utilization !== undefined))
    return claudeReading(info, asTimeMs(line.timestamp), info.status === "rejected");
  if (error !== "rate_limit" || !isFields(message)) return undefined;
  const atMs = asTimeMs(line.timestamp);
  if (isFields(quotaLimits)) return claudeReading(quotaLimits, atMs, true);
  const said = asList(message.content, (block) => (isFields(block) ? asText(block.text) : undefined)).join();
  if (said.includes("not your usage limit")) return undefined;
  // Older clients give the time in words alone, which still tell one window from the next.
  const resetsAt = /\|(\d{10})$/.exec(said)?.[1];
  return claudeReading({ rateLimitType: hashText(said), resetsAt: resetsAt && Number(resetsAt) }, atMs, true);
}
