import { win32 } from "node:path";
import type { Analysis, DailySpend } from "../../../analysis/types.ts";
import { formatUsd } from "../../../core/format.ts";
import { modelShares, type Share, sharesOf, usdOf } from "../../analysis-words.ts";
import { drawColumns } from "../charts/timelines.ts";
import { figure, folded, panels, paragraph, section } from "../elements.ts";
import type { Content } from "../markup.ts";
import { shareFigure, shareTable } from "./shares.ts";

const DAY_MS = 86_400_000;
const MAX_COLUMNS = 60;

const dayNumber = (day: string): number => Date.parse(day) / DAY_MS;

/** Spans of equal length that end on the last day, so that the latest is whole. Idle ones are there too. */
function spansOf(daily: readonly DailySpend[], first: number, last: number, days: number): Share[] {
  const count = Math.ceil((last - first + 1) / days);
  return Array.from({ length: count }, (_, at) => {
    const start = last + 1 - (count - at) * days;
    const rows = daily.filter(({ day }) => dayNumber(day) >= start && dayNumber(day) < start + days);
    return {
      label: new Date(start * DAY_MS).toISOString().slice(0, 10),
      usd: usdOf(rows),
      count: rows.length,
    };
  });
}

/** Two projects of one name are told apart by a number, as their paths would name the user. */
function projectShares(daily: readonly DailySpend[]): Share[] {
  const uses = new Map<string, number>();
  return sharesOf(daily, ({ project }) => project).map((share) => {
    const name = win32.basename(share.label) || share.label;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return { ...share, label: use > 1 ? `${name} (checkout ${use})` : name };
  });
}

export async function trendSection(analysis: Analysis): Promise<Content> {
  const { daily, period } = analysis;
  if (!period || usdOf(daily) === 0) return undefined;
  const [first, last] = [dayNumber(period.from), dayNumber(period.to)];
  const days = last - first < MAX_COLUMNS ? 1 : 7 * Math.ceil((last - first + 1) / 7 / MAX_COLUMNS);
  const spans = spansOf(daily, first, last, days);
  const caption = `Cost of each ${days === 1 ? "day" : `${days} days`}`;
  const [earlier, latest] = last - first >= 13 ? spansOf(daily, last - 13, last, 7) : [];
  return section("trend", "When, and on what?", [
    earlier &&
      latest &&
      paragraph(
        `The 7 days to ${period.to} cost ${formatUsd(latest.usd)}, and the 7 days before cost ${formatUsd(earlier.usd)}.`,
      ),
    panels([
      figure(caption, [
        await drawColumns(caption, spans),
        folded("As a table", shareTable(caption, "From", spans)),
      ]),
      await shareFigure("Model", modelShares(analysis)),
      await shareFigure("Project", projectShares(daily)),
    ]),
  ]);
}
