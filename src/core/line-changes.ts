import { createRequire } from "node:module";

/** Lines that go, from index `at`, and those that take their place. */
export interface LineChange {
  readonly at: number;
  readonly removed: readonly string[];
  readonly added: readonly string[];
}

/** Finding more changed lines than this takes too long, so the whole stretch then counts as one change. */
const MAX_CHANGED_LINES = 1000;

/** Where two lists of lines differ, in order. */
export function lineChanges(before: readonly string[], after: readonly string[]): LineChange[] {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [removed, added] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  if (removed.length + added.length === 0) return [];
  const { diffArrays } = createRequire(import.meta.url)("diff") as typeof import("diff");
  const runs = diffArrays(removed, added, { maxEditLength: MAX_CHANGED_LINES });
  if (!runs) return [{ at: head, removed, added }];
  const changes: { at: number; removed: string[]; added: string[] }[] = [];
  let at = head;
  for (const run of runs) {
    if (run.added || run.removed) {
      const last = changes.at(-1);
      const change = last && last.at + last.removed.length === at ? last : { at, removed: [], added: [] };
      if (change !== last) changes.push(change);
      const side = run.added ? "added" : "removed";
      change[side] = change[side].concat(run.value);
    }
    if (!run.added) at += run.value.length;
  }
  return changes;
}

/**
 * `after`, with each line that it shares with `before` taken from `originals`, which has one for each line of
 * `before`. `write` gives any other line, knowing the index of the one that it replaces or follows.
 */
export function keepingOriginals(
  before: readonly string[],
  after: readonly string[],
  originals: readonly string[],
  write: (line: string, near: number) => string,
): string[] {
  let copied = 0;
  const changed = lineChanges(before, after).flatMap(({ at, removed, added }) => {
    const kept = originals.slice(copied, at);
    copied = at + removed.length;
    return kept.concat(
      added.map((line, index) => write(line, Math.max(0, Math.min(at + index, copied - 1)))),
    );
  });
  return changed.concat(originals.slice(copied));
}
