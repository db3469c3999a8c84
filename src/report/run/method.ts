import { describePrice } from "../../accounting/prices/resolve.ts";
import { OFFLINE_NOTE } from "../../accounting/results/notes.ts";
import type { Results } from "../../accounting/results/types.ts";
import { formatCount, formatDuration, formatPercent } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import { type Blocks, group, list, paste, text } from "../document/document.ts";

function settingsOf({ run, variants }: Results): string[] {
  const { settings } = run;
  const facts: [term: string, value: string | false][] = [
    ["Model", run.measuresModel ? `${run.model}, on ${run.provider}` : "none"],
    ["Helper model", run.helperModel !== run.model && run.helperModel],
    ["Scenario", `${run.scenario}, ${plural(run.stepIds.length, "step")}`],
    ...variants.map(({ name, recipe }): [string, string | false] => [name, name !== recipe && recipe]),
    ["Trials", `${formatCount(run.trials)} complete, with ${plural(run.callsMade, "call")} in all`],
    [
      "Sampling",
      `temperature ${settings.temperature}; seed ${settings.seed} in trial 1, one more in each next`,
    ],
    ["Longest reply", plural(settings.maxOutputTokens, "token")],
    ["Context window", run.contextWindow !== null && plural(run.contextWindow, "token")],
    ["Tokenizer", run.encoding],
    ["Summary threshold", plural(settings.summaryThreshold, "token")],
    [
      "Time between steps",
      settings.pausesSeconds
        ? `drawn from your logs: ${settings.pausesSeconds.map(formatDuration).join(", ")}`
        : `${formatDuration(settings.thinkTimeSeconds)}, declared, for cache expiry`,
    ],
    [
      "Cache minimum",
      settings.cacheMinPrefix === undefined
        ? "each provider's own"
        : plural(settings.cacheMinPrefix, "token"),
    ],
    [
      "Verdict",
      `"as correct" allows failing ${formatPercent(100 * settings.margin)} more of the steps, and is wrong at most ${formatPercent(100 * settings.alpha)} of the time`,
    ],
    ["Run", `${run.id}, started ${run.startedAt}`],
  ];
  return facts.flatMap(([term, value]) => (value ? `${term}: ${value}` : []));
}

export function methodBlocks(results: Results, content: boolean): Blocks {
  const { run, prices, notes, warnings } = results;
  // The answer's caveat has said that no model ran.
  const asides = notes.filter((note) => !warnings.includes(note) && note !== OFFLINE_NOTE);
  const rates = prices.map(
    (card) =>
      describePrice(card) + (card.cache ? `. Cache rules: ${card.cache.date}, ${card.cache.source}` : ""),
  );
  return [
    text(
      "A trial puts every strategy through the same steps, each on a fresh copy of the repo, with one model and one " +
        "seed. The first strategy is the baseline, which the others are measured against.",
    ),
    list(asides),
    group({ title: "Prices" }, list(rates)),
    group({ title: "Settings", only: "page" }, list(settingsOf(results))),
    paste("Repeat this run", run.command),
    !content && text("Addresses and paths are left out of this page, so the command may need yours."),
  ];
}
