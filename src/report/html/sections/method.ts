import { describePrice } from "../../../accounting/prices/resolve.ts";
import type { Results } from "../../../accounting/results/types.ts";
import { formatCount, formatDuration, formatPercent } from "../../../core/format.ts";
import { plural } from "../../../core/text.ts";
import { command, facts, list, paragraph, section, wrappable } from "../elements.ts";
import { type Html, html } from "../markup.ts";

export function methodSection({ run, prices, variants }: Results, content: boolean): Html {
  const { settings } = run;
  const recipes = variants.map(
    ({ name, recipe }) => html`${name !== recipe && `${name}: `}<code>${wrappable(recipe)}</code>`,
  );
  const rules = prices.map((card) => [
    describePrice(card),
    card.cache && `. Cache rules: ${card.cache.date}, ${card.cache.source}`,
  ]);
  return section("method", "Method", [
    paragraph(
      "A trial puts every strategy through the same steps, each on a fresh copy of the repo, with one model and one seed. " +
        "The first strategy is the baseline, and a negative saving means more expensive.",
    ),
    facts([
      ["Model", run.measuresModel ? `${run.model}, on ${run.provider}` : "None: the run was offline"],
      ["Helper model", run.helperModel !== run.model && run.helperModel],
      ["Scenario", `${run.scenario}, ${plural(run.stepIds.length, "step")}`],
      ["Strategies", list(recipes)],
      ["Trials", `${formatCount(run.trials)} complete, with ${plural(run.callsMade, "call")} in all`],
      [
        "Sampling",
        `Temperature ${settings.temperature}; seed ${settings.seed} in trial 1, one more in each next`,
      ],
      ["Longest reply", plural(settings.maxOutputTokens, "token")],
      ["Context window", run.contextWindow !== null && plural(run.contextWindow, "token")],
      ["Tokenizer", run.encoding],
      ["Summary threshold", plural(settings.summaryThreshold, "token")],
      [
        "Time between steps",
        settings.pausesSeconds
          ? `Drawn from your logs: ${settings.pausesSeconds.map(formatDuration).join(", ")}`
          : `${formatDuration(settings.thinkTimeSeconds)}, declared, for cache expiry`,
      ],
      [
        "Cache minimum",
        settings.cacheMinPrefix === undefined
          ? "Each provider's own"
          : plural(settings.cacheMinPrefix, "token"),
      ],
      [
        "Verdict",
        `"As correct" allows losing ${formatPercent(100 * settings.margin)} of the steps, and is wrong at most ${formatPercent(100 * settings.alpha)} of the time`,
      ],
      ["Prices", list(rules)],
      ["Run", `${run.id}, started ${run.startedAt}`],
    ]),
    html`<h3>Repeat this run</h3>`,
    command(run.command),
    paragraph(!content && "Addresses and paths are left out of this page, so the command may need yours."),
  ]);
}
