import { cacheOutlook } from "../accounting/cache/outlook.ts";
import type { Agent, Arm } from "../agents/agent.ts";
import { inputTokensOf } from "../conversation/chat-tokens.ts";
import { pauseBefore } from "../core/clock.ts";
import { DEFAULT_MAX_REQUESTS } from "../core/defaults.ts";
import type { PriceCard } from "../core/price-card.ts";
import { HelperOverflow } from "../gateway/strategy-guard.ts";
import type { Attempt } from "../journal/record.ts";
import type { Strategy } from "../strategies/types.ts";
import type { RunContext } from "./context.ts";
import { keepingSecrets } from "./masking.ts";
import { journalled, recordedOrLive } from "./recorded-work.ts";
import { replayedAgent } from "./replay.ts";

const BUILT_IN = new Map<string, (arm: Arm) => Promise<Agent>>([
  ["one-shot", async (arm) => (await import("../agents/one-shot/one-shot.ts")).openOneShot(arm)],
  ["tools", async (arm) => (await import("../agents/tools/loop.ts")).openToolLoop(arm)],
]);

/** Built field by field, so that nothing of a scenario's answers can reach an agent. */
function armOf({ header, scenario, tokenizer, addOns, notify }: RunContext, strategy: Strategy): Arm {
  const { cacheMinPrefix, maxRequests = DEFAULT_MAX_REQUESTS } = header.settings;
  const outlook = (idleSeconds: number) =>
    cacheOutlook(header.prices[0] as PriceCard, idleSeconds, cacheMinPrefix);
  const file = scenario.repo.get(scenario.conventionsPath ?? "");
  return {
    strategy,
    addOn: addOns.get(strategy.addOn ?? ""),
    warn: (clause) => notify(`Warning: in ${strategy.name}, ${clause}`),
    conventions: file && { path: file.path, text: file.text, scope: "whole" },
    cache: {
      before: ({ id }) => outlook(pauseBefore(header.scenario.stepIds.indexOf(id), header.settings)),
      withinStep: outlook(0),
    },
    maxRequests,
    count: (text) => tokenizer.count(text),
    countInput: (request) => inputTokensOf(request, tokenizer),
  };
}

/** A helper call that does not fit fails its step, like any other overflow. */
const survivingOverflow = (agent: Agent): Agent => ({
  ...agent,
  work: (...given) =>
    agent.work(...given).catch((error) => {
      if (!(error instanceof HelperOverflow)) throw error;
      return { outcome: { kind: "overflow", detail: error.message }, filesSent: [] };
    }),
});

/** Such an arm builds the same prompts each time, so it can go on midway. */
export const isBuiltIn = ({ agent, addOn }: Strategy): boolean => BUILT_IN.has(agent) && !addOn;

/** The agent of one arm in one trial. */
export async function openAgent(context: RunContext, attempt: Attempt, strategy: Strategy): Promise<Agent> {
  const arm = armOf(context, strategy);
  const builtIn = BUILT_IN.get(strategy.agent);
  const guarded = (agent: Agent): Agent =>
    keepingSecrets(survivingOverflow(agent), context.scenario.secrets, !builtIn);
  if (builtIn && isBuiltIn(strategy))
    return guarded(
      context.responder.recording ? replayedAgent(context, attempt, strategy) : await builtIn(arm),
    );
  const found = context.programs.get(strategy.agent);
  const program = found && strategy.model ? { ...found, file: found.toldFile, model: strategy.model } : found;

  async function open(): Promise<Agent> {
    if (program) return (await import("../agents/program/program.ts")).openProgram(arm, program);
    const loop = await (builtIn as (arm: Arm) => Promise<Agent>)(arm);
    if (!arm.addOn?.proxy) return loop;
    const { behindProxy } = await import("../agents/add-on/arm-proxy.ts");
    return behindProxy(loop, arm, arm.addOn, (context.header.prices[0] as PriceCard).model);
  }

  const canRun = program || (builtIn && arm.addOn);
  const agent = await recordedOrLive(context, attempt, strategy.name, canRun ? open : undefined);
  return journalled(guarded(agent), context, attempt, strategy.name);
}
