import { DEFAULT_PRICES } from "../core/defaults.ts";

/** The price for a log that names no model. */
export const FALLBACK_PRICE = DEFAULT_PRICES[0] as string;

export const DEFAULT_WHAT_IFS: readonly string[] = [
  "full",
  "mask:10",
  "cache-aware:10",
  "at-rest:10",
  "cap:2000",
  "summary:50000",
];

/** A summary that an agent can go on from takes pages, not sentences. */
export const DEFAULT_SUMMARY_TOKENS = 3000;

export const GROUPINGS = [
  "project",
  "model",
  "client",
  "branch",
  "folder",
  "effort",
  "day",
  "week",
  "month",
] as const;
export type Grouping = (typeof GROUPINGS)[number];
