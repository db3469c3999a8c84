/** What tells a request from its copies in resumed or forked logs. A copy shares at least one of the ids. */
export type Claim = readonly [atMs: number, outputTokens: number, ...ids: string[]];

/** The output tokens to count for a request, or why it is not counted. */
export type Share = number | "copy" | "too early";

/**
 * Counts each request in the first log that holds it. A file that was cut during a reply has only its output so far,
 * so the first copy gets the largest count of them all. Give the logs oldest first.
 */
export function countOnce(logs: readonly (readonly Claim[])[], sinceMs: number): Share[][] {
  const shares: Share[] = [];
  const firstById = new Map<string, number>();
  for (const claims of logs) {
    for (const [atMs, outputTokens, ...ids] of claims) {
      let first: number | undefined;
      for (const id of ids) first ??= firstById.get(id);
      for (const id of ids) firstById.set(id, first ?? shares.length);
      shares.push(first !== undefined ? "copy" : atMs < sinceMs ? "too early" : outputTokens);
      const counted = first === undefined ? undefined : shares[first];
      if (typeof counted === "number" && outputTokens > counted) shares[first as number] = outputTokens;
    }
  }
  let start = 0;
  return logs.map(({ length }) => {
    start += length;
    return shares.slice(start - length, start);
  });
}
