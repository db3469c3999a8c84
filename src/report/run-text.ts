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
const SCREEN_LINES = 40;
/** However many arms fill the screen, this much of what went wrong is shown. */
const LEAST_TROUBLE_LINES = 6;

export interface RunView {
  readonly width: number;
  /** Every table and note, and not one screen. */
  readonly all?: boolean | undefined;
  /** Takes the place of the run's own advice. */
  readonly advice?: string;
}

function title({ run }: Results): string {
  const where =
    run.provider === "offline" ? "offline (no model is measured)" : `on ${run.provider}, ${run.model}`;
  return `${run.scenario} ${where}: ${run.trials > 1 ? "means of " : ""}${plural(run.trials, "trial")}`;
}

/** Each failed step once, with its most common reason. */
function failureLines(variant: Variant, { run }: Results): string[] {
  const line = (what: string, reasons: readonly string[]): string[] => {
    const tally = new Map<string, number>();
    for (const reason of reasons) tally.set(reason, (tally.get(reason) ?? 0) + 1);
    const [commonest] = [...tally].sort((a, b) => b[1] - a[1]);
    if (!commonest) return [];
    const often =
      run.trials > 1
        ? ` (${reasons.length} of ${run.trials} trials${tally.size > 1 ? "; most often" : ""})`
        : "";
    return [`${variant.name} failed ${what}${often}: ${oneLine(commonest[0], MAX_REASON_LENGTH)}`];
  };
  const reasonsOf = (id: string): string[] =>
    variant.steps
      .filter((step) => step.id === id && !step.passed)
      .map((step) => explainFailure(step, variant, run.measuresModel));
  return [
    ...run.stepIds.flatMap((id) => line(id, reasonsOf(id))),
    ...line(
      "the smoke test",
      variant.trials.flatMap(({ smokeReason }) => smokeReason ?? []),
    ),
  ];
}

/** Arms with the same verdict for the same reason share a line. */
function verdictLines({ savings }: Results): string[] {
  const texts = savings.map((saving) => `${saving.verdict}, ${verdictGrounds(saving)}`);
  return [...new Set(texts)].map((text) => {
    const names = savings.filter((_, at) => texts[at] === text).map(({ variant }) => variant);
    const who = names.length > 1 && names.length === savings.length ? "each" : names.join(" or ");
    return `Is ${who} as correct as ${savings[0]?.baseline}? Verdict: ${text}`;
  });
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

/** For each price: the answer and why. The flags get a line of their own and are never wrapped, so that they can be pasted. */
function adviceText(results: Results, width: number): string {
  const { recommendation, variants, conclusion } = results;
  if (variants.length === 0) return wrapText(conclusion, width);
  const answers = recommendation.flatMap((advice, at) => [
    wrapText(`${atPrices([advice.model], results)}, ${choiceOf(advice, results)}. ${advice.why}`, width),
    ...(advice.flags && advice.flags !== recommendation[at + 1]?.flags
      ? [`  ${printable(advice.flags)}`]
      : []),
  ]);
  const caveats = new Set(recommendation.flatMap((advice) => advice.caveats));
  return [...answers, wrapText([...caveats].join(" "), width)].filter(Boolean).join("\n");
}

const lineCount = (text: string): number => text.split("\n").length;

/** As many as fit, and how many do not. Warnings come first, and then each arm's failures in turn. */
function troubles(results: Results, room: number, prose: (lines: readonly string[]) => string): string {
  const failures = results.variants
    .flatMap((variant) => failureLines(variant, results).map((line, rank) => ({ line, rank })))
    .sort((a, b) => a.rank - b.rank);
  const lines = [...results.warnings, ...failures.map(({ line }) => line)];
  const shown = (count: number): string =>
    prose([
      ...lines.slice(0, count),
      ...(count < lines.length ? [`And ${lines.length - count} more: add --all.`] : []),
    ]);
  let count = Math.min(lines.length, room);
  while (count > 0 && lineCount(shown(count)) > room) count--;
  return shown(count);
}

/** A run as the terminal shows it. It ends with the advice. */
export function renderRun(
  results: Results,
  { width, all, advice = adviceText(results, width) }: RunView,
): string {
  const { run, prices, variants, notes } = results;
  const prose = (lines: readonly string[]): string =>
    lines.map((line) => wrapText(line, width, "    ")).join("\n");
  const headed = (heading: string, table: string): string => `${prose([heading])}\n${table}`;
  const joined = (blocks: readonly (string | false)[]): string => blocks.filter(Boolean).join("\n\n");
  if (variants.length === 0)
    return joined([prose([title(results)]), prose(all ? notes : results.warnings), advice]);

  const terms = termsOf(results, all).map(([term, phrase]) => `${term}: ${phrase}`);
  const top = [
    prose([title(results), ...variants.map((variant) => `${variant.name}: ${describeVariant(variant)}.`)]),
    headed(
      `${atPrices([prices[0]?.name ?? ""], results)}, projected from counted tokens:`,
      `${mainTable(results, width)}\n${wrapText(`${terms.join("; ")}.`, width)}`,
    ),
    run.ablation &&
      headed(`What each technique contributes, against ${variants[0]?.name}`, ablationTable(results, width)),
  ];
  const end = [prose(verdictLines(results)), advice].filter(Boolean).join("\n");
  if (!all) {
    const room = Math.max(
      SCREEN_LINES - lineCount(joined([...top, end])) - 1,
      variants.length > 2 ? LEAST_TROUBLE_LINES : 1,
    );
    return joined([...top, troubles(results, room, prose), end]);
  }
  return joined([
    ...top,
    ...prices
      .slice(1)
      .map(({ name }, at) => headed(`${atPrices([name], results)}:`, priceTable(results, at + 1, width))),
    hasLoops(variants) &&
      headed(
        "Requests and tool calls. A re-read fetches again what the strategy had dropped.",
        workTable(results, width),
      ),
    run.trials > 1 && headed(`Across trials, at ${prices[0]?.name}`, trialsTable(results, width)),
    prose(variants.flatMap((variant) => failureLines(variant, results))),
    prose([...countLines(results), ...notes, ...prices.map(describePrice)]),
    end,
  ]);
}
