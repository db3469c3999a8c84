import type { Excerpt } from "../../conversation/transcript.ts";
import type { Repo } from "../../repo/snapshot.ts";
import { bestFirst } from "./bm25.ts";
import { indexOf } from "./file-index.ts";
import { type Filling, grant, represent } from "./fill.ts";
import { unitsQuoted } from "./messages.ts";
import { createPacker, type Packed } from "./packer.ts";
import { type Query, readQuery } from "./query.ts";
import { reasonFor } from "./reasons.ts";
import { spread } from "./spread.ts";
import { targetsOf } from "./targets.ts";
import { abridged, hasTraceback } from "./task.ts";
import { wordsOf } from "./terms.ts";

export type { Query };

export interface Hit {
  readonly excerpt: Excerpt;
  readonly tokens: number;
  readonly reason: string;
}

/** Past this product of the task's words and the repo's source files, a name in the task is only a hint. */
const MAX_FOCUS = 3000;
/** A report quotes much, so the place of one message may take only this share of the budget. */
const REPORT_QUOTE_SHARE = 0.15;
/** A first line that is no sentence, with a new start below it: how issues are written. */
const TITLE_AND_BODY = /^.{0,200}[^.,:;?!\s]\n\s{0,9}([A-Z][a-z ]|[#<*>]|```)/;

/** What to send for a task: best first, one excerpt for each file, inside the budget. */
export async function searchRepo(repo: Repo, query: Query): Promise<readonly Hit[]> {
  const reading = await readQuery(repo, query);
  const { ranking } = reading;
  const packer = createPacker(query);
  const filling: Filling = { repo, packer, skip: query.skip, scoreUnit: ranking.scoreUnit };
  const isReport = readsAsReport(repo, query.task);
  const targets = isReport ? undefined : await targetsOf(query, reading);

  const [first] = bestFirst(targets?.wishes ?? []);
  // A target that is too big to send still shows where it is, before its neighbours take the room.
  if (first) represent(packer, first.unit.source, [first.unit], query.budgetTokens);
  const quoted = await unitsQuoted(repo, abridged(query.task), query.skip);
  for (const unit of quoted)
    represent(packer, unit.source, [unit], query.budgetTokens * (isReport ? REPORT_QUOTE_SHARE : 1));
  const isQuoted = ({ source }: Packed): boolean => quoted.some((unit) => unit.source === source);
  for (const source of targets?.files ?? []) packer.addFile(source);
  const granted = await grant(filling, targets?.wishes ?? spread(filling, query, reading, isReport));

  const places = new Map(ranking.files.map(({ file }, place) => [file, place]));
  const placeOf = (packed: Packed): number => {
    const place = places.get(packed.source.file) ?? 0;
    if (targets?.sources.has(packed.source)) return place - places.size - 1;
    return isQuoted(packed) && !isReport ? -1 : place;
  };
  return packer
    .finish((a, b) => placeOf(a) - placeOf(b))
    .map((packed) => ({
      excerpt: packed.excerpt,
      tokens: packed.tokens,
      reason: reasonFor(packed, reading, granted, isQuoted(packed)),
    }));
}

/** In a report, the code that is named is where the fault shows, and often not where it lies. */
function readsAsReport(repo: Repo, task: string): boolean {
  const sourceFiles = [...repo.values()].filter((file) => indexOf(file).role === "source").length;
  const maxFocus = TITLE_AND_BODY.test(task.trimStart()) ? MAX_FOCUS / 4 : MAX_FOCUS;
  return wordsOf(task).length * sourceFiles > maxFocus || hasTraceback(task);
}
