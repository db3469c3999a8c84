import type { Tokenizer } from "../conversation/tokenizer.ts";
import type { Responder } from "../gateway/responder.ts";
import type { TokenBudget } from "../gateway/token-budget.ts";
import type { Event, Header } from "../journal/events.ts";
import type { Grader } from "../scenarios/grader.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import type { Strategy } from "../strategies/types.ts";

/** What the trials on one backend share. */
export interface RunContext {
  readonly header: Header;
  readonly scenario: Scenario;
  readonly strategies: readonly Strategy[];
  readonly tokenizer: Tokenizer;
  readonly grader: Grader;
  readonly responder: Responder;
  readonly budget: TokenBudget;
  /** Once aborted, no further call starts. */
  readonly signal: AbortSignal;
  append(event: Event): void;
  notify(line: string): void;
}
