import type { Session } from "../../logs/session.ts";

/** Where a request stands in its session. A call that is logged without its messages has a depth and a turn of 0. */
export interface Place {
  /** Its number in its thread, from 1, and in its log file. */
  readonly depth: number;
  readonly turn: number;
  readonly isSubagent: boolean;
  readonly followsCompaction: boolean;
}

export const NO_PLACE: Place = { depth: 0, turn: 0, isSubagent: false, followsCompaction: false };

/** One for each counted request, in order. */
export function placesIn({ conversations }: Session): Place[] {
  const counts = new Map<string, number>();
  const next = (key: string): number => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) as number;
  return conversations.flatMap(({ path, thread, isSubagent, requests }) => {
    const key = `${path}\n${thread}`;
    return requests.flatMap(({ isCounted }, at) => {
      const [depth, turn] = [next(key), next(path)];
      return isCounted ? { depth, turn, isSubagent, followsCompaction: at === 0 && depth > 1 } : [];
    });
  });
}
