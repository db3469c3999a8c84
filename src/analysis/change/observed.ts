import { median } from "../../accounting/statistics/sample.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import type { Change } from "../findings.ts";
import { effortName, modelName, projectName } from "../names.ts";
import type { SessionCosts } from "../session/costs.ts";
import type { RequestCost } from "../session/recorded.ts";

type Sessions = readonly SessionCosts[];

/**
 * A limit shows only if it would be a rare chance that all the largest values fall on one side. Less is asked where
 * nearly every session on that side passes it.
 */
const CHANCE = 0.0005;
const CHANCE_IF_USUAL = 0.005;
const USUAL_SHARE = 0.8;
/** Standard deviations of a sum of ranks: one chance in a thousand. */
const RARE_DEVIATIONS = 3.3;
const LEAST_SETTING_POINTS = 20;
const LEAST_SHIFT_POINTS = 10;
const LEAST_PRICE_CHANGE = 0.01;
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
  tries: number,
): string[] {
  const passing = (capped: readonly number[], free: readonly number[]) => {
    const limit = roundedUp(largest(capped));
    const count = free.filter((value) => value > limit).length;
    let odds = 1;
    for (let at = 0; at < count; at++) odds *= (free.length - at) / (free.length + capped.length - at);
    const isRare =
      limit > 0 &&
      count >= 2 &&
      odds * tries < (count >= USUAL_SHARE * free.length ? CHANCE_IF_USUAL : CHANCE);
    return (
      isRare && { limit: `${formatCount(limit)} ${unit}`, sessions: `${count} of ${free.length} sessions` }
    );
  };
  const [set, lifted] = [passing(after, before), passing(before, after)];
  if (set) return [`No ${what} has passed ${set.limit} since; one did in ${set.sessions} before.`];
  return lifted ? [`No ${what} passed ${lifted.limit} before; one has in ${lifted.sessions} since.`] : [];
}

const largestRequest = ({ requests }: SessionCosts): number =>
  largest(requests.map(({ usage, requests }) => (requests === 1 && usage?.inputTokens) || 0));

function limits(before: Sessions, after: Sessions): string[] {
  const tools = [...new Set(before.flatMap(({ longestResults }) => Object.keys(longestResults)))];
  const results = (side: Sessions, tool: string): number[] =>
    side.flatMap(({ longestResults }) => longestResults[tool] ?? []);
  return [
    ...limitShown(before.map(largestRequest), after.map(largestRequest), "request", "tokens", 1),
    ...tools
      .flatMap((tool) =>
        limitShown(
          results(before, tool),
          results(after, tool),
          `${oneLine(tool, 40)} result`,
          "characters",
          tools.length,
        ),
      )
      .slice(0, MAX_NAMED),
  ];
}

/** Whether a figure of each session sets the sides apart: wholly, or by more than chance does (Mann and Whitney's test). */
function differs(before: readonly number[], after: readonly number[]): boolean {
  const pairs = before.length * after.length;
  const all = [...before, ...after];
  const lead = sum(before, (old) => sum(after, (now) => Math.sign(now - old))) / 2;
  const counts = new Map<number, number>();
  for (const value of all) counts.set(value, (counts.get(value) ?? 0) + 1);
  if (Math.abs(lead) === pairs / 2) return pairs > 0 && (counts.size === 2 || pairs >= 9);
  const ties = sum([...counts.values()], (count) => count ** 3 - count) / (all.length * (all.length - 1));
  return Math.abs(lead) > RARE_DEVIATIONS * Math.sqrt((pairs * (all.length + 1 - ties)) / 12);
}

/** "The one-hour cache went from 0% to 90% of your prompts", where `flagsOf` says which of a session's had it. */
function switched(
  before: Sessions,
  after: Sessions,
  subject: string,
  unit: string,
  flagsOf: (session: SessionCosts) => boolean[],
): string[] {
  const pct = (flags: readonly boolean[]): number => Math.round((100 * sum(flags, Number)) / flags.length);
  const [was = [], is = []] = [before, after].map((side) =>
    side.map(flagsOf).filter(({ length }) => length > 0),
  );
  const [from, to] = [pct(was.flat()), pct(is.flat())];
  return Math.abs(to - from) >= LEAST_SETTING_POINTS && differs(was.map(pct), is.map(pct))
    ? [`${subject} went from ${from}% to ${to}% of your ${unit}.`]
    : [];
}

function effortsSwitched(before: Sessions, after: Sessions): string[] {
  const effortsOf = ({ requests }: SessionCosts): string[] => requests.flatMap(({ effort }) => effort ?? []);
  return [...new Set(after.flatMap(effortsOf))].flatMap((level) =>
    switched(before, after, `The effort "${effortName(level)}"`, "requests", (session) =>
      effortsOf(session).map((effort) => effort === level),
    ),
  );
}

function prefixChanged(before: Sessions, after: Sessions): string[] {
  const [was = [], is = []] = [before, after].map((side) => side.map(({ prefix }) => prefix.tokens));
  const [from, to] = [median(was), median(is)];
  return Math.abs(to - from) > LEAST_PREFIX_CHANGE * from && differs(was, is)
    ? [
        `The system prompt and tools went from ${formatCount(from)} to ${formatCount(to)} tokens in a typical session.`,
      ]
    : [];
}

/** "Models shifted: opus from 80% to 10% of the cost ($40 to $2)", for those whose share of the dollars moved most. */
function shifted(
  before: Sessions,
  after: Sessions,
  subject: string,
  labelOf: (session: SessionCosts) => (request: RequestCost) => string,
): string[] {
  const spending = (side: Sessions) => {
    const byLabel = new Map<string, number>();
    for (const session of side) {
      const label = labelOf(session);
      for (const each of session.requests)
        byLabel.set(label(each), (byLabel.get(label(each)) ?? 0) + each.usd);
    }
    const total = sum([...byLabel.values()]);
    const usd = (label: string): number => byLabel.get(label) ?? 0;
    return { labels: [...byLabel.keys()], usd, pct: (label: string): number => (100 * usd(label)) / total };
  };
  const [was, is] = [spending(before), spending(after)];
  const points = (label: string): number => Math.abs(is.pct(label) - was.pct(label));
  const moves = [...new Set([...was.labels, ...is.labels])]
    .filter((label) => points(label) >= LEAST_SHIFT_POINTS)
    .sort((a, b) => points(b) - points(a))
    .slice(0, MAX_NAMED)
    .map(
      (label, at) =>
        `${label} from ${Math.round(was.pct(label))}% to ${Math.round(is.pct(label))}%${at === 0 ? " of the cost" : ""} ` +
        `(${formatUsd(was.usd(label))} to ${formatUsd(is.usd(label))})`,
    );
  return moves.length > 0 ? [`${subject} shifted: ${moves.join(", ")}.`] : [];
}

function pricesChanged(before: Sessions, after: Sessions): string[] {
  const [was = 1, is = 1] = [before, after].map(
    (side) =>
      sum(side, ({ requests }) => sum(requests, ({ usd }) => usd)) /
      sum(side, ({ levelledUsd }) => sum(levelledUsd)),
  );
  return Math.abs(is / was - 1) >= LEAST_PRICE_CHANGE
    ? [
        "The provider's prices differed between the two sides. The percentages leave that out: they price both at the same rates.",
      ]
    : [];
}

function versionsShifted(before: Sessions, after: Sessions): string[] {
  const inOrder = (side: Sessions): string[] =>
    side.flatMap(({ version }) => version ?? []).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const [was, is, all] = [inOrder(before), inOrder(after), [...new Set(inOrder([...before, ...after]))]];
  const [from, to] = [was[was.length >> 1], is[is.length >> 1]];
  const rankOf = (version: string): number => all.indexOf(version);
  return from && to && from !== to && differs(was.map(rankOf), is.map(rankOf))
    ? [`The client's usual version went from ${oneLine(from, 20)} to ${oneLine(to, 20)}.`]
    : [];
}

/** What the logs show outright: first the settings that took hold, then what else differs. */
export function observe(
  before: Sessions,
  after: Sessions,
): Pick<Change, "observed" | "settingsShown" | "largestRequests"> {
  const largestRequests = [largest(before.map(largestRequest)), largest(after.map(largestRequest))] as const;
  if (before.length === 0 || after.length === 0) return { observed: [], settingsShown: 0, largestRequests };
  const settings = [
    ...limits(before, after),
    ...switched(before, after, "The one-hour cache", "prompts", ({ tasks }) =>
      tasks.map(({ hourLong }) => hourLong),
    ),
    ...switched(before, after, "The fast tier", "requests", ({ requests }) =>
      requests.map(({ isFast }) => isFast),
    ),
    ...effortsSwitched(before, after),
    ...prefixChanged(before, after),
  ];
  const others = [
    ...shifted(
      before,
      after,
      "Models",
      () =>
        ({ model }) =>
          modelName(model),
    ),
    ...shifted(before, after, "Projects", (session) => {
      const name = projectName(session);
      return () => name;
    }),
    ...pricesChanged(before, after),
    ...versionsShifted(before, after),
  ];
  return { observed: [...settings, ...others], settingsShown: settings.length, largestRequests };
}
