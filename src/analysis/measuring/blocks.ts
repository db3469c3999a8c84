import type { Block } from "../../accounting/cache/simulator.ts";
import type { Entry } from "../../conversation/transcript.ts";
import type { Spending } from "../types.ts";

/** A thing in a log that takes up input. It stays the same object when its size is revised. */
export interface Origin {
  readonly kind: Exclude<Spending["kind"], "output" | "side">;
  /** Position in the log of the request that it came with, from 1. */
  readonly turn: number;
  /** The call, for a tool's output. */
  readonly tool?: Extract<Entry, { kind: "tool" }>;
}

/** `tokens` is in the provider's units, found from the recorded input sizes. */
export interface LogBlock extends Block {
  readonly origin: Origin;
}

/** One call to the model, as its difference from the conversation's previous one. */
export interface Prompt {
  /** The logged request that it is, or is made for, by its place in the conversation. */
  readonly turn: number;
  /** A rewrite adds the others: that request again after a compaction or a re-read, and a helper's, which has no blocks. */
  readonly purpose: "logged" | "compaction" | "reread" | "helper";
  /** How many of the previous call's blocks open it. */
  readonly kept: number;
  readonly added: readonly LogBlock[];
  readonly inputTokens: number;
  /** Output that the log does not hold: a summary, or the calls that read again. */
  readonly outputTokens: number;
  /** A rewrite has changed something that was sent before. */
  readonly changesPast: boolean;
}

/** An entry as blocks of no size yet. A tool's call and its result are two, as masking changes only the second. */
export function piecesOf(entry: Entry, turn: number): LogBlock[] {
  if (entry.kind === "tool") {
    return [
      { role: "call", content: entry.call, tokens: 0, origin: { kind: "replies", turn } },
      { role: "result", content: entry.result, tokens: 0, origin: { kind: "tool", turn, tool: entry } },
    ];
  }
  const kind = entry.kind === "task" ? "user" : entry.kind === "reply" ? "replies" : "context";
  return [{ role: entry.kind, content: entry.text, tokens: 0, origin: { kind, turn } }];
}

/** Input that the provider counted and the log does not show. */
export function unseenBlock(
  kind: "prefix" | "unlogged",
  tokens: number,
  turn: number,
  content = "",
): LogBlock {
  return { role: kind, content, tokens, origin: { kind, turn } };
}

export function resized({ role, content, origin }: LogBlock, tokens: number): LogBlock {
  return { role, content, tokens, origin };
}

export const tokensOf = (blocks: readonly Block[]): number =>
  blocks.reduce((sum, { tokens }) => sum + tokens, 0);

/** Setting `length` is a call into the engine, which is slow for the few items that mostly go. */
export function shorten(list: unknown[], length: number): void {
  while (list.length > length) list.pop();
}
