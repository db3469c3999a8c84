import type { CacheRules } from "../../core/price-card.ts";

/** A piece of a prompt that a breakpoint can follow: a message, a tool call, a tool's result. */
export interface Block {
  readonly role: string;
  readonly content: string;
  readonly tokens: number;
}

export interface CacheRequest<B extends Block> {
  readonly blocks: readonly B[];
  readonly atSeconds: number;
  readonly rules: CacheRules;
  /** Leading blocks known to equal those of this cache's previous request. It only saves comparing them. */
  readonly unchangedBlocks?: number;
  /** Leading blocks that the client never changes. By default, all but the last of a conversation's first request. */
  readonly fixedBlocks?: number;
  /** The breakpoints that the client sent, each after so many blocks. Without them, well-placed ones are assumed. */
  readonly breakpoints?: readonly { readonly blocks: number; readonly lifetimeSeconds: number }[] | undefined;
}

export interface CacheUse {
  readonly readTokens: number;
  readonly writeTokens: number;
}

/** One prefix that was sent. Together they form a tree, so a request is matched against all earlier ones at once. */
interface Prefix<B> {
  readonly block: B | undefined;
  readonly parent: Prefix<B> | undefined;
  /** Its children as a chain, newest first: an array for each prefix would double what the tree takes. */
  newestChild: Prefix<B> | undefined;
  readonly olderSibling: Prefix<B> | undefined;
  readonly depth: number;
  /** The same, with a run of parallel tool calls or results as one. A breakpoint looks back over these. */
  readonly position: number;
  readonly tokens: number;
  /** The end of the fixed prefix, and the last place where history was rewritten, on the way here. */
  fixed: Prefix<B> | undefined;
  readonly fork: Prefix<B> | undefined;
  expiresAtSeconds: number;
}

const NEVER_STORED = Number.NEGATIVE_INFINITY;

const TOOL_ROLES = new Set(["tool", "call", "result"]);
const isOfTool = (block: Block | undefined): boolean => TOOL_ROLES.has(block?.role ?? "");

const sameBlock = (a: Block | undefined, b: Block | undefined): boolean =>
  a === b || (a?.tokens === b?.tokens && a?.role === b?.role && a?.content === b?.content);

function keepUntil<B>(prefix: Prefix<B>, seconds: number): void {
  prefix.expiresAtSeconds = Math.max(prefix.expiresAtSeconds, seconds);
}

function grow<B extends Block>(parent: Prefix<B>, block: B): Prefix<B> {
  const child: Prefix<B> = {
    block,
    parent,
    newestChild: undefined,
    olderSibling: parent.newestChild,
    depth: parent.depth + 1,
    position: parent.position + Number(!(isOfTool(block) && isOfTool(parent.block))),
    tokens: parent.tokens + block.tokens,
    fixed: parent.fixed,
    fork: parent.newestChild ? parent : parent.fork,
    expiresAtSeconds: NEVER_STORED,
  };
  parent.newestChild = child;
  return child;
}

/**
 * One model's prompt cache, starting cold. Call the result for each request, in order of time. The work for a
 * request grows with what changed since the previous one, not with its length.
 * `overlap` gives the leading tokens that two different blocks share, where their tokens are known.
 * `onPlaced` hears after how many blocks each of a request's breakpoints stands.
 */
export function createCache<B extends Block>(
  overlap: (a: B, b: B) => number = () => 0,
  onPlaced?: (depths: number[]) => void,
): (request: CacheRequest<B>) => CacheUse {
  const root: Prefix<B> = {
    block: undefined,
    parent: undefined,
    newestChild: undefined,
    olderSibling: undefined,
    depth: 0,
    position: 0,
    tokens: 0,
    fixed: undefined,
    fork: undefined,
    expiresAtSeconds: NEVER_STORED,
  };
  /** The prefixes of the previous request, shortest first. */
  const path: Prefix<B>[] = [];
  /** Under prefix matching the whole path expires together; a prefix is stamped only as it leaves the path. */
  let pathExpiresAtSeconds = NEVER_STORED;

  /** Moves the path to the longest prefix of `blocks` that was sent before. Returns how much of it stayed. */
  function follow({ blocks, unchangedBlocks = 0 }: CacheRequest<B>): number {
    const limit = Math.min(path.length, blocks.length);
    let kept = Math.min(unchangedBlocks, limit);
    while (kept < limit && sameBlock(path[kept]?.block, blocks[kept])) kept++;
    while (path.length > kept) keepUntil(path.pop() as Prefix<B>, pathExpiresAtSeconds);
    while (path.length < blocks.length) {
      let next = (path.at(-1) ?? root).newestChild;
      while (next && !sameBlock(next.block, blocks[path.length])) next = next.olderSibling;
      if (!next) break;
      path.push(next);
    }
    return kept;
  }

  function extend({ blocks, fixedBlocks }: CacheRequest<B>): void {
    const fixedDepth = fixedBlocks ?? (path.at(-1)?.fixed ? 0 : blocks.length - 1);
    while (path.length < blocks.length) {
      const prefix = grow(path.at(-1) ?? root, blocks[path.length] as B);
      if (prefix.depth === fixedDepth) prefix.fixed = prefix;
      path.push(prefix);
    }
  }

  function readPrefix({ blocks, atSeconds, rules }: CacheRequest<B>, kept: number): CacheUse {
    const isLive = (prefix: Prefix<B>): boolean => prefix.expiresAtSeconds > atSeconds;
    let depth = pathExpiresAtSeconds > atSeconds ? kept : 0;
    for (let next = path[depth]; next && isLive(next); next = path[depth]) depth++;
    const matched = path[depth - 1] ?? root;
    const differing = blocks[depth];
    let partial = 0;
    for (let sibling = matched.newestChild; sibling; sibling = sibling.olderSibling) {
      if (differing && sibling.block && isLive(sibling)) {
        partial = Math.max(partial, overlap(sibling.block, differing));
      }
    }
    pathExpiresAtSeconds = atSeconds + rules.lifetimeSeconds;
    const shared = matched.tokens + partial;
    const readTokens = shared < rules.minPrefixTokens ? 0 : shared - (shared % rules.stepTokens);
    return { readTokens, writeTokens: 0 };
  }

  /**
   * Unless the client's own are known, its four breakpoints are placed from the past alone: after the fixed prefix, where an earlier request
   * last rewrote history, after what this request shares with earlier ones, and at its end.
   */
  function readAtBreakpoints(
    { atSeconds, rules, breakpoints: sent }: CacheRequest<B>,
    shared: Prefix<B>,
  ): CacheUse {
    const end = path.at(-1) ?? root;
    const { lifetimeSeconds } = rules;
    const breakpoints = sent?.map(({ blocks, lifetimeSeconds }) => ({
      at: path[blocks - 1] ?? root,
      lifetimeSeconds,
    })) ?? [
      { at: end.fixed ?? root, lifetimeSeconds },
      { at: shared.fork ?? root, lifetimeSeconds },
      { at: shared, lifetimeSeconds },
      { at: end, lifetimeSeconds },
    ];
    onPlaced?.(breakpoints.map(({ at }) => at.depth));
    let hit = root;
    let hitLifetimeSeconds = lifetimeSeconds;
    for (const { at, lifetimeSeconds } of breakpoints) {
      if (at.tokens < rules.minPrefixTokens) continue;
      const isInReach = ({ depth, position }: Prefix<B>): boolean =>
        depth > hit.depth && at.position - position < (rules.lookBackBlocks ?? Number.POSITIVE_INFINITY);
      let prefix = at;
      while (isInReach(prefix) && prefix.expiresAtSeconds <= atSeconds) prefix = prefix.parent ?? root;
      if (!isInReach(prefix)) continue;
      hit = prefix;
      hitLifetimeSeconds = lifetimeSeconds;
    }
    keepUntil(hit, atSeconds + hitLifetimeSeconds);
    let storedTokens = hit.tokens;
    for (const { at, lifetimeSeconds } of breakpoints) {
      if (at.tokens < rules.minPrefixTokens) continue;
      keepUntil(at, atSeconds + lifetimeSeconds);
      storedTokens = Math.max(storedTokens, at.tokens);
    }
    return { readTokens: hit.tokens, writeTokens: storedTokens - hit.tokens };
  }

  return (request) => {
    const kept = follow(request);
    const shared = path.at(-1) ?? root;
    const prefixUse = request.rules.match === "prefix" ? readPrefix(request, kept) : undefined;
    extend(request);
    return prefixUse ?? readAtBreakpoints(request, shared);
  };
}
