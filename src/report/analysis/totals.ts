import type { Totals } from "../../analysis/findings.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { group, table, text } from "../document/document.ts";
import { printAll } from "../document/terminal.ts";
import { assumedSentences, markedModel, skippedSentence } from "./words.ts";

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
  const rows = [
    ...groups.map((each) => ({ label: markedModel(each.key, totals), members: [each] })),
    { label: "total", members: groups },
  ];
  const costOf = ({ members }: (typeof rows)[number]): string => {
    const usd = sum(members, ({ recordedUsd }) => recordedUsd);
    return usd === 0 && members.some(({ unpricedRequests }) => unpricedRequests > 0)
      ? "no price"
      : formatUsd(usd);
  };
  const figures = table(
    `Recorded tokens, ${pricedAs ? `priced as ${pricedAs}` : "at each model's API prices"}; a subscription bills differently`,
    rows,
    [
      { header: by === "week" ? "week from" : by, cell: ({ label }) => label },
      ...COUNTS.map(([header, count]) => ({
        header,
        cell: ({ members }: (typeof rows)[number]) => formatCount(sum(members, count)),
      })),
      { header: "cost", cell: costOf },
    ],
  );
  const footnotes = [
    ...assumedSentences(totals),
    ...notes,
    ...(skipped.length > 0 ? [`${skippedSentence(skipped)} --json names them.`] : []),
    "For what to change, leave out --by.",
  ];
  return printAll(
    {
      sections: [
        group(
          {},
          figures,
          footnotes.map((note) => text(note)),
        ),
      ],
    },
    width,
  );
}
