import type { Analysis, DailySpend } from "../../analysis/findings.ts";
import { formatUsd } from "../../core/format.ts";
import { type Block, type Blocks, group, table, text } from "../document/document.ts";
import { FIRST_ROWS, markedModel, type Share, shareChart, sharesOf, shareTable, usdOf } from "./words.ts";

const DAY_MS = 86_400_000;
const MAX_COLUMNS = 60;

const dayNumber = (day: string): number => Date.parse(day) / DAY_MS;

const within = (daily: readonly DailySpend[], start: number, days: number): DailySpend[] =>
  daily.filter(({ day }) => dayNumber(day) >= start && dayNumber(day) < start + days);

/** Spans of equal length that end on the last day, so that the latest is whole. Idle ones are there too. */
function timeChart(daily: readonly DailySpend[], first: number, last: number): Block {
  const days = last - first < MAX_COLUMNS ? 1 : 7 * Math.ceil((last - first + 1) / 7 / MAX_COLUMNS);
  const count = Math.ceil((last - first + 1) / days);
  const spans = Array.from({ length: count }, (_, at): Share => {
    const start = last + 1 - (count - at) * days;
    return {
      label: new Date(start * DAY_MS).toISOString().slice(0, 10),
      usd: usdOf(within(daily, start, days)),
      count: 1,
    };
  });
  const caption = `Cost of each ${days === 1 ? "day" : `${days} days`}`;
  return {
    kind: "chart",
    caption,
    draw: async () => (await import("../html/charts/timelines.ts")).drawColumns(caption, spans),
    blocks: [group({ title: "As a table", layout: "folded" }, shareTable(caption, "From", spans))],
  };
}

/** The latest week beside the one before, for each model and project, as the whole period would hide what moved. */
function weekBlocks(analysis: Analysis, lastDay: string): Blocks {
  const [earlier = [], latest = []] = [13, 6].map((back) =>
    within(analysis.daily, dayNumber(lastDay) - back, 7),
  );
  const weekTable = (header: string, labelOf: (row: DailySpend) => string): Block => {
    const costIn = (week: readonly DailySpend[], label: string): string =>
      formatUsd(usdOf(week.filter((row) => labelOf(row) === label)));
    return table(
      `Those two weeks by ${header.toLowerCase()}`,
      sharesOf([...earlier, ...latest], labelOf).filter(({ usd }) => usd > 0),
      [
        { header, cell: ({ label }) => label },
        { header: "7 days before", cell: ({ label }) => costIn(earlier, label) },
        { header: "Last 7 days", cell: ({ label }) => costIn(latest, label) },
      ],
      { firstRows: FIRST_ROWS },
    );
  };
  return [
    text(
      `The 7 days to ${lastDay} cost ${formatUsd(usdOf(latest))}, and the 7 days before cost ${formatUsd(usdOf(earlier))}.`,
    ),
    group(
      { layout: "panels" },
      weekTable("Model", ({ model }) => markedModel(model, analysis)),
      weekTable("Project", ({ project }) => project),
    ),
  ];
}

export function trendBlocks(analysis: Analysis): Blocks {
  const { daily, period } = analysis;
  if (!period || usdOf(daily) === 0) return undefined;
  const [first, last] = [dayNumber(period.from), dayNumber(period.to)];
  const projects = sharesOf(daily, ({ project }) => project).filter(({ usd }) => usd > 0);
  return [
    group(
      { layout: "panels" },
      timeChart(daily, first, last),
      shareChart("By project, over the whole period", "Project", projects),
    ),
    last - first >= 13 && weekBlocks(analysis, period.to),
  ];
}
