import { normalName } from "./model-names.ts";

const MAX_NAME_LENGTH = 80;

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replace, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

const lastPart = (name: string): string => normalName(name.slice(name.lastIndexOf("/") + 1));

/** The names nearest to a mistyped or partial one, best first. Of equally near ones, the earlier comes first. */
export function nearestNames(typed: string, names: readonly string[]): string[] {
  const wanted = lastPart(typed).slice(0, MAX_NAME_LENGTH);
  return names
    .map((name) => {
      const distance = editDistance(wanted, lastPart(name));
      return { name, distance: lastPart(name).includes(wanted) ? Math.min(distance, 1.5) : distance };
    })
    .sort((a, b) => a.distance - b.distance)
    .map(({ name }) => name);
}
