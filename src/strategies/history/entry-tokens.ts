import { type Entry, renderEntry } from "../../conversation/transcript.ts";
import type { Helpers } from "../types.ts";

export const entryTokens = (entry: Entry, { count, countEntry }: Helpers): number =>
  countEntry?.(entry) ??
  count(renderEntry(entry)) + (entry.kind === "task" && entry.replyForm ? count(entry.replyForm) : 0);
