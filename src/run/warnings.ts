import { reachNotice } from "../agents/program/confine.ts";
import type { Tokenizer } from "../conversation/tokenizer.ts";
import { formatCount } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { oneLine } from "../core/text.ts";
import type { BackendFacts } from "../journal/events.ts";
import type { AnswerKey } from "../scenarios/scenario.ts";
import type { Setup } from "./setup.ts";

/** What an offline run of this scenario cannot show. */
export function offlineWarnings({ scenario, programs }: Setup): string[] {
  const warn = (lacks: (key: AnswerKey) => boolean, problem: string): string[] => {
    const ids = scenario.steps.filter(({ key }) => lacks(key)).map(({ id }) => id);
    return ids.length > 0 ? [`Warning: these steps have ${problem}: ${oneLine(ids.join(", "), 300)}.`] : [];
  };
  return [
    ...warn(({ reference }) => reference === undefined, "no reference, so they fail offline"),
    ...warn(({ needs }) => needs.length === 0, "no needs, so offline they pass whatever is sent"),
    ...[...programs.values()]
      .filter(({ file }) => !file.shell && !file.tools)
      .map(
        ({ file }) =>
          `Warning: the agent file of ${file.name} names no shell tool, so offline it can neither read nor edit.`,
      ),
  ];
}

/** Says, before any call is spent, what will make the run's figures useless. */
export function warningsBeforeRun(
  setup: Setup,
  { provider, contextWindow }: BackendFacts,
  tokenizer: Tokenizer,
): string[] {
  const warnings = [
    ...[...setup.programs.values()].flatMap(({ file }) => file.warnings),
    ...[...setup.addOns.values()].map(
      ({ name }) =>
        `The add-on ${oneLine(name, 60)} will run on this machine, and be given the scenario's code.`,
    ),
    ...(setup.programs.size + setup.addOns.size > 0 ? [reachNotice(setup.plan.allowNetwork ?? false)] : []),
    ...(provider === "offline" ? offlineWarnings(setup) : []),
  ];
  const sendingAll = setup.strategies.filter(({ select }) => select.sends);
  if (contextWindow === undefined || sendingAll.length === 0) return warnings;

  const repoTokens = sum([...setup.scenario.repo.values()], ({ text }) => tokenizer.count(text));
  if (repoTokens <= contextWindow) return warnings;
  return [
    ...warnings,
    `Warning: the repo alone has ${formatCount(repoTokens)} tokens, over the context window of ${formatCount(contextWindow)}, ` +
      `so every step of ${sendingAll.map(({ name }) => name).join(" and ")} will overflow. ` +
      "Raise --context-window to about twice the repo's size, or choose other strategies.",
  ];
}
