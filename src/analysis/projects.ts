import { InputError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { projectFolder, projectLabels, projectName } from "./names.ts";
import type { ReadOptions } from "./options.ts";
import type { RecordedCosts } from "./session/recorded.ts";

const MAX_LISTED = 50;

/** A name stands for every project of that name, such as each person's checkout. A path stands for one. */
const namesOf = (session: RecordedCosts): string[] => [projectName(session), projectFolder(session)];

export const isInProjects = (session: RecordedCosts, { project = [] }: ReadOptions): boolean =>
  project.length === 0 || namesOf(session).some((name) => project.includes(name));

/** Refuses a `--project` that none of these sets of logs has. */
export function checkProjects(
  { project = [], since }: ReadOptions,
  ...sets: readonly { readonly found: readonly RecordedCosts[] }[]
): void {
  const found = sets.flatMap((logs) => logs.found);
  const unknown = project.find((name) => !found.some((session) => namesOf(session).includes(name)));
  if (unknown === undefined) return;
  const known = [...new Set(projectLabels(found))].sort().map((label) => `\n  ${oneLine(label, 200)}`);
  const more = known.length > MAX_LISTED ? "\n--by project lists the rest." : "";
  throw new InputError(
    `No log${since === undefined ? "" : ` since ${since}`} is of a project named "${oneLine(unknown, 200)}".` +
      (known.length > 0 ? ` Give --project one of these:${known.slice(0, MAX_LISTED).join("")}${more}` : ""),
  );
}
