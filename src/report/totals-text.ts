import type { Totals } from "../analysis/types.ts";
import { formatCount, formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { assumedSentences, markedModel, skippedSentence } from "./analysis-words.ts";
import { renderTable, wrapText } from "./table.ts";

type Group = Totals["groups"][number];

const COUNTS: readonly (readonly [header: string, count: (group: Group) => number])[] = [
  ["requests", ({ requests }) => requests],
  ["all input", ({ recorded }) => recorded.inputTokens],
  ["cache reads", ({ recorded }) => recorded.cacheReadTokens],
  ["cache writes", ({ recorded }) => recorded.cacheWriteTokens],
  ["output", ({ recorded }) => recorded.outputTokens],
];

/** What `analyze --by` prints. */
export function renderTotals(totals: Totals, width: number): string {
  const { by, groups, pricedAs, notes, skipped } = totals;
  const row = (label: string, members: readonly Group[]): string[] => {
    const dollars = sum(members, ({ recordedUsd }) => recordedUsd);
    const isUnpriced = dollars === 0 && members.some(({ unpricedRequests }) => unpricedRequests > 0);
    return [
      label,
      ...COUNTS.map(([, count]) => formatCount(sum(members, count))),
      isUnpriced ? "n/a" : formatUsd(dollars),
    ];
  };
  const table = renderTable(
    [
      { header: by === "week" ? "week from" : by, align: "left" },
      ...COUNTS.map(([header]) => ({ header })),
      { header: "cost" },
    ],
    [...groups.map((group) => row(markedModel(group.key, totals), [group])), row("total", groups)],
    width,
  );
  const footnotes = [
    ...assumedSentences(totals),
    ...notes,
    ...(skipped.length > 0 ? [`${skippedSentence(skipped)} --json names them.`] : []),
    "For what to change, leave out --by.",
  ];
  return [
    wrapText(
      `Recorded tokens, ${pricedAs ? `priced as ${pricedAs}` : "at each model's API prices"}; a subscription bills differently`,
      width,
    ),
    table,
    ...footnotes.map((note) => wrapText(note, width, "  ")),
  ].join("\n");
}
