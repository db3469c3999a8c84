import { z } from "zod";
import { SERVICE_TIERS } from "../conversation/cost-terms.ts";
import { ENCODINGS } from "../conversation/encodings.ts";
import type { Exchange } from "../conversation/exchange.ts";
import { PURPOSES, ROLES } from "../conversation/messages.ts";
import { priceCardSchema } from "../core/price-card.ts";
import { rulesSchema } from "../core/rules.ts";

export const JOURNAL_VERSION = 2;

const count = z.int().nonnegative();
const fromOne = z.int().positive();
const usd = z.number().nonnegative();
/** A text in memory; on disk, the hash of a `text` line above. */
const stored = z.string();

const settingsSchema = z.object({
  encoding: z.enum(ENCODINGS),
  temperature: z.number(),
  seed: z.int(),
  maxOutputTokens: fromOne,
  /** `--max-output-tokens`, where it was given and programs' requests are passed on. */
  programOutputTokens: fromOne.optional(),
  contextWindow: fromOne.optional(),
  summaryThreshold: count,
  cacheMinPrefix: count.optional(),
  thinkTimeSeconds: z.number().nonnegative(),
  /** Drawn from the user's logs, one before each step but the first. They take the place of `thinkTimeSeconds`. */
  pausesSeconds: z.array(z.number().nonnegative()).optional(),
  helperModel: z.string().optional(),
  margin: z.number(),
  alpha: z.number(),
  /** The agent of every strategy that names none. */
  agent: z.string().optional(),
  maxRequests: fromOne.optional(),
  /** Agents were offered the `test` tool. */
  offersTests: z.boolean().optional(),
  /** Every trial but the first varies what should not matter. */
  perturb: z.boolean().optional(),
});

const backendSchema = z.object({
  provider: z.string(),
  model: z.string(),
  helperModel: z.string(),
  contextWindow: fromOne.optional(),
  measuresModel: z.boolean(),
  /** For `replay`: the provider that first gave the replies. */
  recordedProvider: z.string().optional(),
});

/** An outside program, as it was found. */
const programSchema = z.object({
  name: z.string(),
  version: z.string().optional(),
  /** Of its agent file. */
  hash: z.string(),
  /** The name that it was told, or `own` if it was left on its default model. */
  model: z.string(),
  /** It lies in the repo, which therefore could not be hidden from it. */
  readsRepo: z.boolean().optional(),
  resumes: z.boolean(),
});

const headerSchema = z.object({
  type: z.literal("run"),
  version: z.literal(JOURNAL_VERSION),
  /** The version of the program that began the run. The first ones did not record it. */
  release: z.string().optional(),
  id: z.string(),
  startedAt: z.string(),
  scenario: z.object({
    name: z.string(),
    /** As typed: a built-in name or a path. */
    source: z.string(),
    stepsHash: z.string(),
    repoHash: z.string(),
    stepIds: z.array(z.string()).min(1),
    hasSmoke: z.boolean(),
    rules: rulesSchema.optional(),
    /** The scenario's `test` command, by which a run of the tests is known in a shell. */
    test: z.array(z.string()).optional(),
  }),
  strategies: z
    .array(
      z.object({
        name: z.string(),
        recipe: z.string(),
        agent: z.string().default("one-shot"),
        /** Where the arm names its own. */
        model: z.string().optional(),
        program: programSchema.optional(),
        /** Its name or path as typed, and the hash of its file. */
        addOn: z.object({ source: z.string(), hash: z.string() }).optional(),
      }),
    )
    .min(1),
  ablation: z.boolean(),
  /** Where the paths above were typed, relative to the run's folder. Absent if there are none. */
  folder: z.string().optional(),
  /** For a sweep: the folder of its offline round, relative to the run's. */
  screen: z.string().optional(),
  settings: settingsSchema,
  prices: z.array(priceCardSchema).min(1),
  /** The backend flags as typed, without credentials. */
  requested: z.object({
    provider: z.string(),
    model: z.string().optional(),
    baseUrl: z.string().optional(),
    apiKeyEnv: z.string().optional(),
    from: z.string().optional(),
    like: z.string().optional(),
    likeUnpriced: z.array(z.string()).optional(),
    pricesFile: z.string().optional(),
    allowCommands: z.boolean(),
  }),
  firstBackend: backendSchema,
});

/** How many trials are wanted. A resumed run adds another, and the last one holds. */
const planSchema = z.object({
  type: z.literal("plan"),
  trials: z.union([fromOne, z.literal("auto")]),
  maxTrials: fromOne,
  maxTokens: fromOne.optional(),
  maxUsd: z.number().positive().optional(),
  shard: z.object({ index: fromOne, count: fromOne }).optional(),
  /** Here, and not in the header, since a run that stopped for want of the network is resumed with it. */
  allowNetwork: z.boolean().optional(),
});

/** A trial starts on a backend. It starts again, as a new attempt, if that backend is lost. */
const attemptSchema = z.object({
  type: z.literal("attempt"),
  attempt: fromOne,
  trial: fromOne,
  backend: backendSchema,
});

const inArm = { attempt: fromOne, arm: z.string() };

const extras = {
  calls: z
    .array(z.object({ id: z.string(), name: z.string(), arguments: stored, echo: stored.optional() }))
    .optional(),
  reasoning: stored.optional(),
  echo: stored.optional(),
};

const messageSchema = z.object({
  role: z.enum(ROLES),
  content: stored,
  callId: z.string().optional(),
  isNote: z.boolean().optional(),
  ...extras,
});

export const toolsSchema = z.array(
  z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) }),
);

const callSchema = z.object({
  type: z.literal("call"),
  ...inArm,
  step: z.string(),
  index: count,
  purpose: z.enum(PURPOSES),
  model: z.string(),
  /** The model that a program's request named. */
  namedModel: z.string().optional(),
  /** An earlier call of the same arm and attempt. */
  parent: z.object({ step: z.string(), index: count }).optional(),
  kept: count,
  added: z.array(messageSchema),
  tools: stored.optional(),
  caching: z
    .object({
      breakpoints: z.array(z.object({ messages: count, lastsAnHour: z.boolean() })).optional(),
      lastsADay: z.boolean().optional(),
    })
    .optional(),
  outcome: z.discriminatedUnion("kind", [
    z.object({
      kind: z.literal("reply"),
      text: stored,
      ...extras,
      finish: z.enum(["stop", "length", "blocked", "aborted"]),
      inputTokens: count.optional(),
      cachedTokens: count.optional(),
      cacheWriteTokens: count.optional(),
      hourWriteTokens: count.optional(),
      tier: z.enum(SERVICE_TIERS).optional(),
      isUsOnly: z.boolean().optional(),
      billedUsd: usd.optional(),
      outputTokens: count.optional(),
      outputLimit: count.optional(),
      servedModel: z.string().optional(),
      notes: z.array(z.string()).optional(),
    }),
    z.object({ kind: z.literal("overflow"), detail: z.string() }),
  ]),
  durationMs: count,
});

/** What a tool gave for one of a reply's calls. */
const toolSchema = z.object({
  type: z.literal("tool"),
  ...inArm,
  step: z.string(),
  /** The model call's index, and the place among its tool calls. */
  index: count,
  position: count,
  name: z.string(),
  result: stored,
});

/** What an outside program did in one step. */
const workSchema = z.object({
  type: z.literal("work"),
  ...inArm,
  step: z.string(),
  /** Those that it changed. A deleted one has no text. */
  files: z.array(z.object({ path: z.string(), text: stored.nullable() })),
  /** The index of the call whose reply ended the step. */
  lastCall: count.optional(),
  filesSent: z.array(z.string()),
  hitRequestLimit: z.boolean().optional(),
  failure: z.string().optional(),
});

/** An outside program's arm starts again. Its lines so far are in no figure. */
const restartSchema = z.object({ type: z.literal("restart"), ...inArm });

const checked = { passed: z.boolean(), reason: z.string().optional(), output: stored };

const gradeSchema = z.object({
  type: z.literal("grade"),
  ...inArm,
  step: z.string(),
  ...checked,
  overflow: z.boolean(),
  task: stored.optional(),
  /** Whether code was run to grade it. A question, and an edit that could not be applied, have none. */
  ranCheck: z.boolean().optional(),
  /** For a failed step: the reply held no edit that applies, or no clear value. */
  unreadable: z.boolean().optional(),
  /** Null for a step with no `needs`, or one whose request was never answered. */
  missingNeeds: z.array(z.string()).nullable(),
  /** Every missing need is absent from the arm's whole repo and conversation too, so no strategy could have sent it. */
  needsUnmeetable: z.boolean().optional(),
  /** A missing need was in the arm's files, so the strategy could have sent it. */
  lackedFiles: z.boolean().optional(),
  /** The earlier steps whose failure is why this one failed. */
  blockedBy: z.array(z.string()).optional(),
  /** The agent was stopped at `--max-requests`, and the step graded as it stood. */
  hitRequestLimit: z.boolean().optional(),
  filesSent: z.array(z.string()),
  diff: stored,
});

const smokeSchema = z.object({ type: z.literal("smoke"), ...inArm, ...checked });

/** The most that a request can cost, written before it is sent. It counts as spent unless it is settled. */
const holdSchema = z.object({ type: z.literal("hold"), hold: fromOne, usd });

/** What that request did cost. */
const settleSchema = z.object({ type: z.literal("settle"), hold: fromOne, usd });

const endSchema = z.object({
  type: z.literal("end"),
  cause: z.enum(["done", "stopped", "strategy-failed", "interrupted"]),
  detail: z.string().optional(),
  /** The rates of the models that programs named, so that `--price own` needs no prices file later. */
  namedPrices: z.array(priceCardSchema).optional(),
});

export const lineSchema = z.discriminatedUnion("type", [
  headerSchema,
  planSchema,
  attemptSchema,
  callSchema,
  toolSchema,
  workSchema,
  restartSchema,
  gradeSchema,
  smokeSchema,
  holdSchema,
  settleSchema,
  endSchema,
  z.object({ type: z.literal("text"), hash: z.string(), text: z.string() }),
]);

export type Settings = z.infer<typeof settingsSchema>;
export type BackendFacts = z.infer<typeof backendSchema>;
export type Header = z.infer<typeof headerSchema>;
export type Plan = z.infer<typeof planSchema>;
export interface Call extends Exchange, Omit<z.infer<typeof callSchema>, keyof Exchange> {
  readonly model: string;
  readonly parent?: Call | undefined;
}
export type ToolResult = z.infer<typeof toolSchema>;
export type Work = z.infer<typeof workSchema>;
export type Grade = z.infer<typeof gradeSchema>;
export type Smoke = z.infer<typeof smokeSchema>;
export type End = z.infer<typeof endSchema>;
export type Line = z.infer<typeof lineSchema>;
export type Event = Exclude<Line, { type: "text" | "call" }> | Call;
