import { z } from "zod";
import { asTimeMs, asTokens, asUsd } from "./plain-fields.ts";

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
export const usd = anything.transform(asUsd);
export const timeMs = optional(z.unknown().transform(asTimeMs));
