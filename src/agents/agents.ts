import type { AgentName } from "../strategies/types.ts";
import type { AgentKind } from "./agent.ts";

const AGENTS: Readonly<Record<AgentName, () => Promise<AgentKind>>> = {
  "one-shot": async () => (await import("./one-shot/one-shot.ts")).oneShot,
  tools: async () => (await import("./tools/loop.ts")).toolLoop,
};

export const loadAgent = (name: AgentName): Promise<AgentKind> => AGENTS[name]();
