import { shellQuote } from "../../core/text.ts";

/** What the second arm does otherwise than the first. */
export type Difference =
  /** An option of the client's built-in agent file, as it follows `+`: `shell-output:8000`. */
  | { readonly option: string }
  | { readonly cheaperModel: string }
  | { readonly effort: readonly [now: string, lower: string] }
  | { readonly strategy: string };

/** Each arm goes first once, since the two share the provider's cache. */
const TRIALS = 2;
const STEPS = 4;
const MAX_USD = 20;
/** The default leaves a model that reasons no room to answer. Programs set their own limit. */
const BUILT_IN_OUTPUT_TOKENS = 16_000;

const MAKERS: Readonly<Record<string, string>> = { "claude-code": "anthropic", codex: "openai" };
/** The clients whose programs a run can start, and `tools`, the built-in loop. */
const AGENTS = ["claude-code", "codex", "pi", "tools"];

const makerOf = (model: string): string | undefined =>
  /^claude-/.test(model) ? "anthropic" : /^(gpt-(?!oss)|o\d)/.test(model) ? "openai" : undefined;

function armsOf(agent: string, difference: Difference, model: string | undefined): [string, string] {
  if ("option" in difference) return ["native", `agent=${agent}+${difference.option}`];
  if ("strategy" in difference) return ["native", difference.strategy];
  if ("cheaperModel" in difference)
    return [model ? `model=${model}` : "native", `model=${difference.cheaperModel}`];
  const [now, lower] = difference.effort;
  return [`agent=${agent}+effort:${now}`, `agent=${agent}+effort:${lower}`];
}

/**
 * Two commands, one to a line, that try a change in the user's repo, on their own account and under a cap. `model` is
 * the one that they use now; without it, the program stays on its default. Null where no run can start the client.
 */
export function liveTest(agent: string, difference: Difference, model?: string): string | null {
  const provider = model === undefined ? (MAKERS[agent] ?? "anthropic") : makerOf(model);
  if (!AGENTS.includes(agent) || !provider) return null;
  // Only a maker's own program is sure to send the effort that it is given.
  if ("effort" in difference && MAKERS[agent] !== provider) return null;
  const flags = [
    ["scenario", "mined.yaml"],
    ["agent", agent],
    ...armsOf(agent, difference, model).map((arm) => ["strategy", arm]),
    ["provider", provider],
    ...(model && !("cheaperModel" in difference) ? [["model", model]] : []),
    ...(agent === "tools" ? [["max-output-tokens", BUILT_IN_OUTPUT_TOKENS]] : []),
    ["trials", TRIALS],
    ["max-usd", MAX_USD],
  ];
  return [
    `token-bench mine --test auto --steps ${STEPS} --allow-commands`,
    `token-bench run ${flags.map(([flag, value]) => `--${flag} ${shellQuote(String(value))}`).join(" ")} --allow-commands`,
  ].join("\n");
}
