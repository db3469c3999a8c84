import { join, resolve } from "node:path";
import type { AgentFile } from "../agents/program/agent-file.ts";
import { historyOf, holdsProgram } from "../agents/program/confine.ts";
import type { Program } from "../agents/program/launch.ts";
import { InputError } from "../core/errors.ts";
import type { PriceCard } from "../core/price-card.ts";
import type { Header, Plan, Settings } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import { isProgram } from "../strategies/agent-names.ts";
import type { Strategy } from "../strategies/types.ts";

export type ProgramFacts = NonNullable<Header["strategies"][number]["program"]>;

/** A run's outside programs, by the agent's name as it was typed. */
export type Programs = ReadonlyMap<string, Prepared>;

interface Prepared extends Program {
  readonly facts: ProgramFacts;
  /** The file for an arm that names a model, which the program is then told. */
  readonly toldFile: AgentFile;
}

interface Wanted {
  readonly strategies: readonly Strategy[];
  readonly scenario: Scenario;
  readonly settings: Settings;
  readonly prices: readonly PriceCard[];
  /** Leaves each program that has a default model on it. */
  readonly ownModels?: boolean;
  /** The run's model on a maker's own API. A program is told that, and not a price's name. */
  readonly makerModel?: string | undefined;
  readonly requested: Header["requested"];
  readonly plan: Plan;
  readonly resultsDir: string;
  readonly resumed: RunRecord | undefined;
  readonly replayed: RunRecord | undefined;
}

function requireUnchangedProgram(agent: string, now: ProgramFacts, { resumed }: Wanted): void {
  const was = resumed?.header.strategies.find((strategy) => strategy.agent === agent)?.program;
  // An agent file that failed may be mended, as its unfinished arm starts again anyway.
  if (!was || (was.version === now.version && (was.hash === now.hash || resumed?.strategyFailed))) return;
  const change =
    was.version === now.version
      ? "its agent file has changed"
      : `it was version ${was.version}, and is now ${now.version}`;
  throw new InputError(`Cannot resume with the agent ${agent}: ${change}. Restore it, or start a new run.`);
}

/** Where a model's code could read the answers. */
export function answerPaths(
  { scenario, resultsDir }: Pick<Wanted, "scenario" | "resultsDir">,
  checkouts = [scenario.root, ...historyOf(scenario.root)],
): string[] {
  return [
    ...checkouts,
    // These matter where the repo itself has to stay readable.
    ...[...scenario.commits.values()]
      .flatMap(({ fix, tests }) => [...fix.map(({ path }) => path), ...tests])
      .map((path) => join(scenario.root, path)),
    ...scenario.excluded,
    ...scenario.hiddenFromAgents,
    resolve(resultsDir),
  ];
}

/** Reads the agent files and finds their programs, before any call. A replay runs no program, and needs none. */
export async function preparePrograms(setup: Wanted, typedIn: string): Promise<Programs> {
  const { strategies, scenario, prices, requested } = setup;
  const agents = [...new Set(strategies.map(({ agent }) => agent))].filter(isProgram);
  if (agents.length === 0 || setup.replayed) return new Map();
  const [{ isClaude, loadAgentFile, withModelUntold }, { pathsIn, requireInstalled, versionOf }] =
    await Promise.all([import("../agents/program/agent-file.ts"), import("../agents/program/installed.ts")]);
  // Other makers cache with or without marks, so one protocol serves every price. A maker's own API is sent its own.
  const isPricedAsClaude = prices.some(({ model }) => isClaude(model));
  const files = agents.map((agent): [string, AgentFile] => {
    const named = loadAgentFile(agent, typedIn).namedModel;
    const forClaude = setup.makerModel
      ? requested.provider === "anthropic"
      : isPricedAsClaude || isClaude(named);
    return [agent, loadAgentFile(agent, typedIn, { forClaude })];
  });
  if (!requested.allowCommands) {
    throw new InputError(
      `The agent ${agents.join(" and ")} runs a model's shell commands on this machine. Add --allow-commands to permit that.`,
    );
  }
  const { root } = scenario;
  const checkouts = [root, ...historyOf(root)];
  const hidden = answerPaths(setup, checkouts);
  const programs = new Map<string, Prepared>();
  for (const [agent, file] of files) {
    requireInstalled(file, root);
    const priced = (prices.find(({ provider }) => provider === file.maker) ?? prices[0])?.model ?? "";
    const isOnMaker = setup.makerModel !== undefined;
    const model = file.namedModel ?? (isOnMaker ? (requested.model ?? setup.makerModel ?? "") : priced);
    const isLeftAlone = isOnMaker ? !requested.model && file.maker === requested.provider : setup.ownModels;
    const chooses = file.hasDefaultModel && (isLeftAlone || file.namedModel !== undefined);
    const facts = {
      name: file.name,
      version: await versionOf(file),
      hash: file.hash,
      model: chooses ? (file.namedModel ?? "own") : model,
      resumes: file.resume !== undefined,
      readsRepo: holdsProgram(checkouts, pathsIn(file)) || undefined,
    };
    requireUnchangedProgram(agent, facts, setup);
    programs.set(agent, {
      file: chooses ? withModelUntold(file) : file,
      toldFile: file.hasDefaultModel && file.namedModel ? withModelUntold(file) : file,
      model,
      root,
      hidden,
      allowNetwork: setup.plan.allowNetwork ?? false,
      hasChosenWindow: setup.settings.contextWindow !== undefined,
      facts,
    });
  }
  return programs;
}
