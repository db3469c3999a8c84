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

/** `tokens` is in the provider's units, calibrated from recorded input sizes. */
export interface LogBlock extends Block {
  readonly origin: Origin;
}

/** An entry as blocks of no size yet. A tool's call and its result are two, as masking changes only the second. */
export function piecesOf(entry: Entry, turn: number): LogBlock[] {
  const piece = (role: string, content: string, origin: Origin): LogBlock => ({
    role,
    content,
    tokens: 0,
    origin,
  });
  if (entry.kind === "tool") {
    return [
      piece("call", entry.call, { kind: "replies", turn }),
      piece("result", entry.result, { kind: "tool", turn, tool: entry }),
    ];
  }
  const kind = entry.kind === "task" ? "user" : entry.kind === "reply" ? "replies" : "context";
  return [piece(entry.kind, entry.text, { kind, turn })];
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

export const resized = ({ role, content, origin }: LogBlock, tokens: number): LogBlock => ({
  role,
  content,
  tokens,
  origin,
});

export const tokensOf = (blocks: readonly Block[]): number =>
  blocks.reduce((sum, { tokens }) => sum + tokens, 0);
