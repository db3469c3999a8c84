import type { Analysis, Paste, Saving, SubagentCost } from "../../analysis/findings.ts";
import { formatCount, formatPercent, formatUsd } from "../../core/format.ts";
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

type Tip = Analysis["advice"][number];

export const REREADS =
  "An edit needs a re-read if the change would have taken away a line that it quotes. That cost is included; other extra work is not.";

export function noAdvice({ fixedPrefixes }: Analysis): string {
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

/** Later ones are alternatives. */
const pastes = (ways: readonly Paste[]): Block[] =>
  ways.map(({ file, text }, at) => {
    const verb = file ? "Add to" : text.startsWith("/") ? "Type in the session" : "Run";
    const label = [at > 0 ? `Or ${verb.toLowerCase()}` : verb, file].filter(Boolean).join(" ");
    return paste(label, text, { rank: at > 0 ? DETAIL : undefined });
  });

/** For the page's first screen. Each leads to its tip. */
export const tipTitles = (analysis: Analysis): Block =>
  group(
    { title: "What to change", id: "tips" },
    analysis.advice.length === 0 && text(noAdvice(analysis)),
    list(
      analysis.advice.map((tip, at) => ({
        text: tip.title,
        link: `tip-${at + 1}`,
        remark: `Could save ${savingText(tip)}`,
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
    text(`Saves ${savingText(tip, likely(tip))}. ${breakEvenSentence(tip.breakEvenRequestsPct)}`),
    text(tip.change),
    text(`Risk: ${tip.risk}`),
    pastes(tip.paste),
    tip.test &&
      group(
        { title: "Try it first", layout: "folded", rank: DETAIL },
        paste("In your repo, with your own API key (this costs money, up to --max-usd)", tip.test),
      ),
  );

export function adviceBlocks(analysis: Analysis): Blocks {
  const { advice } = analysis;
  if (!advice[0]) return text(noAdvice(analysis), { only: "terminal" });
  const warnings = new Set(advice.flatMap(({ checkWarning }) => checkWarning ?? []));
  return [
    advice.map(tipOf),
    paste("To see later whether it worked, run", advice[0].check),
    [...warnings].map((warning) => text(warning, { tone: "muted", rank: RANK.second })),
    text(
      "Savings and their ranges are a best case, simulated on your logs: the agent may work more, or worse, after a change." +
        (advice.length > 1 ? " They overlap, so do not add them up." : ""),
      { tone: "caveat" },
    ),
  ];
}

export function subagentBlocks({ client, usd, sharePct, cheaper }: SubagentCost): Block {
  const sentences = [
    `Subagents cost ${formatUsd(usd)} (${formatPercent(sharePct)} of your ${clientName(client)} bill).`,
    cheaper &&
      `On ${cheaper.model}${cheaper.isAssumed ? " (assumed price)" : ""} the same tokens would cost ${formatUsd(cheaper.usd)}. ` +
        "That is not advice: whether it does the work as well is untested.",
  ];
  return group({ rank: RANK.third }, text(sentences.filter(Boolean).join(" ")), pastes(cheaper?.paste ?? []));
}

export const SAVING_COLUMNS: readonly RowColumn<Saving>[] = [
  { header: "Saves", cell: ({ usdSaved }) => formatUsd(usdSaved) },
  { header: "Likely", cell: ({ rangeUsd }) => rangeText(rangeUsd) },
  {
    header: "Edits with\na re-read",
    cell: ({ blindEdits, edits }) =>
      edits > 0 ? `${formatCount(blindEdits)} of ${formatCount(edits)}` : "no edits",
  },
];

export function settingBlocks({ settings }: Analysis): Blocks {
  const verdictOf = ({ isAdvised, objection }: (typeof settings)[number]): Cell =>
    isAdvised
      ? { text: "Yes", tone: "pass" }
      : { text: `No: ${objection ? `it ${objection}` : "another value saves more"}`, tone: "fail" };
  return (
    settings.length > 0 && [
      table("Simulated on all of each program's sessions; a negative saving costs more", settings, [
        { header: "Setting", cell: ({ client, title }) => `${clientName(client)}: ${title}` },
        ...SAVING_COLUMNS,
        { header: "Advised", align: "left", cell: verdictOf },
      ]),
      text(REREADS, { tone: "muted" }),
    ]
  );
}
