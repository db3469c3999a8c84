import { resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { sum } from "../../core/sum.ts";
import type { Change, Side } from "../findings.ts";
import { type AnalyzeOptions, parseSince } from "../options.ts";
import type { SessionCosts } from "../session/costs.ts";
import type { RequestCost } from "../session/recorded.ts";
import { effectOf, type Tallies } from "./effect.ts";
import { observe } from "./observed.ts";

type Sessions = readonly SessionCosts[];

const BANDS_PER_DOUBLING = 8;

/**
 * A request costs more the later it comes, so it is compared with those at about the same place. A band is 9% wide: in
 * wider ones, shorter sessions would pass for cheaper requests. Never by size, which is what most changes act on.
 */
const groupOf = ({ model, depth, isSubagent }: RequestCost): string =>
  `${model} ${isSubagent} ${Math.floor(BANDS_PER_DOUBLING * Math.log2(depth))}`;

export function requestTallies(requests: readonly RequestCost[]): Tallies {
  const tallies = new Map<string, { amount: number; count: number }>();
  for (const request of requests.filter(({ depth, isPriced, usage }) => depth > 0 && isPriced && usage)) {
    const { amount = 0, count = 0 } = tallies.get(groupOf(request)) ?? {};
    tallies.set(groupOf(request), { amount: amount + request.usd, count: count + 1 });
  }
  return tallies;
}

const sideOf = (sessions: Sessions): Side => ({
  sessions: sessions.length,
  tasks: sum(sessions, ({ tasks }) => tasks.length),
  requests: sum(sessions, ({ requests }) => sum(requests, (each) => each.requests)),
  usd: sum(sessions, ({ requests }) => sum(requests, ({ usd }) => usd)),
});

function changeOf(client: string, before: Sessions, after: Sessions): Change {
  const compare = (talliesOf: (session: SessionCosts) => Tallies) => {
    const [was = [], is = []] = [before, after].map((side) =>
      side.map(talliesOf).filter(({ size }) => size > 0),
    );
    return effectOf(was, is);
  };
  const perTask = (session: SessionCosts, field: "requests" | "usd"): Tallies => {
    const side = sideOf([session]);
    return new Map([["", { amount: side[field], count: side.tasks }]]);
  };
  // Dollars that leave a model out would pass for a saving.
  const isPriced = ({ requests }: SessionCosts): boolean =>
    requests.every((each) => each.isPriced && each.usage);
  return {
    client,
    before: sideOf(before),
    after: sideOf(after),
    usdPerRequest: compare(({ requests }) => requestTallies(requests)),
    requestsPerTask: compare((session) => perTask(session, "requests")),
    usdPerTask: compare((session) => (isPriced(session) ? perTask(session, "usd") : new Map())),
    observed: observe(before, after),
  };
}

/** One for each client on either side. */
function changesBetween(before: Sessions, after: Sessions): Change[] {
  const of = (side: Sessions, name: string): Sessions => side.filter(({ client }) => client === name);
  return [...new Set([...before, ...after].map(({ client }) => client))]
    .sort()
    .map((client) => changeOf(client, of(before, client), of(after, client)));
}

/** By when each session began. */
function changesAt(changedMs: number, sessions: Sessions): Change[] {
  const beganBefore = ({ requests }: SessionCosts): boolean => requests.some(({ atMs }) => atMs < changedMs);
  return changesBetween(
    sessions.filter(beganBefore),
    sessions.filter((session) => !beganBefore(session)),
  );
}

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
