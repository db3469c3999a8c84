import { sum } from "../../core/sum.ts";
import type { EffortCost } from "../findings.ts";
import { busiestModel, effortName } from "../names.ts";
import type { RecordedCosts } from "../session/recorded.ts";
import { liveTest } from "./live-test.ts";
import { claudeEnv, codexConfig, command, either, type HowTo, jsonSettings, PI_SETTINGS } from "./paste.ts";

/** The next level down. Not every model has `xhigh`, or anything under `low`. */
export const LOWER_EFFORTS: ReadonlyMap<string, string> = new Map([
  ["ultra", "high"],
  ["max", "high"],
  ["xhigh", "high"],
  ["high", "medium"],
  ["medium", "low"],
]);

/** By log format. */
export const EFFORT_SETTINGS: Readonly<Record<string, (effort: string) => HowTo>> = {
  // Claude Code 2.1.358 ignores the key `effortLevel` on its default model.
  "claude-code": (effort) =>
    either(claudeEnv({ CLAUDE_CODE_EFFORT_LEVEL: effort }), command(`claude --effort ${effort}`)),
  codex: (effort) => codexConfig("model_reasoning_effort", effort),
  pi: (defaultThinkingLevel) => jsonSettings(PI_SETTINGS, { defaultThinkingLevel }),
};

/** One for each level of each client whose logs record any, the most expensive first. */
export function effortCosts(logs: readonly RecordedCosts[]): EffortCost[] {
  const costs = [...new Set(logs.map(({ client }) => client))].flatMap((client) => {
    const all = logs.flatMap((log) => (log.client === client ? log.requests : []));
    const levels = [...new Set(all.map(({ effort }) => effort))];
    return (levels.some(Boolean) ? levels : []).map((level): EffortCost => {
      const requests = all.filter(({ effort }) => effort === level);
      const [effort, lower] = [effortName(level), LOWER_EFFORTS.get(level ?? "")];
      const howTo = lower && EFFORT_SETTINGS[client]?.(lower);
      return {
        client,
        effort,
        requests: sum(requests, (each) => each.requests),
        outputTokens: sum(requests, ({ usage }) => usage?.outputTokens ?? 0),
        usd: sum(requests, ({ usd }) => usd),
        lower: howTo
          ? {
              effort: lower,
              paste: howTo.paste,
              test: liveTest(client, { effort: [effort, lower] }, busiestModel({ requests })),
            }
          : null,
      };
    });
  });
  return costs.sort((a, b) => b.usd - a.usd);
}
