import type { Analysis, DailySpend } from "../../analysis/findings.ts";
import { formatUsd } from "../../core/format.ts";
import { type Block, type Blocks, group, table, text } from "../document/document.ts";
import { FIRST_ROWS, largest, markedModel, shareChart, sharesOf, usdOf } from "./words.ts";

const DAY_MS = 86_400_000;
const MAX_COLUMNS = 60;
const MAX_SERIES = 4;
const WEEK_DAYS = 7;

type LabelOf = (row: DailySpend) => string;

const dayNumber = (day: string): number => Date.parse(day) / DAY_MS;
const dateOf = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

interface Span {
  readonly start: number;
  readonly rows: DailySpend[];
}

/** Spans of equal length that end on the last day, so that the latest is whole. Idle ones are there too. */
function spansOf(daily: readonly DailySpend[], first: number, last: number, days: number): Span[] {
  const count = Math.ceil((last - first + 1) / days);
  const spans = Array.from(
    { length: count },
    (_, at): Span => ({ start: last + 1 - (count - at) * days, rows: [] }),
  );
  for (const row of daily) spans[count - 1 - Math.floor((last - dayNumber(row.day)) / days)]?.rows.push(row);
  return spans;
}

const usdFor = (rows: readonly DailySpend[], labelOf: LabelOf, label: string): number =>
  usdOf(rows.filter((row) => labelOf(row) === label));

function timeChart(spans: readonly Span[], days: number, header: string, labelOf: LabelOf): Block {
  const all = sharesOf(
    spans.flatMap(({ rows }) => rows),
    labelOf,
  ).filter(({ usd }) => usd > 0);
  const shown = largest(all, MAX_SERIES);
  const series = shown.map((share, at) => ({
    label: share.label,
    colour: `var(--series-${all.includes(share) ? [1, 0, 2, 3, 4][at] : 5})`,
  }));
  const columns = spans.map(({ start, rows }) => {
    const named = shown
      .filter((share) => all.includes(share))
      .map(({ label }) => usdFor(rows, labelOf, label));
    const rest = usdOf(rows.filter((row) => !shown.some(({ label }) => label === labelOf(row))));
    return { label: dateOf(start), amounts: named.length < shown.length ? [...named, rest] : named };
  });
  const caption = `Cost of each ${days === 1 ? "day" : `${days} days`}, by ${header}`;
  const figures = table(caption, columns, [
    { header: "From", cell: ({ label }) => label },
    ...series.map(({ label }, at) => ({
      header: label,
      cell: ({ amounts }: (typeof columns)[number]) => formatUsd(amounts[at] ?? 0),
    })),
  ]);
  return {
    kind: "chart",
    caption,
    draw: async () => (await import("../html/charts/timelines.ts")).drawColumns(caption, columns, series),
    blocks: [group({ title: "As a table", layout: "folded" }, figures)],
  };
}

/** The one whose cost grew most. */
function driver(earlier: Span, later: Span, labelOf: LabelOf): string {
  const [top] = sharesOf([...later.rows, ...earlier.rows.map((row) => ({ ...row, usd: -row.usd }))], labelOf);
  return `${top?.label} (up ${formatUsd(top?.usd ?? 0)})`;
}

/** The latest span beside the one before, and what drove that rise and the largest. */
function comparisonBlocks(
  whole: readonly Span[],
  days: number,
  labels: Readonly<Record<"Project" | "Model", LabelOf>>,
): Blocks {
  const steps = whole.slice(1).map((later, at) => {
    const earlier = whole[at] as Span;
    return { earlier, later, riseUsd: usdOf(later.rows) - usdOf(earlier.rows) };
  });
  const latest = steps.at(-1);
  if (!latest) return undefined;
  const steepest = steps.reduce((most, each) => (each.riseUsd > most.riseUsd ? each : most));
  const rises = [...new Set([latest, steepest])].filter(({ riseUsd }) => riseUsd > 0);
  const length = days === 1 ? "day" : `${days} days`;
  const named = ({ start }: Span): string =>
    `${length} ${days === 1 ? "of" : "to"} ${dateOf(start + days - 1)}`;
  const { earlier, later } = latest;
  const tables = Object.entries(labels).map(([header, labelOf]) =>
    table(
      `The ${named(later)}, by ${header.toLowerCase()}`,
      sharesOf([...earlier.rows, ...later.rows], labelOf).filter(({ usd }) => usd > 0),
      [
        { header, cell: ({ label }) => label },
        {
          header: `The ${length} before`,
          cell: ({ label }) => formatUsd(usdFor(earlier.rows, labelOf, label)),
        },
        { header: "Cost", cell: ({ label }) => formatUsd(usdFor(later.rows, labelOf, label)) },
      ],
      { firstRows: FIRST_ROWS },
    ),
  );
  return [
    text(
      `The ${named(latest.later)} cost ${formatUsd(usdOf(latest.later.rows))}, and the ${length} before cost ${formatUsd(usdOf(latest.earlier.rows))}.`,
    ),
    rises.map((rise) =>
      text(
        `${rise === latest ? "That rise" : `The largest rise, of ${formatUsd(rise.riseUsd)} in the ${named(rise.later)},`} was driven by the project ` +
          `${driver(rise.earlier, rise.later, labels.Project)} and the model ${driver(rise.earlier, rise.later, labels.Model)}.`,
      ),
    ),
    group({ layout: "panels" }, tables),
  ];
}

export function trendBlocks(analysis: Analysis): Blocks {
  const { daily, period } = analysis;
  if (!period || usdOf(daily) === 0) return undefined;
  const [first, last] = [dayNumber(period.from), dayNumber(period.to)];
  const labels = {
    Project: ({ project }: DailySpend): string => project,
    Model: ({ model }: DailySpend): string => markedModel(model, analysis),
  };
  const columnDays =
    last - first < MAX_COLUMNS ? 1 : WEEK_DAYS * Math.ceil((last - first + 1) / WEEK_DAYS / MAX_COLUMNS);
  const spans = spansOf(daily, first, last, columnDays);
  const comparedDays = Math.max(1, Math.min(WEEK_DAYS, Math.floor((last - first + 1) / 2)));
  // One that began before the logs do would pass for a cheap one.
  const whole = spansOf(daily, first, last, comparedDays).filter(({ start }) => start >= first);
  return [
    group(
      { layout: "panels" },
      timeChart(spans, columnDays, "project", labels.Project),
      timeChart(spans, columnDays, "model", labels.Model),
    ),
    comparisonBlocks(whole, comparedDays, labels),
    group(
      { layout: "panels" },
      shareChart(
        "By project, over the whole period",
        "Project",
        sharesOf(daily, labels.Project).filter(({ usd }) => usd > 0),
      ),
    ),
  ];
}
