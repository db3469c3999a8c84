import { DEFAULT_WHAT_IFS } from "../analysis/defaults.ts";
import type { Analysis } from "../analysis/types.ts";
import { formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import { addOnSentences, BILLED_STUDIES } from "./add-on-text.ts";
import { adviceLines, pasteLines } from "./advice-text.ts";
import { billTable, eventTable, sessionTable, settingTable, whatIfTable } from "./analysis-tables.ts";
import {
  adviceCaveat,
  CACHE_BREAKS,
  causeName,
  clientName,
  contentName,
  largest,
  modelShares,
  noAdvice,
  prefixSentence,
  type Share,
  sharesOf,
  skippedSentence,
  subagentSentence,
  totalSentences,
  usdOf,
} from "./analysis-words.ts";
import { changeSentences, NO_CONTROLLED_TRIAL } from "./change-text.ts";
import { passedOverLines } from "./shared-text.ts";
import { wrapText } from "./table.ts";

const SCREEN_LINES = 40;
const SHOWN = { content: 5, models: 3, causes: 3, events: 3, files: 3, clients: 2 } as const;

/** The higher its rank, the sooner a piece waits for `--all`. */
const RANK = { always: 0, first: 1, second: 2, third: 3, spare: 4, all: 5 } as const;

interface Piece {
  readonly lines: readonly string[];
  readonly rank: number;
}

interface View {
  readonly analysis: Analysis;
  readonly width: number;
  readonly all: boolean;
}

const prose = (rank: number, { width }: View, ...texts: string[]): Piece => ({
  rank,
  lines: texts.map((text) => wrapText(text, width, text.startsWith(" ") ? "    " : "  ")),
});
const indented = (text: string): string => `  ${text}`;

/** What `--changed-on`, `--versus` and `--add-on` asked. */
function answers(view: View): Piece[][] {
  const { change = [], addOns = [] } = view.analysis;
  const changes = change
    .toSorted((a, b) => b.before.usd + b.after.usd - a.before.usd - a.after.usd)
    .flatMap((each, at) => {
      const rank = at < SHOWN.clients ? RANK.always : RANK.second;
      const [sides = "", ...rest] = changeSentences(each);
      return [
        prose(rank, view, `Did the change work in ${clientName(each.client)}?`, indented(sides)),
        ...rest.map((text) =>
          prose(each.observed.includes(text) ? Math.max(rank, RANK.first) : rank, view, indented(text)),
        ),
      ];
    });
  const weighed = addOns.map((each) => prose(RANK.always, view, addOnSentences(each).join(" ")));
  const ended = (pieces: Piece[], caveat: string): Piece[] =>
    pieces.length > 0 ? [...pieces, prose(RANK.always, view, caveat)] : [];
  return [ended(changes, NO_CONTROLLED_TRIAL), ended(weighed, BILLED_STUDIES)];
}

function advice(view: View, isAside: boolean): Piece[] {
  const { analysis, width, all } = view;
  const rank = isAside ? RANK.all : RANK.always;
  if (analysis.advice.length === 0) return [prose(rank, view, noAdvice(analysis))];
  const [first = [], ...others] = analysis.advice.map((each, at) => adviceLines(each, at + 1, width, all));
  const warnings = new Set(analysis.advice.flatMap(({ checkWarning }) => checkWarning ?? []));
  return [
    { rank, lines: ["What to change", ...first] },
    ...others.map((lines, at) => ({ lines, rank: Math.max(rank, Math.min(RANK.spare, RANK.second + at)) })),
    prose(rank, view, adviceCaveat(analysis), ...warnings),
  ];
}

function spending(view: View): Piece[] {
  const { analysis, all } = view;
  const { spending, cacheBreaks, fixedPrefixes } = analysis;
  if (spending.length === 0) return [];
  const listed = (shares: readonly Share[], count: number, text: (share: Share) => string): string =>
    (all ? shares : largest(shares, count)).map(text).join(", ");
  const inPercent = (shares: readonly Share[], count: number): string =>
    listed(
      shares,
      count,
      ({ label, usd }) =>
        `${label} ${all ? `${formatUsd(usd)}, or ` : ""}${Math.round((100 * usd) / usdOf(shares))}%`,
    );
  const causes = sharesOf(cacheBreaks, ({ cause }) => causeName(cause));
  const models = modelShares(analysis);
  return [
    prose(
      RANK.first,
      view,
      `Where the money went: ${inPercent(sharesOf(spending, contentName), SHOWN.content)}.`,
    ),
    prose(RANK.first, view, ...(models.length > 1 ? [`By model: ${inPercent(models, SHOWN.models)}.`] : [])),
    prose(
      RANK.second,
      view,
      ...(causes.length > 0
        ? [
            `${CACHE_BREAKS} added ${formatUsd(usdOf(causes))}: ${listed(causes, SHOWN.causes, ({ label, usd }) => `${label} ${formatUsd(usd)}`)}.`,
          ]
        : []),
    ),
    ...analysis.subagents.map((each) => ({
      rank: RANK.third,
      lines: [
        wrapText(subagentSentence(each), view.width, "  "),
        ...pasteLines(each.cheaper?.paste ?? [], all),
      ],
    })),
    ...fixedPrefixes.map((prefix) => prose(RANK.spare, view, prefixSentence(prefix, all))),
  ];
}

function footnotes(view: View): Piece[] {
  const { analysis, all } = view;
  const { notes, skipped, prices, pricedAs } = analysis;
  const passedOver = passedOverLines(analysis, all);
  const files = (title: string, lines: readonly string[]): Piece[] =>
    lines.length === 0
      ? []
      : [
          prose(RANK.first, view, title),
          prose(RANK.third, view, ...(all ? lines : lines.slice(0, SHOWN.files)).map(indented)),
        ];
  return [
    ...notes.map((note, at) => prose(at === 0 ? RANK.always : RANK.third, view, note)),
    ...files(
      skippedSentence(skipped),
      skipped.map(({ source, reason }) => `${source}: ${reason}`),
    ),
    ...files(`Parts of ${plural(passedOver.length, "log")} were not read; --all names them.`, passedOver),
    prose(pricedAs === null ? RANK.all : RANK.spare, view, ...prices),
  ];
}

const joined = (sections: readonly (readonly Piece[])[], shown: ReadonlySet<Piece>): string =>
  sections
    .map((pieces) => pieces.flatMap((piece) => (shown.has(piece) ? piece.lines : [])).join("\n"))
    .filter(Boolean)
    .join("\n\n");

/** Gives up the least important pieces, from the last, until the rest fits one screen. */
function oneScreen(
  sections: readonly (readonly Piece[])[],
  ending: (shown: ReadonlySet<Piece>) => string,
): string {
  const pieces = sections.flat().filter(({ rank }) => rank < RANK.all);
  const shown = new Set(pieces);
  const text = (): string => `${joined(sections, shown)}\n\n${ending(shown)}`;
  for (const piece of pieces.toReversed().sort((a, b) => b.rank - a.rank)) {
    if (piece.rank === RANK.always || text().split("\n").length < SCREEN_LINES) break;
    shown.delete(piece);
  }
  return text();
}

/** The total, what to change and where the money went, on one screen; with `all`, every table in full. */
export function renderAnalysis(analysis: Analysis, width: number, all = false): string {
  const view = { analysis, width, all };
  const { sessions, whatIf, otherPrices, dearestOutputs } = analysis;
  const notes = footnotes(view);
  if (sessions.length === 0)
    return ["No request falls in that period.", ...notes.flatMap(({ lines }) => lines)].join("\n");

  const asked = answers(view);
  const asksWhatIfs =
    otherPrices.length > 0 || whatIf.map(({ strategy }) => strategy).join() !== DEFAULT_WHAT_IFS.join();
  const advised = advice(view, asked.flat().length > 0);
  const showsText = dearestOutputs.some(({ text }) => text);
  const unaskedRank = analysis.fixedPrefixes.length === 0 ? RANK.third : RANK.all;
  // The most important note limits the total.
  const besideTotal = Math.min(1, analysis.notes.length);
  const sections: Piece[][] = [
    [prose(RANK.always, view, ...totalSentences(analysis)), ...notes.slice(0, besideTotal)],
    ...asked,
    advised,
    spending(view),
    [{ rank: RANK.all, lines: all ? billTable(analysis, width) : [] }],
    [
      {
        rank: showsText ? RANK.always : RANK.all,
        lines: eventTable(analysis, width, all ? undefined : SHOWN.events),
      },
    ],
    [{ rank: asksWhatIfs ? RANK.always : unaskedRank, lines: whatIfTable(analysis, width) }],
    ...(all
      ? [settingTable, sessionTable].map((table) => [{ rank: RANK.all, lines: table(analysis, width) }])
      : []),
    notes.slice(besideTotal),
  ];
  if (all) return joined(sections, new Set(sections.flat()));
  return oneScreen(sections, (shown) => {
    const hidden = (pieces: readonly Piece[], count: number): number =>
      sum(pieces.slice(0, count), (piece) => Number(!shown.has(piece)));
    const [tips, caveats] = [hidden(advised, analysis.advice.length), hidden(notes, analysis.notes.length)];
    const more = [
      hidden(asked.flat(), Number.POSITIVE_INFINITY) > 0 && "more of the comparison",
      tips > 0 && plural(tips, "more tip"),
      caveats > 0 && plural(caveats, "more note"),
      "every table",
    ];
    return wrapText(
      `--all shows ${new Intl.ListFormat("en").format(more.filter((each) => each !== false))}. --html FILE writes a page with charts.`,
      width,
    );
  });
}
