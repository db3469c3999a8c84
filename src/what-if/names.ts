import { dirname, resolve, win32 } from "node:path";
import { hashText, oneLine } from "../core/text.ts";
import type { LoggedSession } from "../logs/read-sessions.ts";

const MAX_NAME_LENGTH = 80;
const ID_LENGTH = 8;
export const UNKNOWN_MODEL = "unknown";

export const modelName = (model: string | undefined): string =>
  oneLine(model ?? UNKNOWN_MODEL, MAX_NAME_LENGTH);

const twoDigits = (value: number): string => String(value).padStart(2, "0");

/** By the user's own clock, as `--since` is. */
export const localDate = (at: Date): string =>
  `${at.getFullYear()}-${twoDigits(at.getMonth() + 1)}-${twoDigits(at.getDate())}`;

/** Where the agent worked, or else where its log lies. */
export const projectFolder = ({ project, source }: LoggedSession): string =>
  project ?? dirname(resolve(source));

/** Splits at either kind of slash, as a log may come from another system. */
export const projectName = (session: LoggedSession): string =>
  oneLine(win32.basename(projectFolder(session)) || projectFolder(session), MAX_NAME_LENGTH);

function shortId({ id, source }: LoggedSession): string {
  if (id === undefined) return hashText(resolve(source)).slice(0, ID_LENGTH);
  // Other ids open with a time or a constant, and differ at their end.
  const isRandom = /^[\da-f]{8}-[\da-f]{4}-4/.test(id);
  return oneLine(isRandom ? id.slice(0, ID_LENGTH) : id.slice(-ID_LENGTH), ID_LENGTH);
}

/** "shop 2026-06-01 3ba36bca" for each session. No two are the same. */
export function sessionNames(sessions: readonly LoggedSession[]): string[] {
  const uses = new Map<string, number>();
  return sessions.map((session) => {
    const startMs = session.charges.reduce(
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
