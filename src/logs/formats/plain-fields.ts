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
