import { type Command, InvalidArgumentError, Option } from "commander";
import { ENCODINGS } from "../conversation/encodings.ts";
import {
  DEFAULT_CACHE_MIN_PREFIX,
  DEFAULT_MAX_REQUESTS,
  DEFAULT_MAX_TRIALS,
  DEFAULT_PRICES,
  DEFAULT_RESULTS_DIR,
  DEFAULT_SETTINGS,
} from "../core/defaults.ts";
import { BUILT_IN_SCENARIOS, DEFAULT_SCENARIO } from "../scenarios/built-in.ts";
import { allFlag, decimal, jsonFlag, pricesFlag, repeatable, wholeNumber } from "./flags.ts";

// Defaults are only described here, not set: a resumed or replayed run must know which flags were typed.

const MAX_TRIALS = 100_000;

export function trialCount(text: string): number | "auto" {
  if (text === "auto") return text;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_TRIALS) return Number(text);
  throw new InvalidArgumentError(
    `Give auto, or a whole number from 1 to ${MAX_TRIALS.toLocaleString("en-US")}.`,
  );
}

export function shard(text: string): { index: number; count: number } {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("Give I/N with I from 1 to N, such as 2/3.");
}

export function addBackendFlags(command: Command): Command {
  return command
    .optionsGroup("Backend:")
    .option(
      "--provider <name>",
      "auto (default), groq, gemini, ollama, openai-compatible, offline, replay, a chain such as groq,ollama, or on your own account anthropic or openai",
    )
    .option("--model <name>", "model of the first provider")
    .option("--helper-model <name>", "smaller model for summary, memory and selection calls")
    .option("--base-url <url>", "address of the first provider")
    .option("--api-key-env <name>", "variable that holds the key for openai-compatible")
    .option("--pull", "download the Ollama model if it is missing")
    .option("--request-timeout <seconds>", "how long to wait for one reply", decimal(0.01, 86_400))
    .option(
      "--context-window <tokens>",
      "longest request (default: 16384 on Ollama, else none)",
      wholeNumber(1),
    )
    .option(
      "--max-output-tokens <tokens>",
      `longest reply (default: ${DEFAULT_SETTINGS.maxOutputTokens})`,
      wholeNumber(1),
    )
    .option(
      "--temperature <number>",
      `sampling temperature (default: ${DEFAULT_SETTINGS.temperature})`,
      decimal(0, 2),
    )
    .option("--seed <number>", `seed of the first trial (default: ${DEFAULT_SETTINGS.seed})`, wholeNumber(0));
}

export const allowCommandsFlag = (): Option =>
  new Option("--allow-commands", "let command checks, the test tool and outside agents run on this machine");

export function addScenarioFlags(command: Command): Command {
  return command
    .optionsGroup("Task:")
    .option(
      "--scenario <name|file>",
      `${BUILT_IN_SCENARIOS.join(", ")} or a YAML file (default: ${DEFAULT_SCENARIO})`,
    )
    .option(
      "--strategy <text>",
      "preset, recipe or module; repeatable, the first is the baseline",
      repeatable,
    )
    .option(
      "--agent <name>",
      "agent of every strategy that names none: one-shot (default), tools, claude-code, codex, pi, mini-swe-agent, or a .yaml file",
    )
    .option(
      "--max-requests <count>",
      `most requests that an agent may send in one step (default: ${DEFAULT_MAX_REQUESTS})`,
      wholeNumber(1, 100_000),
    )
    .option(
      "--summary-threshold <tokens>",
      `raw history above which optimized summarizes (default: ${DEFAULT_SETTINGS.summaryThreshold})`,
      wholeNumber(0),
    )
    .addOption(
      new Option("--encoding <name>", `tokenizer (default: ${DEFAULT_SETTINGS.encoding})`).choices(ENCODINGS),
    )
    .addOption(allowCommandsFlag())
    .option("--allow-network", "let outside agents, add-ons and a model's code reach the network");
}

export function addVerdictFlags(command: Command): Command {
  return command
    .option(
      "--margin <share>",
      `share of the steps that may be lost and still be no worse (default: ${DEFAULT_SETTINGS.margin})`,
      decimal(0, 0.99),
    )
    .option(
      "--alpha <number>",
      `chance of a wrong verdict (default: ${DEFAULT_SETTINGS.alpha})`,
      decimal(0.0001, 0.5),
    );
}

export function addTrialFlags(command: Command): Command {
  command
    .optionsGroup("Trials:")
    .option(
      "--max-trials <count>",
      `where automatic trials stop (default: ${DEFAULT_MAX_TRIALS})`,
      wholeNumber(1, MAX_TRIALS),
    )
    .option(
      "--max-tokens <count>",
      "stop before the model has used more tokens than this",
      wholeNumber(1, 1e12),
    )
    .option(
      "--max-usd <dollars>",
      "send no request that could take the run past this; anthropic and openai need it",
      decimal(0.000001, 1e6),
    )
    .option("--concurrency <count>", "trials in flight (default: 1)", wholeNumber(1, 256));
  return addVerdictFlags(command);
}

export function addOutputFlags(command: Command): Command {
  return command
    .optionsGroup("Prices and output:")
    .option(
      "--price <model>",
      `repeatable; the first is primary; "own" prices each request as the model that it named (default: ${DEFAULT_PRICES.join(", ")})`,
      repeatable,
    )
    .addOption(pricesFlag())
    .option(
      "--like <path>",
      "your agent's logs: take the prices, the pauses between steps and the cache lifetime from them",
    )
    .option(
      "--think-time <seconds>",
      `declared gap between steps, for cache expiry (default: ${DEFAULT_SETTINGS.thinkTimeSeconds})`,
      decimal(0, 1e7),
    )
    .option(
      "--cache-min-prefix <tokens>",
      `shortest cache-qualified prefix; replaces each provider's minimum (default: ${DEFAULT_CACHE_MIN_PREFIX})`,
      wholeNumber(0),
    )
    .option("--results-dir <folder>", `where outputs go (default: ${DEFAULT_RESULTS_DIR})`)
    .option(
      "--no-content",
      "leave prompts, code and paths out of report.html, the only file that is then safe to share",
    )
    .addOption(allFlag())
    .addOption(jsonFlag());
}
