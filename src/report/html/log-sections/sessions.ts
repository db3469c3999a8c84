import type { Analysis, SessionSummary } from "../../../analysis/types.ts";
import { formatCount, formatUsd } from "../../../core/format.ts";
import { plural } from "../../../core/text.ts";
import { clientName, contentName, largest, markedModel, sharesOf, usdOf } from "../../analysis-words.ts";
import { drawRequestSizes } from "../charts/timelines.ts";
import { figure, firstRows, panels, paragraph, section, table } from "../elements.ts";
import { type Html, html } from "../markup.ts";
import { shareTable } from "./shares.ts";

const MAX_SESSIONS = 500;
const MAX_SHARES = 6;

const costOf = ({ recordedUsd, simulatedUsd }: SessionSummary): number => recordedUsd ?? simulatedUsd ?? 0;

function costText({ recordedUsd, simulatedUsd }: SessionSummary): string {
  if (recordedUsd !== null) return formatUsd(recordedUsd);
  return simulatedUsd === null ? "no price" : `${formatUsd(simulatedUsd)} simulated`;
}

function detail(session: SessionSummary, at: number): Html {
  const { name, requests, cacheBreaks, compactedAt, subagentUsd, spending, requestTokens } = session;
  const sentences = [
    `Cost: ${costText(session)}, for ${plural(requests, "request")}.`,
    subagentUsd > 0 && `Subagents cost ${formatUsd(subagentUsd)} of that.`,
    cacheBreaks.length > 0 &&
      `${plural(cacheBreaks.length, "cache break")} added ${formatUsd(usdOf(cacheBreaks))}.`,
    compactedAt.length > 0 && `It was compacted ${plural(compactedAt.length, "time")}.`,
  ];
  return html`<article class="session" id="session-${at}" tabindex="-1"><h3>${name}</h3>
${paragraph(sentences.filter(Boolean).join(" "))}
${panels([
  requestTokens.some(Boolean) &&
    figure("Size of each request", [
      drawRequestSizes(session),
      html`<p class="muted">A dot is a cache break, and a dashed line a compaction.</p>`,
    ]),
  spending.length > 0 &&
    shareTable("Where its money went", "Content", largest(sharesOf(spending, contentName), MAX_SHARES)),
])}<a href="#sessions">Back to all sessions</a></article>\n`;
}

export function sessionsSection(analysis: Analysis): Html {
  const ranked = analysis.sessions.toSorted((a, b) => costOf(b) - costOf(a));
  const [caption, shown] = firstRows("The most expensive first", ranked, MAX_SESSIONS);
  return section("sessions", "Sessions", [
    paragraph("Open a session to see why it cost what it did."),
    table(caption, shown, [
      { header: "Session", cell: (each) => html`<a href="#session-${shown.indexOf(each)}">${each.name}</a>` },
      { header: "Cost", cell: costText },
      { header: "Requests", cell: ({ requests }) => formatCount(requests) },
      { header: "Program", cell: ({ format }) => clientName(format) },
      { header: "Model", cell: ({ model }) => markedModel(model, analysis) },
    ]),
    shown.map(detail),
  ]);
}
