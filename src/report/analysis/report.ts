import type { Analysis } from "../../analysis/findings.ts";
import { unreadIn } from "../../analysis/notes.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { plural } from "../../core/text.ts";
import { type Blocks, DETAIL, type Document, group, list, text } from "../document/document.ts";
import { printAll, printScreen } from "../document/terminal.ts";
import { addOnBlocks } from "./add-ons.ts";
import { adviceBlocks, settingBlocks, tipTitles } from "./advice.ts";
import { changeBlocks } from "./change.ts";
import { leverBlocks } from "./levers.ts";
import { limitBlocks, limitLine } from "./limits.ts";
import { sessionBlocks } from "./sessions.ts";
import { contentChart, spendingBlocks } from "./spending.ts";
import { strategyBlocks } from "./strategies.ts";
import { trendBlocks } from "./trend.ts";
import {
  assumedSentences,
  clientName,
  FIRST_ROWS,
  hasRecordedUsd,
  RANK,
  sharesOf,
  skippedSentence,
  usdOf,
} from "./words.ts";

/** The period and the total, then what the total rests on. */
function totalSentences(analysis: Analysis): [headline: string, ...basis: string[]] {
  const { period, sessions, requests, recorded, pricedAs } = analysis;
  const dates = [...new Set([period?.from, period?.to])].join(" to ");
  const size = `${dates && `${dates}: `}${plural(sessions.length, "session")} (${plural(requests, "request")})`;
  const isRecorded = hasRecordedUsd(analysis);
  const costs = sessions.flatMap(({ format, recordedUsd, simulatedUsd }) => {
    const usd = isRecorded ? recordedUsd : simulatedUsd;
    return usd === null ? [] : { format, usd };
  });
  if (costs.length === 0) {
    const input = recorded?.inputTokens ?? sum(sessions, ({ simulated }) => simulated.inputTokens);
    return [`${size} sent ${formatCount(input)} input tokens, at no known price.`];
  }
  const clients = sharesOf(costs, ({ format }) => clientName(format));
  const split = clients.map(({ label, usd }) =>
    clients.length > 1 ? `${label} ${formatUsd(usd)}` : `All ${label}`,
  );
  const prices = pricedAs ? `the API prices of ${pricedAs}` : "API prices";
  return [
    `${size} cost ${formatUsd(usdOf(costs))}${isRecorded ? "" : ", simulated"}.`,
    `${split.join(", ")}. That is at ${prices}; a subscription bills differently.`,
    ...assumedSentences(analysis),
  ];
}

function answerBlocks(analysis: Analysis): Blocks {
  if (analysis.sessions.length === 0) return text("No request falls in that period.", { tone: "lead" });
  const [headline, ...basis] = totalSentences(analysis);
  return [
    text(headline, { tone: analysis.change?.length ? "strong" : "lead" }),
    // The most important note limits the total.
    [...basis, ...analysis.notes.slice(0, 1)].map((sentence) => text(sentence, { tone: "muted" })),
    limitLine(analysis),
    group({ layout: "panels", only: "page" }, tipTitles(analysis), contentChart(analysis)),
  ];
}

function noteBlocks({ notes, skipped, sessions, prices, pricedAs }: Analysis): Blocks {
  const unread = sessions.flatMap((session) => {
    const counts = unreadIn(session).map(([reason, count]) => `${formatCount(count)} × ${reason}`);
    return counts.length > 0 ? `${session.source}: ${counts.join(", ")}` : [];
  });
  const files = (sentence: string, lines: readonly string[]): Blocks =>
    lines.length > 0 && [
      text(sentence, { rank: RANK.first }),
      list(lines, { firstItems: 3, rank: RANK.third, only: "screen" }),
      group({ title: "Which ones", layout: "folded", rank: DETAIL }, list(lines, { firstItems: FIRST_ROWS })),
    ];
  return [
    notes.slice(1).map((note) => text(note, { rank: RANK.third, countsAs: "note" })),
    files(
      skippedSentence(skipped),
      skipped.map(({ source, reason }) => `${source}: ${reason}`),
    ),
    files(`Some lines of ${plural(unread.length, "log")} could not be read.`, unread),
    text(
      "Costs are the provider's own token counts at API prices, with each request counted once. " +
        "A saving comes from sending the logged requests again in simulation, under the provider's cache rules. " +
        "Its likely range is the middle 95% when the sessions are drawn again at random, " +
        "widened by the method's error in real experiments where the model would see other text.",
      { only: "page" },
    ),
    group({ title: "Prices", layout: "folded", rank: pricedAs === null ? DETAIL : RANK.spare }, list(prices)),
  ];
}

/** All that is said of an analysis, on a screen or a page. `asksStrategies` is set where the user named some, or several prices. */
export function analysisDocument(analysis: Analysis, asksStrategies = false): Document {
  const { sessions, change, addOns, advice, fixedPrefixes } = analysis;
  // What the user asked about takes the place of the advice.
  const adviceRank = change || addOns ? DETAIL : undefined;
  const strategyRank = asksStrategies ? undefined : fixedPrefixes.length === 0 ? RANK.third : DETAIL;
  const findings = [
    group({ id: "add-ons", title: "Is the add-on worth it?" }, addOnBlocks(analysis)),
    group(
      { id: "advice", title: advice.length > 0 ? "What to change" : undefined, rank: adviceRank },
      adviceBlocks(analysis),
    ),
    group(
      { id: "levers", title: "Other models and effort (quality untested)", rank: adviceRank },
      leverBlocks(analysis),
    ),
    group({ id: "spending", title: "What you paid for" }, spendingBlocks(analysis)),
    group({ id: "limits", title: "Subscription limits", rank: DETAIL }, limitBlocks(analysis)),
    group({ id: "trend", title: "Spending over time", rank: DETAIL }, trendBlocks(analysis)),
    group({ id: "sessions", title: "Sessions", rank: DETAIL }, sessionBlocks(analysis)),
    group({ id: "settings", title: "Every setting tried", rank: DETAIL }, settingBlocks(analysis)),
    group(
      { id: "what-if", title: "If you build your own agent", rank: strategyRank },
      strategyBlocks(analysis),
    ),
  ];
  return {
    title: "What your coding agents cost",
    sections: [
      group({ id: "change" }, changeBlocks(analysis)),
      group({ id: "answer", title: change?.length ? "The whole bill" : undefined }, answerBlocks(analysis)),
      ...(sessions.length > 0 ? findings : []),
      group({ id: "notes", title: "Notes" }, noteBlocks(analysis)),
    ],
  };
}

/** The total, what to change and where the money went, on one screen; with `all`, every table. */
export function renderAnalysis(
  analysis: Analysis,
  width: number,
  { all = false, asksStrategies = false } = {},
): string {
  const document = analysisDocument(analysis, asksStrategies);
  if (all) return `${printAll(document, width)}\n\n--json has every row of the long tables.`;
  return printScreen(document, width, (leftOut) => {
    const more = [...[...leftOut].map(([noun, count]) => plural(count, `more ${noun}`)), "every table"];
    return `--all shows ${new Intl.ListFormat("en").format(more)}. --html FILE writes a page with charts.`;
  });
}
