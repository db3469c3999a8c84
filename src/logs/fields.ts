import { z } from "zod";
import { oneLine } from "../core/text.ts";
import type { LogSink, RecordedUsage } from "./types.ts";

// Clients change their logs with each release, so a field of an unexpected shape counts as missing.
export const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
export const text = optional(z.string());
/** A missing count is 0. One that is no count spoils the usage around it, which is then reported as missing. */
export const tokens = z
  .union([
    z.int().nonnegative(),
    z
      .string()
      .regex(/^\d{1,15}$/)
      .transform(Number),
  ])
  .nullish()
  .transform((count) => count ?? 0);

/** An ISO time, or seconds since 1970, as milliseconds. */
export const timeMs = optional(
  z
    .union([z.string().transform(Date.parse), z.number().transform((seconds) => seconds * 1000)])
    .pipe(z.number().min(0).max(8e15)),
);

const partSchema = z.object({ type: text, text });

/** The text of a string or of a list of parts. An image's tokens show only in the recorded input size. */
export function textOf(content: unknown, sink: LogSink): string {
  if (typeof content === "string") return content;
  if (content === undefined || content === null) return "";
  const parts: unknown[] = Array.isArray(content) ? content : [content];
  return parts
    .map((part) => {
      if (typeof part === "string") return part;
      const { type, text } = partSchema.safeParse(part).data ?? {};
      if (text !== undefined) return text;
      const media = /image|document|file|audio/.exec(type ?? "")?.[0];
      if (!media) return JSON.stringify(part);
      sink.passOver(media);
      return `[${media}]`;
    })
    .join("\n");
}

export const argumentsOf = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "");

export const unknownType = (type: string | undefined): string =>
  type === undefined ? "line with no type" : `unknown line type "${oneLine(type, 40)}"`;

/** Undefined for a call that was never billed. Parts are capped at their whole, so that no charge is negative. */
export function checkedUsage(usage: RecordedUsage): RecordedUsage | undefined {
  if (usage.inputTokens + usage.outputTokens === 0) return undefined;
  const cacheReadTokens = Math.min(usage.cacheReadTokens, usage.inputTokens);
  const cacheWriteTokens = Math.min(usage.cacheWriteTokens, usage.inputTokens - cacheReadTokens);
  return {
    ...usage,
    cacheReadTokens,
    cacheWriteTokens,
    hourWriteTokens: Math.min(usage.hourWriteTokens, cacheWriteTokens),
  };
}
