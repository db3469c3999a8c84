export const DEFAULT_WHAT_IFS: readonly string[] = ["full", "mask:10", "cache-aware:10", "summary:50000"];

/** A summary that an agent can go on from takes pages, not sentences. */
export const DEFAULT_SUMMARY_TOKENS = 3000;
