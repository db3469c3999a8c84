import { basename } from "node:path";
import { formatChange, formatCount, formatPercent, usdColumn } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import type { Analysis, CacheBreak, SimulatorError } from "../what-if/types.ts";
import { adviceLines } from "./advice-text.ts";
import { blindCell, prefixSentence, savingColumns, TERMS } from "./analysis-words.ts";
import { differingAdvice, passedOverLines } from "./shared-text.ts";
import { type Column, renderTable, wrapText } from "./table.ts";

const SHOWN = { spending: 7, outputs: 3, breaks: 3, files: 5, prices: 2 } as const;

interface View {
  readonly analysis: Analysis;
  readonly width: number;
  /** Lists in full, where one screen has room for the first few. */
  readonly all: boolean;
}

const left = (header: string): Column => ({ header, align: "left" });
const right = (header: string): Column => ({ header });
const dollars = (usd: number): string => usdColumn([usd])(usd);
const first = <Item>(items: readonly Item[], count: number, { all }: View): readonly Item[] =>
  all ? items : items.slice(0, count);
const prose = (text: string, { width }: View): string => wrapText(text, width, "  ");

/** A subagent's file has no session of its own. */
function logName(source: string, { all, analysis }: View): string {
  return all ? source : (analysis.sessions.find((each) => each.source === source)?.name ?? basename(source));
}

function cost(view: View): string[] {
  const { recorded, sessions, requests, pricedAs, whatIf } = view.analysis;
  const price = pricedAs ? `priced as ${pricedAs}` : "at each model's API rates";
  const title = prose(
    `What it cost: ${plural(requests, "request")} in ${plural(sessions.length, "log")}, ${price}`,
    view,
  );
  if (!recorded) {
    const usd = sum(sessions, ({ simulatedUsd }) => simulatedUsd ?? 0);
    const input = sum(sessions, ({ simulated }) => simulated.inputTokens);
    const bill = whatIf.length > 0 ? `, ${dollars(usd)} with cache` : "";
    return [
      title,
      prose(`No usage is recorded. Simulated: ${formatCount(input)} input tokens${bill}.`, view),
    ];
  }
  const { inputTokens, cacheReadTokens: read, cacheWriteTokens: written, outputTokens } = recorded;
  const tokens = [read, written, inputTokens - read - written, outputTokens, inputTokens + outputTokens];
  const { cacheReadUsd, cacheWriteUsd, freshUsd, outputUsd, withCacheUsd, noCacheUsd } = recorded;
  const usd = [cacheReadUsd, cacheWriteUsd, freshUsd, outputUsd, withCacheUsd, noCacheUsd];
  const isPriced = sessions.some(({ recordedUsd }) => recordedUsd !== null);
  const columns = ["cache reads", "cache writes", "fresh input", "output", "total", "without cache"].map(
    right,
  );
  const rows = [
    ["tokens", ...tokens.map(formatCount)],
    ...(isPriced ? [["dollars", ...usd.map(usdColumn(usd))]] : []),
  ];
  return [title, renderTable([left("recorded"), ...columns], rows, view.width)];
}

function logTable({ analysis: { sessions }, width }: View): string[] {
  const usd = usdColumn(
    sessions.flatMap(({ recordedUsd, simulatedUsd }) => recordedUsd ?? simulatedUsd ?? []),
  );
  const rows = sessions.map(({ name, source, model, requests, recordedUsd, simulatedUsd }) => [
    `${name}\n${source}`,
    model,
    formatCount(requests),
    ...[recordedUsd, simulatedUsd].map((each) => (each === null ? "n/a" : usd(each))),
  ]);
  return [
    renderTable(
      [left("log"), left("model"), ...["requests", "recorded", "simulated"].map(right)],
      rows,
      width,
    ),
  ];
}

function breakSummary(breaks: readonly CacheBreak[]): string {
  const byCause = [...new Set(breaks.map(({ cause }) => cause))].map((cause) => {
    const group = breaks.filter((each) => each.cause === cause);
    return `${formatCount(group.length)} ${cause} (${dollars(sum(group, ({ usd }) => usd))})`;
  });
  return `Cache breaks (${TERMS.cacheBreak}): ${byCause.join(", ") || "none"}`;
}

function spending(view: View): string[] {
  const { spending: items, dearestOutputs, cacheBreaks } = view.analysis;
  if (items.length === 0) return [];
  const total = sum(items, ({ usd }) => usd);
  const shown = first(items, SHOWN.spending, view);
  const rest = sum(items.slice(shown.length), ({ usd }) => usd);
  const share = usdColumn([total / 10]);
  const shares = [...shown, ...(rest > 0 ? [{ label: "the rest", usd: rest }] : [])].map(
    ({ label, usd }) =>
      `${label}${label === "fixed prefix" ? ` (${TERMS.prefix})` : ""} ${share(usd)} (${Math.round((100 * usd) / total)}%)`,
  );
  const events = [
    ...first(dearestOutputs, SHOWN.outputs, view).map((output) => ({
      ...output,
      what: `${output.tool} output, sent ${formatCount(output.requests)}×${output.text ? `: ${output.text}` : ""}`,
    })),
    ...first(cacheBreaks, SHOWN.breaks, view).map((each) => ({
      ...each,
      what: `break: ${each.cause}${each.detail ? ` (${each.detail})` : ""}`,
    })),
  ];
  const eventUsd = usdColumn(events.map(({ usd }) => usd));
  const rows = events.map(({ what, source, turn, tokens, usd }) => [
    what,
    logName(source, view),
    formatCount(turn),
    formatCount(tokens),
    eventUsd(usd),
  ]);
  const columns = [left("dearest outputs and breaks"), left("log"), ...["turn", "tokens", "cost"].map(right)];
  return [
    prose(`Where it went: ${shares.join("; ")}`, view),
    prose(breakSummary(cacheBreaks), view),
    ...(rows.length > 0 ? [renderTable(columns, rows, view.width)] : []),
    ...view.analysis.fixedPrefixes.map((prefix) => prose(prefixSentence(prefix, view.all), view)),
  ];
}

function describeError(error: SimulatorError | null, { byFormat, sessions }: Analysis): string {
  if (!error) return "Simulator's error: unknown, as no log has both recorded usage and a known price.";
  const formats = byFormat.flatMap((each) =>
    each.error ? [`${each.format} ${formatChange(each.error.inputBillPct)}`] : [],
  );
  const spread = `; for one log, median ${formatPercent(error.medianLogPct)}, weighted mean ${formatPercent(error.marginPct)}, worst ${formatChange(error.worstLogPct)}`;
  return (
    `Simulator's error on the input bill, without the recorded cache counts: ${formatChange(error.inputBillPct)}` +
    `${formats.length > 1 ? ` (${formats.join(", ")})` : ""}${sessions.length > 1 ? spread : ""}.`
  );
}

function settingTable({ analysis: { settings }, width }: View): string {
  const { saved, range } = savingColumns(settings);
  return renderTable(
    [
      left("setting (simulated)"),
      ...["saves", "range", "blind edits"].map(right),
      left("not advised, as it"),
    ],
    settings.map((each) => [
      `${each.client}: ${each.change}`,
      saved(each),
      range(each),
      blindCell(each),
      each.objection ?? "",
    ]),
    width,
  );
}

function whatIfs(view: View): string[] {
  const { analysis } = view;
  const { whatIf, settings } = analysis;
  if (whatIf.length === 0) return [];
  const usd = usdColumn(whatIf.map((each) => each.usd));
  const { saved, range } = savingColumns(whatIf);
  const rows = whatIf.map((each) => [
    `${each.strategy}${each.keepsConversation ? "" : " *"}: ${each.about}`,
    usd(each.usdWithRereads),
    saved(each),
    range(each),
    blindCell(each),
  ]);
  const caveats = [
    TERMS.blind,
    TERMS.range,
    whatIf.some(({ helperCalls }) => helperCalls > 0) &&
      `Each summary is charged at ${formatCount(analysis.summaryTokens)} tokens.`,
    whatIf.some((each) => !each.keepsConversation) && "* Drops tasks or replies, so it is never recommended.",
  ];
  const atOtherPrices = analysis.otherPrices.map(
    ({ price, whatIf }) =>
      `At ${price}: ${whatIf.map((each) => `${each.strategy} ${dollars(each.usdWithRereads)} (saving ${formatPercent(each.savedPct)})`).join("; ")}`,
  );
  const columns = [
    left("history, for agent builders (simulated)"),
    ...["cost", "saves", "range", "blind"].map(right),
  ];
  return [
    renderTable(columns, rows, view.width),
    ...[
      ...atOtherPrices,
      caveats.filter(Boolean).join(" "),
      analysis.recommendation.text,
      ...differingAdvice(analysis),
      describeError(analysis.error, analysis),
    ].map((text) => prose(text, view)),
    ...(view.all && settings.length > 0 ? ["", settingTable(view)] : []),
  ];
}

function footnotes(view: View): string[] {
  const { notes, skipped, prices, pricedAs } = view.analysis;
  const passedOver = passedOverLines(view.analysis, (source) => logName(source, view));
  const listed = (title: string, lines: readonly string[], count: number): string[] => {
    const shown = first(lines, count, view);
    const more =
      lines.length > shown.length ? [`and ${formatCount(lines.length - shown.length)} more (see --all)`] : [];
    return lines.length > 0
      ? [title, ...[...shown, ...more].map((line) => wrapText(`  ${line}`, view.width, "    "))]
      : [];
  };
  const showsRates = view.all || pricedAs !== null || prices.length <= SHOWN.prices;
  return [
    ...notes.map((note) => prose(note, view)),
    ...listed(
      `Skipped ${plural(skipped.length, "file")}:`,
      skipped.map(({ source, reason }) => `${source}: ${reason}`),
      SHOWN.files,
    ),
    ...listed(`Passed over in ${plural(passedOver.length, "log")}:`, passedOver, SHOWN.files),
    ...(showsRates ? prices.map((line) => prose(line, view)) : []),
    ...(view.all ? [] : [prose("Add --all for every log, cache break, setting tried and price.", view)]),
  ];
}

/** What it cost, why, and last what to change; with `all`, every list in full. */
export function renderAnalysis(analysis: Analysis, width: number, all = false): string {
  const view = { analysis, width, all };
  if (analysis.sessions.length === 0) return ["No request is that recent.", ...footnotes(view)].join("\n");
  return [
    cost(view),
    all ? logTable(view) : [],
    spending(view),
    whatIfs(view),
    footnotes(view),
    adviceLines(analysis, width, all),
  ]
    .filter((section) => section.length > 0)
    .map((section) => section.join("\n"))
    .join("\n\n");
}
