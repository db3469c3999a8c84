import type { BackendFacts, Call, End, Grade, Header, Plan, Smoke, ToolResult, Work } from "./events.ts";

export interface Attempt {
  readonly attempt: number;
  readonly trial: number;
  readonly backend: BackendFacts;
  readonly calls: Call[];
  readonly toolResults: ToolResult[];
  readonly works: Work[];
  /** For each time that an arm started again: the calls that it had made. */
  readonly abandoned: Call[][];
  readonly grades: Grade[];
  readonly smokes: Smoke[];
}

export const newAttempt = ({
  attempt,
  trial,
  backend,
}: Pick<Attempt, "attempt" | "trial" | "backend">): Attempt => ({
  attempt,
  trial,
  backend,
  calls: [],
  toolResults: [],
  works: [],
  abandoned: [],
  grades: [],
  smokes: [],
});

export function restartArm(attempt: Attempt, arm: string): void {
  const { calls, toolResults, works, grades, smokes, abandoned } = attempt;
  const made = calls.filter((call) => call.arm === arm);
  if (made.length > 0) abandoned.push(made);
  for (const lines of [calls, toolResults, works, grades, smokes]) {
    for (let at = lines.length - 1; at >= 0; at--) if (lines[at]?.arm === arm) lines.splice(at, 1);
  }
}

/** Every call in the journal, whether or not it is in the figures. */
export const allCalls = (attempts: readonly Attempt[]): Call[] =>
  attempts.flatMap(({ calls, abandoned }) => [...abandoned.flat(), ...calls]);

/** What one request to a paid provider cost, or with no counts from it, the most that it could have. */
export interface Spend {
  readonly usd: number;
  readonly isWorstCase: boolean;
}

/** A journal as it is read: its facts, grouped by attempt. */
export interface RunRecord {
  readonly folder: string;
  readonly header: Header;
  readonly plan: Plan;
  readonly attempts: readonly Attempt[];
  readonly spends: readonly Spend[];
  /** How the run ended under its last plan; undefined if it was killed or is still going. */
  readonly end: End | undefined;
  /** A strategy has failed at some point, so its module may have been mended since. */
  readonly strategyFailed: boolean;
}

export function isComplete({ grades, smokes }: Attempt, { strategies, scenario }: Header): boolean {
  return (
    grades.length === strategies.length * scenario.stepIds.length &&
    smokes.length === (scenario.hasSmoke ? strategies.length : 0)
  );
}

type Named = Pick<BackendFacts, "provider" | "model">;

export const sameBackend = (a: Named, b: Named): boolean => a.provider === b.provider && a.model === b.model;

export const lastBackend = ({ attempts, header }: RunRecord): BackendFacts =>
  attempts.at(-1)?.backend ?? header.firstBackend;

/** The trials that figures come from, in order: the complete ones of the backend that has the most. */
export function countedTrials(record: RunRecord): Attempt[] {
  const byBackend = new Map<string, Attempt[]>();
  for (const attempt of record.attempts.filter((each) => isComplete(each, record.header))) {
    const key = `${attempt.backend.provider} ${attempt.backend.model}`;
    byBackend.set(key, [...(byBackend.get(key) ?? []), attempt]);
  }
  const most = [...byBackend.values()].reduce(
    (best, group) => (group.length >= best.length ? group : best),
    [],
  );
  return most.toSorted((a, b) => a.trial - b.trial);
}

/** The backend that the figures come from, or with no complete trial, the last one tried. */
export const countedBackend = (record: RunRecord): BackendFacts =>
  countedTrials(record)[0]?.backend ?? lastBackend(record);
