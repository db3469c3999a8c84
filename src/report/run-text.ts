import { describePrice } from "../accounting/prices/resolve.ts";
import { explainFailure } from "../accounting/results/failures.ts";
import { atPrices, choiceOf } from "../accounting/results/recommendation.ts";
import type { Results, Variant } from "../accounting/results/types.ts";
import { hasLoops } from "../accounting/results/variant.ts";
import { formatCount, formatMean } from "../core/format.ts";
import { oneLine, plural, printable } from "../core/text.ts";
import { ablationTable, mainTable, priceTable, trialsTable, workTable } from "./run-tables.ts";
import { verdictGrounds } from "./shared-text.ts";
import { wrapText } from "./table.ts";
import { describeVariant, termsOf } from "./terms.ts";

const MAX_REASON_LENGTH = 280;

function title({ run }: Results): string {
  const where =
    run.provider === "offline" ? "offline (no model is measured)" : `on ${run.provider}, ${run.model}`;
  return `${run.scenario} ${where}: ${run.trials > 1 ? "means of " : ""}${plural(run.trials, "trial")}`;
}

/** Each failed step once, with its most common reason. */
function failureLines({ name, agent, steps, trials }: Variant, { run }: Results): string[] {
  const line = (what: string, reasons: readonly string[]): string[] => {
    const tally = new Map<string, number>();
    for (const reason of reasons) tally.set(reason, (tally.get(reason) ?? 0) + 1);
    const [commonest] = [...tally].sort((a, b) => b[1] - a[1]);
    if (!commonest) return [];
    const often =
      run.trials > 1
        ? ` (${reasons.length} of ${run.trials} trials${tally.size > 1 ? "; most often" : ""})`
        : "";
    return [`  ${what}${often}: ${oneLine(commonest[0], MAX_REASON_LENGTH)}`];
  };
  const lines = [
    ...run.stepIds.flatMap((id) =>
      line(
        id,
        steps
          .filter((step) => step.id === id && !step.passed)
          .map((step) => explainFailure(step, { agent }, run.measuresModel)),
      ),
    ),
    ...line(
      "smoke test",
      trials.flatMap(({ smokeReason }) => smokeReason ?? []),
    ),
  ];
  return lines.length > 0 ? [`Failed in ${name}:`, ...lines] : [];
}

function verdictLines({ run, savings }: Results): string[] {
  if (savings.length === 0 || (run.trials === 1 && !run.measuresModel)) return [];
  return [
    `Verdicts on "no worse than ${savings[0]?.baseline}", for this scenario and model only:`,
    ...savings.map((saving) => `  ${saving.variant}: ${saving.verdict}, ${verdictGrounds(saving)}`),
  ];
}

function countLines({ variants }: Results): string[] {
  const listed = (label: string, figure: (variant: Variant) => string | false): string[] => {
    const items = variants.flatMap((variant) =>
      figure(variant) ? [`${variant.name} ${figure(variant)}`] : [],
    );
    return items.length > 0 ? [`${label}: ${items.join("; ")}.`] : [];
  };
  return [
    ...listed(
      "Helper calls, included above",
      (v) => v.helperCalls > 0 && `${formatMean(v.helperCalls)} (${formatCount(v.helperTokens)} tokens)`,
    ),
    ...listed(
      "Input by the provider's own count",
      (v) => v.providerInputTokens !== null && formatCount(v.providerInputTokens),
    ),
  ];
}

/** For each price: what to use and why. The flags get a line of their own and are never wrapped, so that they can be pasted. */
function adviceText(results: Results, width: number): string {
  const blocks = results.recommendation.flatMap((advice) =>
    advice.flags
      ? [
          wrapText(
            `${atPrices([advice.model], results)}, ${choiceOf(advice, results)}. ${advice.reason}`,
            width,
          ),
          `  ${printable(advice.flags)}`,
        ]
      : [],
  );
  return blocks.join("\n") || wrapText(results.conclusion, width);
}

/** A run as the terminal shows it. It ends with the advice. */
export function renderRun(results: Results, width: number, advice = adviceText(results, width)): string {
  const { run, prices, variants, notes } = results;
  const prose = (lines: readonly string[]): string =>
    lines.map((line) => wrapText(line, width, "    ")).join("\n");
  const headed = (heading: string, table: string): string => `${prose([heading])}\n${table}`;
  const figures = (): (string | false)[] => [
    prose([
      ...variants.map((variant) => `${variant.name}: ${describeVariant(variant)}.`),
      `Terms: ${termsOf(results)
        .map(([term, phrase]) => `${term} = ${phrase}`)
        .join("; ")}.`,
    ]),
    ...prices.map((card, index) =>
      headed(
        `Projected at ${describePrice(card)}`,
        index === 0 ? mainTable(results, width) : priceTable(results, index, width),
      ),
    ),
    hasLoops(variants) &&
      headed(
        "Requests and tool calls. A re-read fetches again what the strategy had dropped.",
        workTable(results, width),
      ),
    run.ablation &&
      headed(`What each technique contributes, against ${variants[0]?.name}`, ablationTable(results, width)),
    run.trials > 1 && headed(`Across trials, at ${prices[0]?.name}`, trialsTable(results, width)),
    prose(variants.flatMap((variant) => failureLines(variant, results))),
    prose(verdictLines(results)),
  ];
  return [
    prose([title(results)]),
    ...(variants.length > 0 ? figures() : []),
    prose([...countLines(results), ...notes]),
    advice,
  ]
    .filter(Boolean)
    .join("\n\n");
}
