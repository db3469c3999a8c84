import { median } from "../../accounting/statistics/sample.ts";
import { formatCount } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import { modelName, projectName } from "../names.ts";
import type { SessionCosts } from "../session/costs.ts";

type Sessions = readonly SessionCosts[];

/** A limit shows only if it would be a rare chance that all the largest values fall on one side. */
const CHANCE = 0.05;
const LEAST_SHIFT_POINTS = 20;
const LEAST_PREFIX_CHANGE = 0.1;
const MAX_NAMED = 3;

const largest = (values: readonly number[]): number =>
  values.reduce((most, value) => Math.max(most, value), 0);

function roundedUp(value: number): number {
  const step = 10 ** Math.max(0, Math.floor(Math.log10(value || 1)) - 1);
  return Math.ceil(value / step) * step;
}

/** "No request has passed 150,000 tokens since", and the same when a limit was lifted. */
function limitShown(
  before: readonly number[],
  after: readonly number[],
  what: string,
  unit: string,
  chance: number,
): string[] {
  const passing = (capped: readonly number[], free: readonly number[]) => {
    const limit = roundedUp(largest(capped));
    const count = free.filter((value) => value > limit).length;
    let odds = 1;
    for (let at = 0; at < count; at++) odds *= (free.length - at) / (free.length + capped.length - at);
    const isRare = limit > 0 && count >= 2 && odds < chance;
    return (
      isRare && { limit: `${formatCount(limit)} ${unit}`, sessions: `${count} of ${free.length} sessions` }
    );
  };
  const [set, lifted] = [passing(after, before), passing(before, after)];
  if (set) return [`No ${what} has passed ${set.limit} since; one did in ${set.sessions} before.`];
  return lifted ? [`No ${what} passed ${lifted.limit} before; one has in ${lifted.sessions} since.`] : [];
}

function limits(before: Sessions, after: Sessions): string[] {
  const requests = (side: Sessions): number[] =>
    side.map((session) =>
      largest(session.requests.map(({ usage, requests }) => (requests === 1 && usage?.inputTokens) || 0)),
    );
  const tools = new Set(before.flatMap(({ longestResults }) => Object.keys(longestResults)));
  const results = (side: Sessions, tool: string): number[] =>
    side.flatMap(({ longestResults }) => longestResults[tool] ?? []);
  return [
    ...limitShown(requests(before), requests(after), "request", "tokens", CHANCE),
    ...[...tools]
      .flatMap((tool) =>
        limitShown(
          results(before, tool),
          results(after, tool),
          `${oneLine(tool, 40)} result`,
          "characters",
          CHANCE / tools.size,
        ),
      )
      .slice(0, MAX_NAMED),
  ];
}

function sharesOf(labels: readonly string[]): Map<string, number> {
  const shares = new Map<string, number>();
  for (const label of labels) shares.set(label, (shares.get(label) ?? 0) + 100 / labels.length);
  return shares;
}

/** "Models: opus went from 80% to 10% of requests". */
function shifted(
  subject: string,
  unit: string,
  before: readonly string[],
  after: readonly string[],
): string[] {
  const [was, is] = [sharesOf(before), sharesOf(after)];
  const moves = [...new Set([...was.keys(), ...is.keys()])]
    .map((label) => ({ label, from: was.get(label) ?? 0, to: is.get(label) ?? 0 }))
    .filter(({ from, to }) => Math.abs(to - from) >= LEAST_SHIFT_POINTS)
    .sort((a, b) => Math.abs(b.to - b.from) - Math.abs(a.to - a.from))
    .slice(0, MAX_NAMED)
    .map(({ label, from, to }) => `${label} from ${Math.round(from)}% to ${Math.round(to)}%`);
  return moves.length > 0 && before.length * after.length > 0
    ? [`${subject} shifted: ${moves.join(", ")} of ${unit}.`]
    : [];
}

function versionsShifted(before: Sessions, after: Sessions): string[] {
  const [was, is] = [before, after].map((side) => {
    const all = side
      .flatMap(({ version }) => version ?? [])
      .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    return all[all.length >> 1];
  });
  return was && is && was !== is
    ? [`The client's usual version went from ${oneLine(was, 20)} to ${oneLine(is, 20)}.`]
    : [];
}

/** What the logs show with no statistics: first the settings that took effect, then what else differs. */
export function observe(before: Sessions, after: Sessions): string[] {
  if (before.length === 0 || after.length === 0) return [];
  const both = <T>(read: (side: Sessions) => T): [T, T] => [read(before), read(after)];
  const [hourWas, hourIs] = both((side) => {
    const tasks = side.flatMap((session) => session.tasks);
    return Math.round((100 * sum(tasks, ({ hourLong }) => Number(hourLong))) / (tasks.length || 1));
  });
  const [prefixWas, prefixIs] = both((side) => median(side.map(({ prefix }) => prefix.tokens)));
  const projects = [...before, ...after].map(projectName);
  return [
    ...limits(before, after),
    ...(Math.abs(hourIs - hourWas) >= LEAST_SHIFT_POINTS
      ? [`The one-hour cache went from ${hourWas}% to ${hourIs}% of your prompts.`]
      : []),
    ...(Math.abs(prefixIs - prefixWas) > LEAST_PREFIX_CHANGE * prefixWas
      ? [
          `The system prompt and tools went from ${formatCount(prefixWas)} to ${formatCount(prefixIs)} tokens in a typical session.`,
        ]
      : []),
    ...shifted(
      "Models",
      "requests",
      ...both((side) => side.flatMap(({ requests }) => requests.map(({ model }) => modelName(model)))),
    ),
    ...versionsShifted(before, after),
    ...shifted("Projects", "sessions", projects.slice(0, before.length), projects.slice(before.length)),
  ];
}
