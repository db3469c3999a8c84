import { RELEASE } from "../core/release.ts";
import { type BackendFacts, type Header, JOURNAL_VERSION } from "../journal/events.ts";
import { newRunId, portablePath, runFolder } from "../journal/folders.ts";
import { isAgentFilePath } from "../strategies/agent-names.ts";
import { isModulePath } from "../strategies/recipe.ts";
import type { Setup } from "./setup.ts";

function addOnFacts(
  source: string | undefined,
  { addOns, replayed }: Setup,
): Header["strategies"][number]["addOn"] {
  if (source === undefined) return undefined;
  const hash = addOns.get(source)?.hash;
  return hash
    ? { source, hash }
    : replayed?.header.strategies.find(({ addOn }) => addOn?.source === source)?.addOn;
}

export function newHeader(setup: Setup, firstBackend: BackendFacts): Header {
  const { scenario, strategies, requested } = setup;
  const startedAt = new Date();
  const id = newRunId(startedAt);
  const hasPaths =
    !scenario.builtIn ||
    requested.from !== undefined ||
    strategies.some(
      ({ name, agent, addOn = "" }) => isModulePath(name) || [agent, addOn].some(isAgentFilePath),
    );
  const fromRun = (path: string): string => portablePath(runFolder(setup.resultsDir, id), path);
  return {
    type: "run",
    version: JOURNAL_VERSION,
    release: RELEASE,
    id,
    startedAt: startedAt.toISOString(),
    scenario: {
      name: scenario.name,
      source: setup.scenarioSource,
      stepsHash: scenario.stepsHash,
      repoHash: scenario.repoHash,
      stepIds: scenario.steps.map((step) => step.id),
      hasSmoke: scenario.smoke !== undefined,
      rules: scenario.rules,
      test: scenario.testCommand && [...scenario.testCommand],
    },
    strategies: strategies.map(({ name, recipe, agent, addOn, model }) => ({
      name,
      recipe,
      agent,
      model,
      program:
        setup.programs.get(agent)?.facts ??
        setup.replayed?.header.strategies.find((old) => old.agent === agent)?.program,
      addOn: addOnFacts(addOn, setup),
    })),
    ablation: setup.ablation,
    folder: hasPaths ? fromRun(setup.folder) : undefined,
    screen: setup.screenFolder && fromRun(setup.screenFolder),
    settings: setup.settings,
    prices: [...setup.prices],
    requested,
    firstBackend,
  };
}
