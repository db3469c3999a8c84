import { InputError } from "../core/errors.ts";
import { sum } from "../core/sum.ts";
import { parseSince, type ReadOptions } from "../what-if/options.ts";
import type { Skipped } from "../what-if/types.ts";
import { type Admitted, createIntake, type Timed } from "./count-once.ts";
import { findLogs, usualPlaces } from "./find-logs.ts";
import type { Stretch } from "./formats/reader.ts";
import { readLog } from "./read-log.ts";

/** One session as it was read: a log with its subagents' logs, or one arm of a journal. */
export interface LoggedSession extends Admitted {
  readonly source: string;
  readonly format: string;
  /** Which of a file's several sessions it is. */
  readonly label: string | undefined;
  id: string | undefined;
  project: string | undefined;
  readonly offered: Map<string, string>;
  readonly passedOver: Map<string, number>;
}

export interface Arrival {
  readonly session: LoggedSession;
  readonly path: string;
  readonly stretch: Stretch;
  readonly timed: readonly Timed[];
}

export interface ReadSessions {
  readonly sessions: readonly LoggedSession[];
  readonly skipped: readonly Skipped[];
  readonly copiedRequests: number;
}

const BEFORE_SINCE = "older than --since";
const MAX_NAMED_FILES = 10;

function nothingFound(paths: readonly string[], skipped: readonly Skipped[]): InputError {
  const places = paths.length > 0 ? paths : usualPlaces().map(({ folder }) => folder);
  const named = skipped.slice(0, MAX_NAMED_FILES).map(({ source, reason }) => `\n  ${source}: ${reason}`);
  const more = skipped.length > MAX_NAMED_FILES ? `\n  and ${skipped.length - MAX_NAMED_FILES} more` : "";
  return new InputError(
    `Found no agent log in ${places.join(", ")}.${named.join("")}${more}\n` +
      "Give files or folders of logs from Claude Code, Codex, pi, Gemini CLI, Copilot CLI, opencode export, " +
      "SWE-agent, mini-swe-agent or ATIF, a run's journal, or JSON arrays of chat messages.",
  );
}

function whyEmpty({ tooEarly, copies }: Admitted): string {
  if (tooEarly > 0) return BEFORE_SINCE;
  return copies > 0 ? "all of its requests are in another log" : "no request in it";
}

/** Reads every log once. Without `replay`, which gets each stretch as it ends, the messages are left unread. */
export async function readSessions(
  { paths = [], since, onProgress }: ReadOptions,
  replay?: (arrival: Arrival) => Promise<void>,
): Promise<ReadSessions> {
  const sinceMs = since === undefined ? Number.NEGATIVE_INFINITY : parseSince(since);
  const found = await findLogs(paths);
  const intakeFor = createIntake(sinceMs);
  const skipped = [...found.skipped];
  const all: LoggedSession[] = [];
  const totalBytes = sum(found.groups, ({ files }) => sum(files, ({ bytes }) => bytes));
  let doneBytes = 0;
  const progress = (bytes: number): void => {
    doneBytes += bytes;
    onProgress?.(Math.min(doneBytes, totalBytes), totalBytes);
  };

  for (const { source, files } of found.groups) {
    const byLabel = new Map<string | undefined, LoggedSession>();
    const sessionFor = (format: string, label?: string): LoggedSession => {
      const session = byLabel.get(label) ?? {
        source,
        format,
        label,
        id: undefined,
        project: undefined,
        charges: [],
        copies: 0,
        tooEarly: 0,
        offered: new Map(),
        passedOver: new Map(),
      };
      byLabel.set(label, session);
      return session;
    };

    for (const { path, bytes, modifiedMs } of files) {
      const intake = intakeFor(modifiedMs);
      const endBytes = doneBytes + bytes;
      const take = async (stretch: Stretch, format: string): Promise<void> => {
        const session = sessionFor(format, stretch.session);
        const timed = intake.stretch(stretch, format, session);
        await replay?.({ session, path, stretch, timed });
      };
      const log =
        modifiedMs < sinceMs
          ? { skipped: BEFORE_SINCE }
          : await readLog(path, { wantsText: replay !== undefined, stretch: take, progress });
      progress(endBytes - doneBytes);
      if ("skipped" in log) {
        skipped.push({ source: path, reason: log.skipped });
        continue;
      }
      const [first = sessionFor(log.format)] = byLabel.values();
      for (const bill of log.sideBills) intake.sideBill(bill, log.format, first);
      for (const [name, text] of log.offered) first.offered.set(name, text);
      for (const [reason, count] of log.passedOver)
        first.passedOver.set(reason, count + (first.passedOver.get(reason) ?? 0));
      for (const session of byLabel.values()) {
        if (path === source || session.id === undefined)
          [session.id, session.project] = [log.id, log.project];
      }
    }
    all.push(...byLabel.values());
  }

  const sessions = all.filter(({ charges }) => charges.length > 0);
  for (const session of all)
    if (session.charges.length === 0) skipped.push({ source: session.source, reason: whyEmpty(session) });
  if (sessions.length === 0 && !skipped.some(({ reason }) => reason === BEFORE_SINCE))
    throw nothingFound(paths, skipped);
  return { sessions, skipped, copiedRequests: sum(all, ({ copies }) => copies) };
}
