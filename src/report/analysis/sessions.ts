import type { Analysis, SessionSummary } from "../../analysis/findings.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import { type Block, type Blocks, group, list, table, text } from "../document/document.ts";
import {
  clientName,
  contentName,
  FIRST_ROWS,
  largest,
  markedModel,
  sharesOf,
  shareTable,
  usdOf,
} from "./words.ts";

const MAX_SESSIONS = 500;
const MAX_SHARES = 6;

const costOf = ({ recordedUsd, simulatedUsd }: SessionSummary): number => recordedUsd ?? simulatedUsd ?? 0;

function sessionCost({ recordedUsd, simulatedUsd, unpricedRequests }: SessionSummary): string {
  if (recordedUsd !== null) return `${formatUsd(recordedUsd)}${unpricedRequests > 0 ? " or more" : ""}`;
  return simulatedUsd === null ? "no price" : `${formatUsd(simulatedUsd)} simulated`;
}

function detail(session: SessionSummary, at: number): Block {
  const { name, requests, cacheBreaks, compactedAt, subagentUsd, spending, requestTokens } = session;
  const breaks = plural(cacheBreaks.length, "cache break");
  const sentences = [
    `Cost: ${sessionCost(session)}, for ${plural(requests, "request")}.`,
    subagentUsd > 0 && `Subagents cost ${formatUsd(subagentUsd)} of that.`,
    cacheBreaks.length > 0 &&
      (usdOf(cacheBreaks) > 0 ? `${breaks} added ${formatUsd(usdOf(cacheBreaks))}.` : `It had ${breaks}.`),
    compactedAt.length > 0 && `It was compacted ${plural(compactedAt.length, "time")}.`,
  ];
  const others = requests - requestTokens.length;
  const leftOut =
    others > 0 ? ` Not shown: ${plural(others, "request")} of subagents or in the background.` : "";
  return group(
    { title: name, id: `session-${at}`, layout: "linked", only: "page" },
    text(sentences.filter(Boolean).join(" ")),
    group(
      { layout: "panels" },
      requestTokens.some(Boolean) && {
        kind: "chart",
        caption: "Size of each request in the main conversation",
        draw: async () => (await import("../html/charts/timelines.ts")).drawRequestSizes(session),
        blocks: [
          text(`A dot is a cache break, and a dashed line a compaction.${leftOut}`, { tone: "muted" }),
        ],
      },
      shareTable("Where its money went", "Content", largest(sharesOf(spending, contentName), MAX_SHARES)),
    ),
    list([{ text: "Back to all sessions", link: "sessions" }]),
  );
}

export function sessionBlocks(analysis: Analysis): Blocks {
  const { sessions } = analysis;
  const shown = sessions.toSorted((a, b) => costOf(b) - costOf(a)).slice(0, MAX_SESSIONS);
  return [
    text("Open a session to see why it cost what it did.", { only: "page" }),
    table(
      sessions.length > MAX_SESSIONS ? `The ${MAX_SESSIONS} most expensive` : "The most expensive first",
      shown,
      [
        { header: "Session", cell: (each) => ({ text: each.name, link: `session-${shown.indexOf(each)}` }) },
        { header: "Cost", cell: sessionCost },
        { header: "Requests", cell: ({ requests }) => formatCount(requests) },
        { header: "Program", cell: ({ format }) => clientName(format) },
        { header: "Model", cell: ({ model }) => markedModel(model, analysis) },
      ],
      { firstRows: FIRST_ROWS },
    ),
    shown.map(detail),
  ];
}
