import { resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { sum } from "../../core/sum.ts";
import type { CostedLogs } from "../batch/cost-logs.ts";
import type { Change, Effect, Side } from "../findings.ts";
import { localTime } from "../names.ts";
import { type AnalyzeOptions, parseSince } from "../options.ts";
import { checkProjects } from "../projects.ts";
import type { SessionCosts } from "../session/costs.ts";
import type { RequestCost } from "../session/recorded.ts";
import { effectOf, showsNoChange, type Tallies } from "./effect.ts";
import { observe } from "./observed.ts";

type Logs = CostedLogs<SessionCosts>;
type Sessions = readonly SessionCosts[];

const WEEK_MS = 7 * 86_400_000;
const BANDS_PER_DOUBLING = 8;

/**
 * A request costs more the later it comes, so it is compared with those at about the same place. A band is 9% wide: in
 * wider ones, shorter sessions would pass for cheaper requests. Never by size, which is what most changes act on.
 */
const groupOf = ({ model, depth, isSubagent }: RequestCost): string =>
  `${model} ${isSubagent} ${Math.floor(BANDS_PER_DOUBLING * Math.log2(depth))}`;

function requestTallies({ requests, levelledUsd }: SessionCosts): Tallies {
  const tallies = new Map<string, { amount: number; count: number }>();
  for (const [at, request] of requests.entries()) {
    if (request.depth === 0 || !request.isPriced || !request.usage) continue;
    const { amount = 0, count = 0 } = tallies.get(groupOf(request)) ?? {};
    tallies.set(groupOf(request), { amount: amount + (levelledUsd[at] ?? 0), count: count + 1 });
  }
  return tallies;
}

const perTask = ({ tasks }: SessionCosts, amount: number): Tallies =>
  new Map([["", { amount, count: tasks.length }]]);

const requestsPerTask = (session: SessionCosts): Tallies =>
  perTask(
    session,
    sum(session.requests, (each) => each.requests),
  );

/** Dollars that leave a model out would pass for a saving. */
const usdPerTask = (session: SessionCosts): Tallies =>
  session.requests.every((each) => each.isPriced && each.usage)
    ? perTask(session, sum(session.levelledUsd))
    : new Map();

const sideOf = (sessions: Sessions): Side => ({
  sessions: sessions.length,
  tasks: sum(sessions, ({ tasks }) => tasks.length),
  requests: sum(sessions, ({ requests }) => sum(requests, (each) => each.requests)),
  usd: sum(sessions, ({ requests }) => sum(requests, ({ usd }) => usd)),
});

/** The cost of a task, like for like, and its parts. */
export function effectsBetween(
  before: Sessions,
  after: Sessions,
): Pick<Change, "answer" | "taskCost" | "usdPerRequest" | "requestsPerTask" | "usdPerTask"> {
  const compare = (...factors: ((session: SessionCosts) => Tallies)[]): Effect => {
    const [was = [], is = []] = [before, after].map((side) =>
      side
        .map((session) => factors.map((of) => of(session)))
        .filter((all) => all.every(({ size }) => size > 0)),
    );
    return effectOf(was, is);
  };
  const taskCost = compare(requestTallies, requestsPerTask);
  const open = showsNoChange(taskCost) ? "no change" : "too early";
  return {
    answer: taskCost.verdict === "unclear" ? open : taskCost.verdict,
    taskCost,
    usdPerRequest: compare(requestTallies),
    requestsPerTask: compare(requestsPerTask),
    usdPerTask: compare(usdPerTask),
  };
}

/** Over the time that they span, or a week if that is less. */
function sessionsPerWeek(sessions: Sessions): number {
  const starts = sessions.map(({ requests }) => requests[0]?.atMs ?? 0).sort((a, b) => a - b);
  return sessions.length / Math.max(1, ((starts.at(-1) ?? 0) - (starts[0] ?? 0)) / WEEK_MS);
}

/** One for each client on either side. */
function changesBetween(earlier: Sessions, later: Sessions, changedOn: string | null): Change[] {
  return [...new Set([...earlier, ...later].map(({ client }) => client))].sort().map((client) => {
    const [before = [], after = []] = [earlier, later].map((side) =>
      side.filter((each) => each.client === client),
    );
    return {
      client,
      changedOn,
      before: sideOf(before),
      after: sideOf(after),
      ...effectsBetween(before, after),
      sessionsPerWeek: sessionsPerWeek([...before, ...after]),
      ...observe(before, after),
    };
  });
}

/** By when each session began. */
function changesAt(changedMs: number, sessions: Sessions): Change[] {
  const beganBefore = ({ requests }: SessionCosts): boolean => requests.some(({ atMs }) => atMs < changedMs);
  return changesBetween(
    sessions.filter(beganBefore),
    sessions.filter((session) => !beganBefore(session)),
    localTime(new Date(changedMs)).replace(" 00:00", ""),
  );
}

/** Checks `changedOn` or `versus` before any log is read, and gives what compares the sessions once they are. */
export function prepareComparison(
  options: AnalyzeOptions,
  costSessions: (options: AnalyzeOptions) => Promise<Logs>,
): (logs: Logs) => Promise<Change[]> {
  const { changedOn, versus = [] } = options;
  if (changedOn !== undefined && versus.length > 0)
    throw new InputError(
      "--changed-on and --versus each say which sessions came after the change. Give one of them.",
    );
  if (changedOn !== undefined) {
    const changedMs = parseSince(changedOn, Date.now(), "--changed-on");
    return async ({ sessions }) => changesAt(changedMs, sessions);
  }
  return async (logs) => {
    const others = await costSessions({ ...options, paths: versus });
    checkProjects(options, logs, others);
    const after = others.sessions;
    // The later logs may lie inside a folder of the earlier ones.
    const later = new Set(after.map(({ source }) => resolve(source)));
    const before = logs.sessions.filter(({ source }) => !later.has(resolve(source)));
    if (before.length === 0 && logs.sessions.length > 0)
      throw new InputError(
        "Every log from before is also under --versus. Give it only the logs from after the change.",
      );
    return changesBetween(before, after, null);
  };
}
