import type { Repo } from "../../repo/snapshot.ts";
import { definersOf, indexOf } from "./file-index.ts";
import { cluesOfRecent, merged, refersBack } from "./follow-up.ts";
import { type Ranking, rankFiles } from "./rank.ts";
import { abridged, type Clues, cluesIn } from "./task.ts";
import { countIn } from "./terms.ts";

export interface Query {
  readonly task: string;
  /** One text for each of the last few turns, oldest first: its task and reply, or a summary. */
  readonly recent: readonly string[];
  readonly budgetTokens: number;
  count(text: string): number;
  /** Paths that must not be chosen. */
  readonly skip: ReadonlySet<string>;
}

/** A query as the search understands it. */
export interface Reading {
  /** From the task alone. */
  readonly own: Clues;
  /** The same, with those of the recent turns where the task is a follow-up. */
  readonly clues: Clues;
  readonly isFollowUp: boolean;
  readonly ranking: Ranking;
}

export async function readQuery(repo: Repo, { task, recent, skip }: Query): Promise<Reading> {
  const own = cluesIn(repo, task);
  const isFollowUp = recent.length > 0 && needsEarlierTurns(repo, task, own);
  const clues = isFollowUp ? merged([own, cluesOfRecent(repo, recent)]) : own;
  return { own, clues, isFollowUp, ranking: await rankFiles(repo, abridged(task), clues, skip) };
}

function needsEarlierTurns(repo: Repo, task: string, { terms, names, files }: Clues): boolean {
  const indexes = [...repo.values()].map(indexOf);
  const hasTarget = files.size > 0 || [...names.keys()].some((name) => definersOf(name, indexes).length > 0);
  const matchesCode = [...terms.keys()].some((term) =>
    indexes.some(({ nameWords }) => countIn(nameWords, term) > 0),
  );
  return refersBack(task) || !(hasTarget || matchesCode);
}
