import type { Screened, Sweep } from "../../accounting/results/sweep.ts";
import type { Results } from "../../accounting/results/types.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import { type Blocks, DETAIL, type Document, group, table, text } from "../document/document.ts";
import { printAll, printScreen } from "../document/terminal.ts";
import { armsOf } from "../html/arms.ts";
import { answerBlocks } from "./answer.ts";
import { costBlocks, tokenBlocks, tradeOffBlocks } from "./charts.ts";
import { failureBlocks, rereadBlocks } from "./failures.ts";
import { methodBlocks } from "./method.ts";

export interface RunExtras {
  readonly sweep?: Omit<Sweep, "results"> | undefined;
  /** False where the results hold no reasons for failures, addresses or paths. */
  readonly content?: boolean;
  /** The grid of steps, which only the page has. */
  readonly viewer?: Blocks;
}

function screenBlocks(screened: readonly Screened[], { run, prices }: Results): Blocks {
  const rows = screened.toSorted((a, b) => Number(b.kept) - Number(a.kept));
  return table(`One offline trial of each, with its cost with cache at ${prices[0]?.name} prices`, rows, [
    { header: "Strategy", cell: ({ name }) => name },
    {
      header: "Outcome",
      align: "left",
      cell: ({ kept, reason }) => `${kept ? "kept" : "dropped"}: ${reason}`,
    },
    { header: "Steps", cell: ({ stepsPassed }) => `${stepsPassed}/${run.stepIds.length}` },
    { header: "Tokens", cell: ({ totalTokens }) => formatCount(totalTokens) },
    { header: "Cost", cell: ({ costsUsd }) => formatUsd(costsUsd[0] ?? 0) },
  ]);
}

/** All that is said of a run or a sweep, on a screen or a page. */
export function runDocument(results: Results, { sweep, content = true, viewer }: RunExtras = {}): Document {
  const { run } = results;
  const arms = armsOf(results);
  const title = `Context strategies on ${run.scenario}`;
  const models =
    [...new Set(results.variants.map(({ model }) => model ?? run.model))].join(" and ") || run.model;
  const spent = run.spentUsd === null ? "" : `, ${formatUsd(run.spentUsd)} spent`;
  const where = run.measuresModel ? `on ${run.provider}, ${models}` : "offline (no model is measured)";
  const subtitle = `${where}: ${run.trials > 1 ? "means of " : ""}${plural(run.trials, "trial")}${spent}`;
  const figures = [
    group({ id: "tokens", title: "Requests and input tokens", rank: DETAIL }, tokenBlocks(arms, results)),
    group({ id: "costs", title: "Cost for each provider", rank: DETAIL }, costBlocks(arms, results)),
    group({ id: "trade-offs", title: "Cost against pass rate", rank: DETAIL }, tradeOffBlocks(arms, results)),
    group(
      { id: "grid", title: viewer ? "What passed and what failed" : undefined },
      viewer,
      content && failureBlocks(results),
    ),
    group({ id: "rereads", title: "Files read again", rank: DETAIL }, rereadBlocks(results)),
  ];
  return {
    title,
    subtitle: `Run ${subtitle}, ${run.startedAt.slice(0, 10)}`,
    sections: [
      // The loader of repos knows a saved screen by this line, and leaves it out.
      group({ only: "terminal" }, text(`${run.scenario} ${subtitle}`)),
      group(
        { id: "answer" },
        answerBlocks(arms, results),
        sweep &&
          text(
            `Of ${sweep.screened.length} strategies screened offline, only those kept are shown here. ${sweep.calls.summary}`,
          ),
      ),
      ...(arms.length > 0 ? figures : []),
      group(
        { id: "screen", title: "The offline screen", rank: DETAIL },
        sweep && screenBlocks(sweep.screened, results),
      ),
      group({ id: "method", title: "Method", rank: DETAIL }, methodBlocks(results, content)),
    ],
  };
}

/** The answer and its figures on one screen; with `all`, every table and note. */
export function renderRun(
  results: Results,
  {
    width,
    all,
    sweep,
  }: Pick<RunExtras, "sweep"> & { readonly width: number; readonly all?: boolean | undefined },
): string {
  const document = runDocument(results, { sweep });
  if (all) return printAll(document, width);
  return printScreen(document, width, (leftOut) => {
    const more = [...[...leftOut].map(([noun, count]) => plural(count, `more ${noun}`)), "every table"];
    return `--all shows ${new Intl.ListFormat("en").format(more)}.`;
  });
}
