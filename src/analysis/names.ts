import { dirname, resolve, win32 } from "node:path";
import { hashText, oneLine } from "../core/text.ts";
import { projectOf } from "../logs/worktrees.ts";
import type { RecordedCosts } from "./session/recorded.ts";

const MAX_NAME_LENGTH = 80;
const ID_LENGTH = 8;

export const modelName = (model: string | undefined): string => oneLine(model ?? "unknown", MAX_NAME_LENGTH);

export const UNKNOWN_EFFORT = "unknown";
export const effortName = (effort: string | undefined): string =>
  oneLine(effort || UNKNOWN_EFFORT, MAX_NAME_LENGTH);

/** The model that took the most input. */
export function busiestModel({ requests }: Pick<RecordedCosts, "requests">): string {
  const input = new Map<string | undefined, number>();
  for (const { model, usage } of requests)
    input.set(model, (input.get(model) ?? 0) + (usage?.inputTokens ?? 1));
  return modelName([...input].sort(([, a], [, b]) => b - a)[0]?.[0]);
}

const twoDigits = (value: number): string => String(value).padStart(2, "0");

/** By the user's own clock, as `--since` is. */
export const localDate = (at: Date): string =>
  `${at.getFullYear()}-${twoDigits(at.getMonth() + 1)}-${twoDigits(at.getDate())}`;

export const localTime = (at: Date): string =>
  `${localDate(at)} ${twoDigits(at.getHours())}:${twoDigits(at.getMinutes())}`;

const projects = new WeakMap<RecordedCosts, string>();

/** The project that the agent worked in, or else where its log lies. */
export function projectFolder(session: RecordedCosts): string {
  const { project, source } = session;
  const folder =
    projects.get(session) ?? (project === undefined ? dirname(resolve(source)) : projectOf(project));
  projects.set(session, folder);
  return folder;
}

/** Splits at either kind of slash, as a log may come from another system. */
export const projectName = (session: RecordedCosts): string =>
  oneLine(win32.basename(projectFolder(session)) || projectFolder(session), MAX_NAME_LENGTH);

/** Each session's project. Two of one name are told apart by their paths. */
export function projectLabels(sessions: readonly RecordedCosts[]): string[] {
  const folders = new Map<string, Set<string>>();
  // One that is known by its name alone goes with the project of that name.
  for (const each of sessions.filter((each) => projectFolder(each) !== projectName(each)))
    folders.set(
      projectName(each),
      (folders.get(projectName(each)) ?? new Set<string>()).add(projectFolder(each)),
    );
  return sessions.map((each) =>
    ((folders.get(projectName(each))?.size ?? 1) === 1 ? projectName : projectFolder)(each),
  );
}

function shortId({ id, source }: RecordedCosts): string {
  if (id === undefined) return hashText(resolve(source)).slice(0, ID_LENGTH);
  // Other ids open with a time or a constant, and differ at their end.
  const isRandom = /^[\da-f]{8}-[\da-f]{4}-4/.test(id);
  return oneLine(isRandom ? id.slice(0, ID_LENGTH) : id.slice(-ID_LENGTH), ID_LENGTH);
}

/** "shop 2026-06-01 3ba36bca" for each session. No two are the same. */
export function sessionNames(sessions: readonly RecordedCosts[]): string[] {
  const uses = new Map<string, number>();
  return sessions.map((session) => {
    const startMs = session.requests.reduce(
      (first, { atMs }) => Math.min(first, atMs),
      Number.POSITIVE_INFINITY,
    );
    const name = [projectName(session), localDate(new Date(startMs)), shortId(session), session.label]
      .filter(Boolean)
      .join(" ");
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use > 1 ? `${name} (${use})` : name;
  });
}

/** Each model once. */
export const assumedPricesIn = (sessions: readonly RecordedCosts[]): RecordedCosts["assumedPrices"] => [
  ...new Map(
    sessions.flatMap(({ assumedPrices }) => assumedPrices).map((each) => [each.model, each]),
  ).values(),
];
