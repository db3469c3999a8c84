/** The one source of the defaults that flags, help and the library share. */
export const DEFAULT_SETTINGS = {
  encoding: "o200k_base",
  temperature: 0.2,
  seed: 1,
  maxOutputTokens: 1024,
  summaryThreshold: 600,
  thinkTimeSeconds: 30,
  margin: 0.1,
  alpha: 0.05,
} as const;

export const DEFAULT_CACHE_MIN_PREFIX = 1024;
export const DEFAULT_MAX_REQUESTS = 30;
/** For a program's request that is passed on, and sets no limit of its own. */
export const DEFAULT_PROGRAM_OUTPUT_TOKENS = 32_000;
export const DEFAULT_MAX_TRIALS = 100;
export const DEFAULT_PERTURBED_TRIALS = 4;
/** The models that Codex and Claude Code use by default. */
export const DEFAULT_PRICES: readonly string[] = ["gpt-6.3-astra", "claude-opus-5-6"];
export const DEFAULT_RESULTS_DIR = "results";
export const DEFAULT_STRATEGIES: readonly string[] = ["naive", "optimized"];
/** For any agent but `one-shot`. */
export const DEFAULT_AGENT_STRATEGIES: readonly string[] = ["native", "briefed", "bounded"];

export const DEFAULT_MINE = {
  repo: ".",
  steps: 8,
  out: "mined.yaml",
  task: "tests",
  maxCommits: 1000,
} as const;

export const DEFAULT_SWEEP_BASELINE = "append-only";
/** For any agent but `one-shot`. */
export const DEFAULT_AGENT_SWEEP_BASELINE = "native";
