import { followRequests } from "../../conversation/exchange.ts";
import { CUT_NOTICE, shows } from "../../conversation/messages.ts";
import type { Call, Grade } from "../../journal/events.ts";
import type { Attempt } from "../../journal/record.ts";

/** How an arm's requests came to lack what an earlier request or a tool had given. */
export interface Dropped {
  readonly withinStep: boolean;
  readonly betweenSteps: boolean;
  readonly byCutting: boolean;
}

/** Read from the requests, so that it holds for plug-ins and programs too. */
export function droppedIn(calls: readonly Call[]): Dropped {
  const follow = followRequests();
  const requests = calls.filter(({ purpose }) => purpose === "step");
  const dropped = { withinStep: false, betweenSteps: false, byCutting: false };
  for (const [at, request] of requests.entries()) {
    const { removed, added } = follow(request);
    // A program may reword a note of its own, which loses nothing of the work.
    if (
      removed.some(
        ({ role, isNote, content }) =>
          role !== "system" && !isNote && !added.some((now) => now.content === content),
      )
    )
      dropped[request.step === requests[at - 1]?.step ? "withinStep" : "betweenSteps"] = true;
    dropped.byCutting ||= added.some(({ role, content }) => role === "tool" && content.includes(CUT_NOTICE));
  }
  return dropped;
}

/** The step in which the arm first had something that this step lacked. */
export function firstHeldIn(
  { arm, step, missingNeeds }: Grade,
  attempt: Attempt,
  stepIds: readonly string[],
): string | undefined {
  if (!missingNeeds?.length) return undefined;
  const said = [
    ...attempt.calls
      .filter((call) => call.arm === arm && call.purpose === "step")
      .flatMap(({ step, added }) => added.map((message) => ({ step, message }))),
    ...attempt.toolResults
      .filter((result) => result.arm === arm)
      .map(({ step, result }) => ({ step, message: { content: result } })),
  ];
  const holders = new Set(
    said.filter(({ message }) => missingNeeds.some((need) => shows(message, need))).map((each) => each.step),
  );
  return stepIds.slice(0, stepIds.indexOf(step) + 1).find((id) => holders.has(id));
}
