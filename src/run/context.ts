import type { GatewayContext } from "../gateway/gateway.ts";
import type { Grader } from "../scenarios/grader.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import type { Strategy } from "../strategies/types.ts";
import type { AddOns } from "./add-ons.ts";
import type { Programs } from "./programs.ts";

/** What the trials on one backend share. */
export interface RunContext extends GatewayContext {
  readonly scenario: Scenario;
  readonly strategies: readonly Strategy[];
  readonly programs: Programs;
  readonly addOns: AddOns;
  readonly grader: Grader;
  readonly allowCommands: boolean;
}
