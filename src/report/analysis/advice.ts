import { isInHome } from "../../analysis/advice/paste.ts";
import { METHOD_ERROR_PCT } from "../../analysis/advice/saving.ts";
import type { Analysis, Paste, Saving } from "../../analysis/findings.ts";
import { formatCount, formatPercent, formatUsd } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { plural } from "../../core/text.ts";
import {
  type Block,
  type Blocks,
  type Cell,
  DETAIL,
  group,
  list,
  paste,
  type RowColumn,
  table,
  text,
} from "../document/document.ts";
import { breakEvenSentence, clientName, RANK } from "./words.ts";

const NAMED_PROJECTS = 3;

type Tip = Analysis["advice"][number];

export const REREADS =
  "An edit needs a re-read if the change would have taken away a line that it quotes. That cost is included; other extra work is not.";

export function noAdvice({ fixedPrefixes, settings, whatIf }: Analysis): string {
  if ([...settings, ...whatIf].some((each) => each.usdSaved > 0 && each.unseenEdits > each.editsWhereChanged))
    return "There is no advice: the agent edits through the shell, so the logs cannot show what code a change would hide from it.";
  return fixedPrefixes.length > 0
    ? "Nothing is worth changing: no setting would have saved 1% without hiding code that the agent went on to edit."
    : "There is no advice: that needs logs with their messages, each request's token counts and a known price.";
}

const rangeText = ([low, high]: readonly [number, number]): string =>
  `${formatUsd(low)} to ${formatUsd(high)}`;

function savingText({ usdSaved, savedPct, client, strategy }: Tip, range = ""): string {
  const bill = strategy === null ? `your ${clientName(client)} bill` : "the bill";
  return `${formatUsd(usdSaved)} (${formatPercent(savedPct)} of ${bill}${range})`;
}

const likely = ({ rangeUsd }: Tip): string =>
  formatUsd(rangeUsd[0]) === formatUsd(rangeUsd[1]) ? "" : `; likely ${rangeText(rangeUsd)}`;

/** Later ones are alternatives, of which the screen has only a project's own file. */
export const pasteBlocks = (ways: readonly Paste[]): Block[] =>
  ways.map(({ file, text }, at) => {
    if (file && !isInHome(file)) return paste(`Or into ${file}`, text);
    const verb = file ? "Merge into" : text.startsWith("/") ? "Type in the session" : "Run";
    const label = [at > 0 ? `Or ${verb.toLowerCase()}` : verb, file].filter(Boolean).join(" ");
    return paste(label, text, { rank: at > 0 ? DETAIL : undefined });
  });

export const testBlock = (test: string | null): Blocks =>
  test &&
  group(
    { title: "Try it first", layout: "folded", rank: DETAIL },
    paste("In your repo, with your own API key (this costs money, up to --max-usd)", test),
  );

function sourceSentence(tip: Tip): string {
  const gains = tip.byProject.filter(({ usdSaved }) => usdSaved > 0);
  const share = (usd: number): number => Math.round((100 * usd) / sum(gains, ({ usdSaved }) => usdSaved));
  const [first] = gains;
  if (first && gains.length === 1) return `All of it comes from the project ${first.project}.`;
  if (first && share(first.usdSaved) > 50)
    return `Most of it (${Math.min(99, share(first.usdSaved))}%) comes from the project ${first.project}.`;
  const named = gains
    .slice(0, NAMED_PROJECTS)
    .map(({ project, usdSaved }) => `${project} (${share(usdSaved)}%)`);
  const rest = gains.length - named.length;
  return `It comes from ${named.join(", ")}${rest > 0 ? ` and ${plural(rest, "more project")}` : ""}.`;
}

/** For each file that several tips change. */
function combinedBlocks({ advice, combined }: Analysis): Blocks {
  const shared = combined.filter(
    ({ file }) => advice.filter((tip) => tip.paste.some((each) => each.file === file)).length > 1,
  );
  return [
    combined.length > 0 &&
      text("A file may already hold other settings: keep them, and add these.", {
        tone: "muted",
        rank: DETAIL,
      }),
    shared.map(({ file, text }) =>
      paste(`All the tips at once, to merge into ${file}`, text, {
        rank: isInHome(file) ? RANK.third : DETAIL,
      }),
    ),
  ];
}

/** For the page's first screen. Each leads to its tip. */
export const tipTitles = (analysis: Analysis): Block =>
  group(
    { title: "What to change", id: "tips" },
    analysis.advice.length === 0 && text(noAdvice(analysis)),
    list(
      analysis.advice.map((tip, at) => ({
        text: tip.title,
        link: `tip-${at + 1}`,
        remark: `Could save ${savingText(tip, likely(tip))}`,
      })),
      { isNumbered: true },
    ),
  );

const tipOf = (tip: Tip, at: number): Block =>
  group(
    {
      title: `${at + 1}. ${tip.title}`,
      id: `tip-${at + 1}`,
      countsAs: "tip",
      rank: at > 0 ? RANK.first + at / 2 : undefined,
    },
    text(
      `${tip.rangeUsd[0] < 0 ? `May save ${savingText(tip, likely(tip))}, or may cost more` : `Saves ${savingText(tip, likely(tip))}`}. ${sourceSentence(tip)} ${breakEvenSentence(tip.breakEvenRequestsPct)}`,
    ),
    text(tip.change),
    text(`Risk: ${tip.risk}`),
    pasteBlocks(tip.paste),
    testBlock(tip.test),
  );

export function adviceBlocks(analysis: Analysis): Blocks {
  const { advice } = analysis;
  if (!advice[0]) return text(noAdvice(analysis), { only: "terminal" });
  const warnings = new Set(advice.flatMap(({ checkWarning }) => checkWarning ?? []));
  return [
    advice.map(tipOf),
    combinedBlocks(analysis),
    paste("To see later whether it took hold, run", advice[0].check),
    [...warnings].map((warning) => text(warning, { tone: "muted", rank: RANK.second })),
    text(
      "Savings are a best case: the agent may work more, or worse. " +
        `Ranges allow for the method's usual error against real trials (${METHOD_ERROR_PCT}% of the cost; at worst 19%).` +
        (advice.length > 1 ? " Savings overlap, so do not add them up." : ""),
      { tone: "caveat" },
    ),
  ];
}

export const SAVING_COLUMNS: readonly RowColumn<Saving>[] = [
  { header: "Saves", cell: ({ usdSaved }) => formatUsd(usdSaved) },
  { header: "Likely", cell: ({ rangeUsd }) => rangeText(rangeUsd) },
  {
    header: "Edits with\na re-read",
    cell: ({ blindEdits, edits, unseenEdits, editsWhereChanged }) =>
      unseenEdits > editsWhereChanged
        ? "unknown"
        : edits > 0
          ? `${formatCount(blindEdits)} of ${formatCount(edits)}`
          : "no edits",
  },
];

export function settingBlocks({ settings }: Analysis): Blocks {
  const verdictOf = ({ isAdvised, objection }: (typeof settings)[number]): Cell =>
    isAdvised
      ? { text: "Yes", tone: "pass" }
      : {
          text: `No: ${objection ? `it ${objection}` : "another value saves more, or nearly as much and is gentler"}`,
          tone: "fail",
        };
  return (
    settings.length > 0 && [
      table("Simulated on all of each program's sessions; a negative saving costs more", settings, [
        { header: "Setting", cell: ({ client, title }) => `${clientName(client)}: ${title}` },
        ...SAVING_COLUMNS,
        settings.some(({ addedCompactions }) => addedCompactions > 0) && {
          header: "More\ncompactions",
          cell: ({ addedCompactions }) => formatCount(addedCompactions),
        },
        { header: "Advised", align: "left", cell: verdictOf },
      ]),
      text(REREADS, { tone: "muted" }),
    ]
  );
}
