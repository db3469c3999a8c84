import { oneLine } from "../../core/text.ts";
import type { LogSink, RecordedCost, RecordedUsage } from "./reader.ts";

// The rules of fields.ts as plain functions, for what is read on every line: there a schema costs more than the parsing.

export type Fields = Readonly<Record<string, unknown>>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asText = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** The items of a list that `read` makes something of. */
export function asList<Item>(value: unknown, read: (item: unknown) => Item | undefined): Item[] {
  return Array.isArray(value) ? value.map(read).filter((item) => item !== undefined) : [];
}

/** A missing count is 0. Undefined for one that is no count. */
export function asTokens(value: unknown): number | undefined {
  if (typeof value === "number") return Number.isSafeInteger(value) && value >= 0 ? value : undefined;
  if (value === undefined || value === null) return 0;
  return typeof value === "string" && /^\d{1,15}$/.test(value) ? Number(value) : undefined;
}

/** As seconds this is the year 5138, and as milliseconds 1973. */
const LEAST_EPOCH_MS = 1e11;
const MAX_EPOCH_MS = 8e15;

/** An ISO time, or seconds or milliseconds since 1970, as milliseconds. */
export function asTimeMs(value: unknown): number | undefined {
  let ms = Number.NaN;
  if (typeof value === "string") ms = Date.parse(value);
  if (typeof value === "number") ms = value < LEAST_EPOCH_MS ? value * 1000 : value;
  return ms >= 0 && ms <= MAX_EPOCH_MS ? ms : undefined;
}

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

/** False where the version is unknown. */
export const isBefore = (version: string | undefined, release: string): boolean =>
  version !== undefined && /^\d/.test(version) && version.localeCompare(release, "en", { numeric: true }) < 0;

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

/** Undefined for zero too, which clients write where they know no price. */
export const asUsd = (value: unknown): number | undefined =>
  typeof value === "number" && value > 0 && Number.isFinite(value) ? value : undefined;

export function addCosts(a: RecordedCost, b: RecordedCost): RecordedCost {
  const [x, y] = [a.usdByKind, b.usdByKind];
  return {
    usage: combineUsage(a.usage, b.usage, 1),
    usd: a.usd + b.usd,
    usdByKind: x &&
      y && {
        input: x.input + y.input,
        cacheRead: x.cacheRead + y.cacheRead,
        cacheWrite: x.cacheWrite + y.cacheWrite,
        output: x.output + y.output,
      },
  };
}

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
