import { realpathSync, statSync } from "node:fs";
import { z } from "zod";
import { isClaude, loadAgentFile, withModelUntold } from "../agents/program/agent-file.ts";
import { reachNotice } from "../agents/program/confine.ts";
import { firstRequestOf } from "../agents/program/first-request.ts";
import { requireInstalled, versionOf } from "../agents/program/installed.ts";
import { serversIn } from "../agents/program/mcp-servers.ts";
import { inputTokensOf } from "../conversation/chat-tokens.ts";
import { itemise, PART_KINDS, type Part, plainServerName } from "../conversation/itemise.ts";
import type { Request } from "../conversation/messages.ts";
import { loadTokenizer } from "../conversation/tokenizer.ts";
import { DEFAULT_PRICES, DEFAULT_SETTINGS } from "../core/defaults.ts";
import { InputError } from "../core/errors.ts";
import { parseJson } from "../core/parse-json.ts";
import { readTextFile } from "../core/read-text-file.ts";
import { sum } from "../core/sum.ts";
import { oneLine } from "../core/text.ts";
import type { Settings } from "../journal/events.ts";
import { loadRepo } from "../repo/load.ts";
import type { Growth, Overhead } from "../report/overhead-text.ts";
import { BUILT_IN_PROGRAMS, isProgram } from "../strategies/agent-names.ts";

export interface OverheadOptions {
  readonly agent: string;
  readonly repo: string;
  readonly allowCommands?: boolean;
  readonly model?: string;
  readonly encoding?: Settings["encoding"];
  /** The path of the user's logs. */
  readonly like?: string;
  /** The path of an earlier result. */
  readonly baseline?: string;
  /** In percent. */
  readonly maxGrowth: number;
}

const baselineSchema = z.object({
  totalTokens: z.number().positive(),
  parts: z.array(z.object({ kind: z.enum(PART_KINDS), name: z.string(), tokens: z.number() })).default([]),
  agent: z.string().optional(),
  agentVersion: z.string().optional(),
  model: z.string().optional(),
  encoding: z.string().optional(),
});

type Baseline = z.output<typeof baselineSchema>;

const UNSEEN =
  "The program ran with a fresh home and without .git, so this leaves out your global settings, instructions, " +
  "skills, plugins and MCP servers, and what it would say of your git status. Tools that the provider runs are left out too.";

function readBaseline(path: string, encoding: string): Baseline {
  const { data } = baselineSchema.safeParse(parseJson(readTextFile(path, "baseline")));
  if (!data)
    throw new InputError(`The baseline ${path} is not what overhead --json prints. Save that output again.`);
  if ((data.encoding ?? encoding) === encoding) return data;
  throw new InputError(
    `The baseline ${path} was counted with ${data.encoding}, and this run with ${encoding}. Give the same --encoding.`,
  );
}

function growthOf(
  baseline: Baseline,
  parts: readonly Part[],
  maxGrowthPct: number,
  unstarted: readonly string[],
): Growth {
  const changes = new Map<string, Part>();
  for (const part of [...parts, ...baseline.parts.map((old) => ({ ...old, tokens: -old.tokens }))]) {
    const key = `${part.kind} ${part.name}`;
    changes.set(key, { ...part, tokens: part.tokens + (changes.get(key)?.tokens ?? 0) });
  }
  const growthPct =
    (100 * (sum(parts, ({ tokens }) => tokens) - baseline.totalTokens)) / baseline.totalTokens;
  return {
    totalTokens: baseline.totalTokens,
    growthPct,
    maxGrowthPct,
    // What a missing server would add can only make the total larger.
    passed: growthPct > maxGrowthPct ? false : unstarted.length > 0 ? null : true,
    changes: [...changes.values()].filter(({ tokens }) => tokens !== 0).sort((a, b) => b.tokens - a.tokens),
  };
}

const serversAmong = (parts: readonly Part[]): string[] =>
  parts.filter(({ kind }) => kind === "mcp").map(({ name }) => name);

function serverNotes(absent: readonly string[], parts: readonly Part[], { tools = [] }: Request): string[] {
  const sent = serversAmong(parts);
  const deferred = sent.filter(
    (server) =>
      !tools.some(({ name }) => plainServerName(name).startsWith(`mcp__${plainServerName(server)}__`)),
  );
  return [
    deferred.length > 0 &&
      `The tools of ${deferred.join(", ")} are not offered up front. Their definitions cost more once the model loads them.`,
    absent.length > 0 &&
      `Warning: the request holds nothing of the MCP server ${absent.join(", ")}. It did not start: an agent file can give it what it needs, in env and readable.`,
  ].filter((note) => note !== false);
}

function requireUsable({ agent, repo, allowCommands }: OverheadOptions): void {
  if (!isProgram(agent))
    throw new InputError(
      `--agent takes ${BUILT_IN_PROGRAMS.join(", ")} or the path of an agent file, not "${agent}".`,
    );
  if (!statSync(repo, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`There is no folder ${repo}. Give --repo the folder of your checkout.`);
  if (!allowCommands) {
    throw new InputError(
      `overhead starts ${agent} on this machine, with the repo's MCP servers and hooks. Add --allow-commands to permit that.`,
    );
  }
}

/** Starts a program once, with no model, and itemises its first full request. */
export async function measureOverhead(
  options: OverheadOptions,
  warn: (text: string) => void,
): Promise<Overhead> {
  requireUsable(options);
  const { encoding = DEFAULT_SETTINGS.encoding } = options;
  const baseline = options.baseline === undefined ? undefined : readBaseline(options.baseline, encoding);
  const root = realpathSync(options.repo);
  const file = loadAgentFile(options.agent, ".", { trustsRepo: true, forClaude: isClaude(options.model) });
  for (const warning of file.warnings) warn(warning);
  requireInstalled(file, root);
  if (options.model && file.namedModel)
    throw new InputError(
      `The agent file sets the model ${file.namedModel}. Drop --model, or change it there.`,
    );

  warn(reachNotice(true));
  const tokenizer = await loadTokenizer(encoding);
  const program = {
    file: file.hasDefaultModel && !options.model ? withModelUntold(file) : file,
    model: options.model ?? file.namedModel ?? (DEFAULT_PRICES[0] as string),
    root,
    // No model acts, and the repo's servers may be named by their paths in it.
    hidden: [],
    readsRepo: true,
    // The servers may need it.
    allowNetwork: true,
  };
  const { request, folder } = await firstRequestOf(program, ({ messages, tools }) =>
    inputTokensOf({ kept: 0, added: messages, tools }, tokenizer),
  );
  const { repo } = loadRepo(root, []);
  const servers = serversIn(root, file.mcpFiles);
  const parts = itemise(request, tokenizer, { folder, files: [...repo.values()], servers });
  const sent = serversAmong(parts).map(plainServerName);
  const unstartedServers = servers.filter((server) => !sent.includes(plainServerName(server)));

  const facts = { agent: file.name, agentVersion: await versionOf(file), model: request.namedModel };
  const differences = (["agent", "agentVersion", "model"] as const)
    .filter((key) => baseline?.[key] !== undefined && baseline[key] !== facts[key])
    .map((key) => `Warning: the baseline was taken with ${baseline?.[key]}, and this with ${facts[key]}.`);
  const totalTokens = sum(parts, ({ tokens }) => tokens);
  const projected =
    options.like === undefined
      ? undefined
      : await (await import("../analysis/overhead-cost.ts")).overheadCost(
          totalTokens,
          file.name,
          options.like,
        );
  const cost = projected?.requests ? projected : undefined;
  const unpriced = projected?.unpriced.length
    ? [
        `Warning: ${oneLine(projected.unpriced.join(", "), 200)} in your logs has no price, so its requests have no dollars here.`,
      ]
    : [];
  return {
    ...facts,
    encoding,
    totalTokens,
    parts: parts.map((part) => ({ ...part, usd: cost && (cost.usd * part.tokens) / totalTokens })),
    cost,
    baseline: baseline && growthOf(baseline, parts, options.maxGrowth, unstartedServers),
    unstartedServers,
    notes: [...differences, ...unpriced, ...serverNotes(unstartedServers, parts, request), UNSEEN],
  };
}
