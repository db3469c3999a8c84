import type { Request } from "../../logs/session.ts";
import { type LogBlock, resized } from "./blocks.ts";

export interface Shrink {
  /** The first earlier turn whose blocks changed size. */
  readonly revisedFromTurn: number | undefined;
  /** True where the place of the change is unknown, so that no more than the fixed prefix is taken to be cached. */
  readonly rewritten: boolean;
}

export const NO_SHRINK: Shrink = { revisedFromTurn: undefined, rewritten: false };

/** Takes up to `tokens` out of the chosen blocks, in the order given. Returns what is still to be taken. */
function take(groups: readonly LogBlock[][], tokens: number, chosen: (block: LogBlock) => boolean): number {
  let remaining = tokens;
  for (const blocks of groups) {
    for (const [index, block] of blocks.entries()) {
      if (remaining === 0) return 0;
      if (block.tokens === 0 || !chosen(block)) continue;
      const taken = Math.min(remaining, block.tokens);
      blocks[index] = resized(block, block.tokens - taken);
      remaining -= taken;
    }
  }
  return remaining;
}

/** Claude keeps earlier thinking from Opus 4.5 and Sonnet 4.6 on (github.com/anthropics/skills, prompt-caching.md). */
const KEEPS_THINKING = /claude-(opus-(4-[5-9]|[5-9])|sonnet-(4-[6-9]|[5-9])|fable|mythos)/;

export function dropsThinking({ model = "", added }: Request): boolean {
  return !KEEPS_THINKING.test(model) && added.some(({ role, content }) => role === "user" && content !== "");
}

const isUnlogged = ({ role }: LogBlock): boolean => role === "unlogged";

/**
 * A request came out shorter than the one before, by `tokens` once its additions are allowed for. Revises the
 * blocks in place, by the two things that clients and providers are known to do:
 * - When the user speaks, some models drop the thinking done since the user last spoke.
 * - Otherwise old tool output is cleared, oldest first.
 */
export function shrinkHistory(
  prefix: LogBlock[],
  turns: readonly LogBlock[][],
  newest: LogBlock[],
  tokens: number,
  mayDropThinking: boolean,
): Shrink {
  if (mayDropThinking) {
    const lastTask = Math.max(
      0,
      turns.findLastIndex((blocks) => blocks.some(({ role }) => role === "task")),
    );
    const since = turns.slice(lastTask);
    const unlogged = since.flat().reduce((sum, block) => sum + (isUnlogged(block) ? block.tokens : 0), 0);
    if (unlogged >= tokens) {
      take(since, tokens, isUnlogged);
      return { revisedFromTurn: lastTask, rewritten: false };
    }
  }
  const afterOutput = take(turns, tokens, ({ role }) => role === "result");
  take([...turns, newest, prefix], afterOutput, () => true);
  return { revisedFromTurn: 0, rewritten: true };
}
