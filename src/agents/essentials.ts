import type { Entry, Turn } from "../conversation/transcript.ts";

const GAP: Turn = { index: -1, entries: [{ kind: "note", text: "[earlier turns omitted]" }] };

const isFromModel = (entry: Entry | undefined): boolean => entry?.kind === "reply" || entry?.kind === "tool";

/**
 * What a history part kept between two tool rounds, with what the request cannot do without: the task that `first`
 * opened, and the results in `newest`, which the model has not yet seen.
 */
export function withEssentials(kept: readonly Turn[], first: Turn, newest: Turn): readonly Turn[] {
  const ofKind = ({ entries }: Turn, kind: Entry["kind"]): Entry[] =>
    entries.filter((entry) => entry.kind === kind);
  const hasLost = (turn: Turn, kind: Entry["kind"]): boolean =>
    ofKind(turn, kind).length > 0 &&
    !kept.some((each) => each.index === turn.index && ofKind(each, kind).length > 0);
  const turns = hasLost(first, "task")
    ? [
        ...kept.filter(({ index }) => index < first.index),
        { index: first.index, entries: ofKind(first, "task") },
        ...kept.filter(({ index }) => index >= first.index),
      ]
    : kept;
  return hasLost(newest, "tool")
    ? [...turns, { index: newest.index, entries: newest.entries.filter(isFromModel) }]
    : turns;
}

/** Providers want the user's side to speak first. */
export const withUserFirst = (turns: readonly Turn[]): readonly Turn[] =>
  isFromModel(turns.find(({ entries }) => entries.length > 0)?.entries[0]) ? [GAP, ...turns] : turns;
