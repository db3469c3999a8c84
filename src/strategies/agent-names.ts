/** Other makers' programs that have a file in `agents/`. */
export const BUILT_IN_PROGRAMS = ["claude-code", "codex", "pi", "mini-swe-agent"] as const;

/** Those that have a file in `add-ons/`. */
export const BUILT_IN_ADD_ONS: readonly string[] = ["rtk", "headroom", "lean-ctx", "sqz"];

export const isAgentFilePath = (agent: string): boolean => /\.ya?ml$/i.test(agent);

/** A built-in program may be followed by options of its file, as in `codex+effort:low`. */
export const isProgram = (agent: string): boolean =>
  isAgentFilePath(agent) || BUILT_IN_PROGRAMS.some((name) => agent.split("+")[0] === name);
