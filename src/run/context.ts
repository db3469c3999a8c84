import type { GatewayContext } from "../gateway/gateway.ts";
import type { Grader } from "../scenarios/grader.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import type { Strategy } from "../strategies/types.ts";
import type { Programs } from "./programs.ts";

/** What the trials on one backend share. */
export interface RunContext extends GatewayContext {
  readonly scenario: Scenario;
  readonly strategies: readonly Strategy[];
  readonly programs: Programs;
  readonly grader: Grader;
  readonly allowCommands: boolean;
}
