import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import { asText, asTimeMs, asTokens, isFields } from "./plain-fields.ts";
import type { LogSink, RecordedUsage } from "./reader.ts";

// Clients change their logs with each release, so a field of an unexpected shape counts as missing.
export const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
export const text = optional(z.string());
export const anything = z.unknown().optional();
export const flag = optional(z.boolean());
/** The items of a list that fit the schema. */
export const listOf = <Schema extends z.ZodType>(schema: Schema) =>
  optional(z.array(optional(schema))).transform((items = []) => items.filter((item) => item !== undefined));
/** A missing count is 0. One that is no count spoils the usage around it, which is then reported as missing. */
export const tokens = anything.transform(asTokens).pipe(z.number());
export const timeMs = optional(z.unknown().transform(asTimeMs));

/** The text of a string or of a list of parts. An image's tokens show only in the recorded input size. */
export function textOf(content: unknown, sink: LogSink): string {
  if (typeof content === "string") return content;
  if (content === undefined || content === null) return "";
  const parts: unknown[] = Array.isArray(content) ? content : [content];
  return parts
    .map((part) => {
      if (typeof part === "string") return part;
      if (!isFields(part)) return JSON.stringify(part);
      if (typeof part.text === "string") return part.text;
      const media = /image|document|file|audio/.exec(asText(part.type) ?? "")?.[0];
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

export const NOTHING_USED: RecordedUsage = {
  inputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  outputTokens: 0,
  hourWriteTokens: 0,
};

export const combineUsage = (a: RecordedUsage, b: RecordedUsage, sign: 1 | -1): RecordedUsage => ({
  inputTokens: Math.max(0, a.inputTokens + sign * b.inputTokens),
  cacheReadTokens: Math.max(0, a.cacheReadTokens + sign * b.cacheReadTokens),
  cacheWriteTokens: Math.max(0, a.cacheWriteTokens + sign * b.cacheWriteTokens),
  outputTokens: Math.max(0, a.outputTokens + sign * b.outputTokens),
  hourWriteTokens: Math.max(0, a.hourWriteTokens + sign * b.hourWriteTokens),
});

/** For formats whose forks give a copy a new id: it keeps its time and its counts. */
export const idsByTime = (atMs: number | undefined, usage: RecordedUsage | undefined): string[] =>
  atMs === undefined || !usage
    ? []
    : [`${atMs}:${usage.inputTokens}:${usage.cacheReadTokens}:${usage.outputTokens}`];

/** A model that runs on the user's own machine keeps its server's name, so that it gets no hosted price. */
export const servedBy = (provider: string | undefined, model: string | undefined): string | undefined =>
  model && provider && /^(ollama|lm-?studio|llama\.?cpp)/i.test(provider) ? `${provider}/${model}` : model;

/** Undefined for a call that was never billed. Parts are capped at their whole, so that no charge is negative. */
export function checkedUsage(given: Partial<RecordedUsage>): RecordedUsage | undefined {
  const { inputTokens = 0, outputTokens = 0, hourWriteTokens = 0 } = given;
  if (inputTokens + outputTokens === 0) return undefined;
  const cacheReadTokens = Math.min(given.cacheReadTokens ?? 0, inputTokens);
  const cacheWriteTokens = Math.min(given.cacheWriteTokens ?? 0, inputTokens - cacheReadTokens);
  return {
    inputTokens,
    cacheReadTokens,
    cacheWriteTokens,
    outputTokens,
    hourWriteTokens: Math.min(hourWriteTokens, cacheWriteTokens),
  };
}
