import { z } from "zod";
import { InputError } from "../core/errors.ts";

export interface ReadOptions {
  /** Files and folders. With none, the clients' usual folders. */
  readonly paths?: readonly string[];
  /** Price every request as these models; the first is primary. By default, each as its own model. */
  readonly price?: readonly string[];
  readonly prices?: string;
  /** A date, a date and time, or an age such as `7d`. */
  readonly since?: string;
  /** As `since`, and exclusive. */
  readonly until?: string;
  /** Only these projects, as `--by project` names them. */
  readonly project?: readonly string[];
  /** False neither reads nor writes the cache of each log's costs. */
  readonly cache?: boolean;
  readonly onProgress?: (doneBytes: number, totalBytes: number, largestLogBytes: number) => void;
}

export interface AnalyzeOptions extends ReadOptions {
  /** History parts, presets, recipes or module paths. Only the history part of each is used. */
  readonly strategy?: readonly string[];
  readonly summaryTokens?: number;
  /** Adds the start of each of the most expensive tool calls to the result. */
  readonly showText?: boolean;
  /** As `since`. Compares the sessions that began before it with those that began after. */
  readonly changedOn?: string;
  /** Compares the logs of `paths`, as before, with these, as after. */
  readonly versus?: readonly string[];
  /** Built-in names, or the paths of add-on files. Running one needs `allowCommands`. */
  readonly addOn?: readonly string[];
  readonly allowCommands?: boolean;
  /** Lets an add-on reach the network. */
  readonly allowNetwork?: boolean;
  /** Gets what should be said while the work goes on. */
  readonly onNotice?: (line: string) => void;
  readonly signal?: AbortSignal;
}

const names = z.array(z.string().min(1)).optional();

const optionsSchema = z.strictObject({
  paths: names,
  strategy: names,
  price: names,
  project: names,
  prices: z.string().min(1).optional(),
  since: z.string().optional(),
  until: z.string().optional(),
  summaryTokens: z.int().min(1).max(100_000).optional(),
  cache: z.boolean().optional(),
  showText: z.boolean().optional(),
  changedOn: z.string().optional(),
  versus: names,
  addOn: names,
  allowCommands: z.boolean().optional(),
  allowNetwork: z.boolean().optional(),
  onNotice: z.custom((value) => typeof value === "function").optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z.custom((value) => typeof value === "function").optional(),
});

export function checkOptions(options: AnalyzeOptions): void {
  const [issue] = optionsSchema.safeParse(options).error?.issues ?? [];
  if (issue) throw new InputError(`Bad option for analyze: ${[...issue.path, issue.message].join(": ")}.`);
}

const UNIT_MS: Readonly<Record<string, number>> = { h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const ANY_ZONE = { local: true, offset: true } as const;
const moment = z.union([
  z.iso.date(),
  z.iso.datetime(ANY_ZONE),
  z.iso.datetime({ ...ANY_ZONE, precision: z.TimePrecision.Minute }),
]);

/** A date means its local midnight. */
export function parseSince(text: string, nowMs = Date.now(), flag = "--since"): number {
  const [, amount, unit = ""] = /^(\d{1,5})([hdw])$/.exec(text) ?? [];
  if (amount) return nowMs - Number(amount) * (UNIT_MS[unit] ?? 0);
  if (moment.safeParse(text).success) return Date.parse(text.includes("T") ? text : `${text}T00:00`);
  throw new InputError(
    `Cannot read ${flag} "${text}". Give a date (2026-06-01), a time (2026-06-01T09:00Z) or an age (12h, 7d, 4w).`,
  );
}

export interface Period {
  readonly sinceMs: number;
  readonly untilMs: number;
}

export function parsePeriod({ since, until }: ReadOptions, nowMs = Date.now()): Period {
  const sinceMs = since === undefined ? Number.NEGATIVE_INFINITY : parseSince(since, nowMs);
  const untilMs = until === undefined ? Number.POSITIVE_INFINITY : parseSince(until, nowMs, "--until");
  if (untilMs > sinceMs) return { sinceMs, untilMs };
  throw new InputError(
    `--until ${until} is not after --since ${since}, so no request can lie between them. --until leaves out the moment that it names.`,
  );
}
