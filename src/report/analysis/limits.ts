import type { Analysis, Limit } from "../../analysis/findings.ts";
import { localTime } from "../../analysis/names.ts";
import { plural } from "../../core/text.ts";
import { type Block, type Blocks, chart, group, table, text } from "../document/document.ts";
import { clientName, FIRST_ROWS, RANK } from "./words.ts";

const NAMED_SESSIONS = 3;
const MAX_COLUMNS = 60;
const HOURS_IN_A_WEEK = 168;

function limitName({ client, windowMinutes }: Limit): string {
  // Some clients log a minute less than the whole.
  const hours = Math.round((windowMinutes ?? 0) / 60);
  const length =
    hours === HOURS_IN_A_WEEK
      ? "weekly"
      : hours > 0
        ? `${hours}-hour`
        : windowMinutes
          ? `${windowMinutes}-minute`
          : "usage";
  return `${clientName(client)}'s ${length} limit`;
}

const timeText = (time: string | null): string => (time ? localTime(new Date(time)) : "not logged");
const fullness = ({ peakPct, reached }: Limit): number => peakPct ?? (reached ? 100 : 0);

/** Those that were reached, or else the fullest. */
export function limitLine({ limits }: Analysis): Blocks {
  const reached = limits
    .filter((each) => each.reached)
    .sort((a, b) => `${a.reachedAt}`.localeCompare(`${b.reachedAt}`));
  const [last, fullest] = [reached.at(-1), limits.toSorted((a, b) => fullness(a) - fullness(b)).at(-1)];
  if (!fullest) return undefined;
  const times =
    reached.length > 1
      ? `Limits were reached ${reached.length} times, last ${last && limitName(last)}`
      : last && `${limitName(last)} was reached`;
  return text(
    last
      ? `${times} on ${timeText(last.reachedAt)}.`
      : `The logs show no limit reached. The fullest was ${limitName(fullest)}, at ${fullness(fullest)}%.`,
    { rank: RANK.first },
  );
}

function limitChart(name: string, windows: readonly Limit[]): Block {
  const shown = windows.slice(-MAX_COLUMNS);
  const caption = `${name}: how full ${shown.length < windows.length ? `the last ${plural(shown.length, "window")}` : "each window"} got`;
  const columns = shown.map((each) => ({
    label: timeText(each.resetsAt ?? each.reachedAt),
    amounts: each.reached ? [0, fullness(each)] : [fullness(each), 0],
  }));
  const series = [
    { label: "Not reached", colour: "var(--series-1)" },
    { label: "Reached", colour: "var(--fail)" },
  ];
  return chart(caption, async () =>
    (await import("../html/charts/timelines.ts")).drawColumns(caption, columns, series, "percent"),
  );
}

export function limitBlocks({ limits }: Analysis): Blocks {
  const sessionsOf = ({ sessions }: Limit): string =>
    sessions.slice(0, NAMED_SESSIONS).join(", ") +
    (sessions.length > NAMED_SESSIONS ? ` and ${sessions.length - NAMED_SESSIONS} more` : "");
  return (
    limits.length > 0 && [
      text(
        "As the logs record them. Other work may share a limit, so dollars do not convert to its percent.",
        { tone: "muted" },
      ),
      group(
        { layout: "panels" },
        [...new Set(limits.map(limitName))].map((name) =>
          limitChart(
            name,
            limits.filter((each) => limitName(each) === name),
          ),
        ),
      ),
      table(
        "Each window, the fullest first",
        limits.toReversed().sort((a, b) => fullness(b) - fullness(a)),
        [
          {
            header: "Limit",
            cell: (each) => ({
              text: limitName(each),
              remark: each.resetsAt ? `until ${timeText(each.resetsAt)}` : undefined,
            }),
          },
          { header: "Peak", cell: ({ peakPct }) => (peakPct === null ? "not logged" : `${peakPct}%`) },
          {
            header: "Reached",
            cell: ({ reached, reachedAt }) => (reached ? { text: timeText(reachedAt), tone: "fail" } : "no"),
          },
          { header: "Sessions, the most expensive first", align: "left", cell: sessionsOf },
        ],
        { firstRows: FIRST_ROWS },
      ),
    ]
  );
}
