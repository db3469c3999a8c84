import { explainFailure } from "../../accounting/results/failures.ts";
import type { Results, Variant } from "../../accounting/results/types.ts";
import { formatUsd } from "../../core/format.ts";
import { oneLine, plural } from "../../core/text.ts";
import { type Blocks, DETAIL, table, text } from "../document/document.ts";
import { RANK } from "./words.ts";

const MAX_REASON_LENGTH = 280;
/** More than a screen has room for. */
const MAX_FAILURES_ON_SCREEN = 20;
const MAX_LISTED_REREADS = 300;

interface Failure {
  readonly strategy: string;
  readonly what: string;
  readonly times: number;
  readonly reason: string;
}

/** Each failed step once, with its most common reason. */
function failuresOf(variant: Variant, { run }: Results): Failure[] {
  const failure = (what: string, reasons: readonly string[]): Failure[] => {
    const tally = new Map<string, number>();
    for (const reason of reasons) tally.set(reason, (tally.get(reason) ?? 0) + 1);
    const [commonest] = [...tally].sort((a, b) => b[1] - a[1]);
    if (!commonest) return [];
    const often = tally.size > 1 ? `in ${commonest[1]} of those, ` : "";
    const reason = often + oneLine(commonest[0], MAX_REASON_LENGTH);
    return [{ strategy: variant.name, what, times: reasons.length, reason }];
  };
  const reasonsOf = (id: string): string[] =>
    variant.steps
      .filter((step) => step.id === id && !step.passed)
      .map((step) => explainFailure(step, variant, run.measuresModel));
  const smokeReasons = variant.trials.flatMap(({ smokeReason }) => smokeReason ?? []);
  return [
    ...run.stepIds.flatMap((id) => failure(id, reasonsOf(id))),
    ...failure("the smoke test", smokeReasons),
  ];
}

/** A screen takes each arm's failures in turn, as far as it has room. */
export function failureBlocks(results: Results): Blocks {
  const { trials } = results.run;
  const byArm = results.variants.map((variant) => failuresOf(variant, results));
  const inTurn = byArm
    .flatMap((failures) => failures.map((failure, place) => ({ ...failure, place })))
    .sort((a, b) => a.place - b.place);
  const often = (times: number): string => `${times} of ${plural(trials, "trial")}`;
  return [
    inTurn.map(({ strategy, what, times, reason }, at) =>
      text(`${strategy} failed ${what}${trials > 1 ? ` in ${often(times)}` : ""}: ${reason}`, {
        only: "screen",
        rank: at < 2 ? RANK.firstFailures : at < MAX_FAILURES_ON_SCREEN ? RANK.failure : DETAIL,
        countsAs: "failure",
      }),
    ),
    table(
      "Why steps failed",
      byArm.flat(),
      [
        { header: "Strategy", cell: ({ strategy }) => strategy },
        { header: "Step", align: "left", cell: ({ what }) => what },
        trials > 1 && { header: "Failed in", cell: ({ times }) => often(times) },
        { header: "Reason", align: "left", cell: ({ reason }) => reason },
      ],
      { rank: DETAIL },
    ),
  ];
}

export function rereadBlocks({ variants, prices, run }: Results): Blocks {
  const all = variants.flatMap(({ name, steps }) =>
    steps.flatMap(({ id, trial, rereadFiles }) => rereadFiles.map((each) => ({ ...each, name, id, trial }))),
  );
  const own = all.filter(({ alsoInBaseline }) => !alsoInBaseline);
  const shared = all.length - own.length;
  const cut = own.length > MAX_LISTED_REREADS ? `: ${MAX_LISTED_REREADS} of ${own.length}` : "";
  return [
    own.length > 0 &&
      text(
        "The strategy had dropped these, and they were read again. The dollars are each read's share of the one " +
          "request that brought it back, and leave out the later requests that carry it.",
      ),
    table(`Re-reads, at ${prices[0]?.name} prices${cut}`, own.slice(0, MAX_LISTED_REREADS), [
      { header: "Strategy", cell: ({ name }) => name },
      { header: "Step", align: "left", cell: ({ id }) => id },
      run.trials > 1 && { header: "Trial", cell: ({ trial }) => String(trial) },
      { header: "File", align: "left", cell: ({ file }) => file },
      { header: "First read in", align: "left", cell: ({ firstReadIn }) => firstReadIn },
      { header: "Share of\nthat request", cell: ({ usd }) => formatUsd(usd) },
    ]),
    shared > 0 &&
      text(
        `Not put down to a strategy: ${plural(shared, "re-read")} of what ${variants[0]?.name} also read in the same step.`,
      ),
  ];
}
