import { resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { type AnalyzeOptions, parseSince } from "../options.ts";
import type { SessionCosts } from "../session-costs.ts";
import { changesAt, changesBetween } from "./change.ts";
import type { Change } from "./types.ts";

type Sessions = readonly SessionCosts[];

/** Checks `changedOn` or `versus` before any log is read, and gives what compares the sessions once they are. */
export function prepareComparison(
  options: AnalyzeOptions,
  costSessions: (options: AnalyzeOptions) => Promise<{ readonly sessions: Sessions }>,
): (sessions: Sessions) => Promise<Change[]> {
  const { changedOn, versus = [] } = options;
  if (changedOn !== undefined && versus.length > 0)
    throw new InputError(
      "--changed-on and --versus each say which sessions came after the change. Give one of them.",
    );
  if (changedOn !== undefined) {
    const changedMs = parseSince(changedOn, Date.now(), "--changed-on");
    return async (sessions) => changesAt(changedMs, sessions);
  }
  return async (sessions) => {
    const after = (await costSessions({ ...options, paths: versus })).sessions;
    // The later logs may lie inside a folder of the earlier ones.
    const later = new Set(after.map(({ source }) => resolve(source)));
    return changesBetween(
      sessions.filter(({ source }) => !later.has(resolve(source))),
      after,
    );
  };
}
