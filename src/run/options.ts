import { z } from "zod";
import { ENCODINGS } from "../conversation/encodings.ts";
import { InputError } from "../core/errors.ts";

const fromOne = z.int().positive();
const fromZero = z.int().nonnegative();
const name = z.string().min(1);

const optionsSchema = z
  .strictObject({
    provider: name,
    model: name,
    helperModel: name,
    baseUrl: name,
    apiKeyEnv: name,
    requestTimeout: z.number().positive(),
    pull: z.boolean(),
    from: name,
    scenario: name,
    strategy: z.array(name).min(1).readonly(),
    agent: name,
    maxRequests: fromOne,
    ablate: z.boolean(),
    perturb: z.boolean(),
    summaryThreshold: fromZero,
    cacheMinPrefix: fromZero,
    contextWindow: fromOne,
    maxOutputTokens: fromOne,
    temperature: z.number().min(0).max(2),
    seed: fromZero,
    encoding: z.enum(ENCODINGS),
    price: z.array(name).min(1).readonly(),
    prices: name,
    like: name,
    thinkTime: z.number().nonnegative(),
    trials: z.union([fromOne, z.literal("auto")]),
    maxTrials: fromOne,
    maxTokens: fromOne,
    maxUsd: z.number().positive(),
    margin: z.number().min(0).lt(1),
    alpha: z.number().gt(0).max(0.5),
    concurrency: fromOne,
    shard: z
      .object({ index: fromOne, count: fromOne })
      .refine(({ index, count }) => index <= count, "index exceeds count"),
    resultsDir: name,
    resume: z.boolean(),
    allowCommands: z.boolean(),
    allowNetwork: z.boolean(),
    content: z.boolean(),
  })
  .partial();

/** The flags of `run`, in camel case. What is left out takes its default, or the saved run's value. */
export type RunOptions = z.infer<typeof optionsSchema>;

export const flagOf = (option: string): string =>
  `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export function checkOptions(options: RunOptions): RunOptions {
  const parsed = optionsSchema.safeParse(options);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path: [option], message }) =>
    option === undefined ? message : `Bad value for ${flagOf(String(option))}: ${message}.`,
  );
  throw new InputError(problems.join("\n"));
}

/** How a run talks to whoever started it. */
export interface Host {
  readonly env: Readonly<Record<string, string | undefined>>;
  notify(line: string): void;
  progress(label: string): { update(done: number, total: number): void; finish(): void };
  /** Called as each step is graded. */
  onGrade?(): void;
  /** Stops the run at once. What is finished stays saved. */
  readonly signal?: AbortSignal;
}
