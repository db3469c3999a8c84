import { parseDocument } from "yaml";
import { z } from "zod";
import { InputError, messageOf } from "../../core/errors.ts";
import { parseJson } from "../../core/parse-json.ts";
import { litellmPrices } from "./litellm.ts";
import type { PricesSource } from "./prices-source.ts";
import { asIsoDate, asNumber } from "./spellings.ts";

const rate = z.preprocess(
  (written) => asNumber(written, false),
  z.number("give dollars for a million tokens, as a plain number such as 0.15").nonnegative(),
);
const count = (least: number): z.ZodType<number> =>
  z.preprocess((written) => asNumber(written, true), z.number().int().min(least));
const date = z.preprocess(
  asIsoDate,
  z.iso.date("give a real date in a form that leaves no doubt, such as 2026-01-31"),
);

/** A key with nothing after it counts as absent. */
const withoutBlanks = (_key: unknown, value: unknown): unknown =>
  value === null || (typeof value === "string" && value.trim() === "") ? undefined : value;

const rates = {
  input: rate,
  output: rate,
  cacheRead: rate.optional(),
  cacheWrite: rate.optional(),
  cacheWrite1h: rate.optional(),
};

const modelSchema = z
  .strictObject({
    ...rates,
    tiers: z.array(z.strictObject({ aboveInputTokens: count(1), ...rates })).default([]),
    like: z.string().optional(),
    cache: z
      .strictObject({
        match: z.enum(["prefix", "breakpoint"]).default("prefix"),
        minPrefixTokens: count(0).default(0),
        stepTokens: count(1).default(1),
        lookBackBlocks: count(1).nullable().default(null),
        lifetimeSeconds: z.preprocess((written) => asNumber(written, true), z.number().positive()),
      })
      .optional(),
    source: z.string().trim().optional(),
    date: date.optional(),
  })
  .refine((model) => !model.cache || model.cacheRead !== undefined, {
    path: ["cacheRead"],
    message: "a model with cache rules needs this rate",
  });

const fileSchema = z.strictObject({
  models: z.record(z.string().min(1), modelSchema).refine((models) => Object.keys(models).length > 0, {
    message: "list at least one model",
  }),
});

export type OwnPrice = z.infer<typeof modelSchema>;

const EXAMPLE =
  "A prices file looks like: models: { my-model: { input: 0.20, output: 0.60 } }. LiteLLM's price file works too.";
/** YAML is read far more slowly than JSON. */
const MAX_YAML_LENGTH = 5 * 2 ** 20;

export interface OwnPrices {
  readonly models: ReadonlyMap<string, OwnPrice>;
  /** It is LiteLLM's list of every model, and not the user's choice of a few. */
  readonly isList: boolean;
}

export function parsePrices(source: PricesSource): OwnPrices {
  const listed = litellmPrices(parseJson(source.text));
  return listed.size > 0 ? { models: listed, isList: true } : { models: parseOwn(source), isList: false };
}

/** YAML is a superset of JSON, so one parser reads both. */
function parseOwn({ name, text }: PricesSource): Map<string, OwnPrice> {
  const refuse = (cause: string): InputError =>
    new InputError(`Bad prices file ${name}: ${cause}\n${EXAMPLE}`);
  if (text.length > MAX_YAML_LENGTH) throw refuse("it is over 5 MB, and not LiteLLM's file, whole");
  const document = parseDocument(text);
  const [syntaxError] = document.errors;
  if (syntaxError) throw refuse(syntaxError.message.split("\n")[0]?.replace(/:$/, "") ?? "");
  let data: unknown;
  try {
    data = document.toJS({ reviver: withoutBlanks });
  } catch (error) {
    throw refuse(messageOf(error));
  }
  const parsed = fileSchema.safeParse(data);
  if (parsed.success) return new Map(Object.entries(parsed.data.models));
  const problems = parsed.error.issues.map(
    ({ path, message }) => `${path.join(".") || "top level"}: ${message}`,
  );
  throw refuse(problems.slice(0, 5).join("; "));
}
