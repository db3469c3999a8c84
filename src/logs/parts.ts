import { type Entry, renderEntry } from "../conversation/transcript.ts";
import { sum } from "../core/sum.ts";
import type { Part } from "./session.ts";

/** Longer than any placeholder that a history part writes, so that a name is masked only if its text would be. */
const LONGEST_NAME = 24;
const NO_MARKS: Part["marks"] = [];

/** Finds the parts' names in a text that a history part has made of them. */
export const PART_NAME = /<#\d+>/g;

let partsMade = 0;

export function createPart(role: Part["role"], tokens: number, given: Partial<Part> = {}): Part {
  const {
    characters = 4 * tokens,
    localTokens = tokens,
    marks = NO_MARKS,
    tool,
    isFailure = false,
    entry,
  } = given;
  const content =
    given.content ?? `<#${String(++partsMade).padStart(Math.min(characters, LONGEST_NAME) - 3, "0")}>`;
  return { role, content, characters, localTokens, tokens, marks, tool, isFailure, entry };
}

export const resized = (part: Part, tokens: number): Part => createPart(part.role, tokens, part);

export const tokensOf = (parts: readonly { readonly tokens: number }[]): number =>
  sum(parts, ({ tokens }) => tokens);

/** The role and text of each part that an entry makes. */
export const piecesOf = (entry: Entry): [Part["role"], string][] =>
  entry.kind === "tool"
    ? [
        ["call", entry.call],
        ["result", entry.result],
      ]
    : [[entry.kind === "file" ? "note" : entry.kind, renderEntry(entry)]];

/** Empty where the text was not asked for. */
export function textOfPart({ role, entry }: Part): string {
  if (entry?.kind === "tool") return role === "call" ? entry.call : entry.result;
  return entry ? renderEntry(entry) : "";
}

/** So many characters from each end of a result, and a notice of so many tokens. */
export interface Cut {
  readonly head: number;
  readonly tail: number;
  readonly noticeTokens: number;
}

export function cutPart(part: Part, { head, tail, noticeTokens }: Cut, ratio: number): Part {
  const share = (head + tail) / part.characters;
  return createPart(part.role, Math.round(part.tokens * share + noticeTokens * ratio), {
    characters: head + tail + 4 * noticeTokens,
    localTokens: Math.round(part.localTokens * share + noticeTokens),
    marks: part.marks.filter(({ inHead, inTail }) => inHead <= head || inTail <= tail),
    tool: part.tool,
  });
}
