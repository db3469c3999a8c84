import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { type Exchange, messagesOf, type Outcome } from "../../conversation/exchange.ts";
import { replyOf } from "../../conversation/reply.ts";
import { renderEntry, renderExcerpt } from "../../conversation/transcript.ts";
import { entriesOf } from "../../conversation/turns.ts";
import { StrategyFailure } from "../../gateway/strategy-guard.ts";
import type { Repo } from "../../repo/snapshot.ts";
import { fullHistory } from "../../strategies/history/full.ts";
import type { Strategy } from "../../strategies/types.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { openArmFilter } from "../add-on/arm-filter.ts";
import { proxyFailed, startArmProxy, warnOfIdleProxy } from "../add-on/arm-proxy.ts";
import { type Front, openFront } from "../add-on/front.ts";
import { type Agent, type Arm, NO_REPLY } from "../agent.ts";
import { filesIn, openDialogue } from "../dialogue.ts";
import type { AgentFile } from "./agent-file.ts";
import { openBridge } from "./bridge.ts";
import { hasBubblewrap, reachHint } from "./confine.ts";
import {
  copyIn,
  failureOf,
  HOW_TO_CONNECT,
  launch,
  openScratchFor,
  type Program,
  silenceOf,
} from "./launch.ts";
import { textIn, watchFolder } from "./read-back.ts";
import { refusalIn } from "./refusals.ts";
import { openRelay, type StepRelay } from "./relay.ts";

/** The history part acts on the program's requests instead, and a program that cannot resume starts each step afresh. */
const betweenSteps = (strategy: Strategy, { resume }: AgentFile): Strategy => ({
  ...strategy,
  history: fullHistory,
  session: async (view, helpers) =>
    (await strategy.session(view, helpers)) ?? (resume ? undefined : { records: [] }),
});

/** A side call, such as one for a title, may come last. It has no tools, or is a conversation that lacks the task. */
function lastOutcome(exchanges: readonly Exchange[], task: string): Outcome {
  const working = exchanges.some(({ tools }) => tools) ? exchanges.filter(({ tools }) => tools) : exchanges;
  const isMain = (exchange: Exchange): boolean => {
    return messagesOf(exchange).some(({ role, content }) => role === "tool" || content.includes(task));
  };
  return (working.findLast(isMain) ?? working.at(-1))?.outcome ?? NO_REPLY;
}

/** A program's first request is its least, so if that does not fit, no step can be measured. */
function requireRoom({ name }: AgentFile, exchanges: readonly Exchange[]): void {
  const first = (exchanges.find(({ tools }) => tools) ?? exchanges[0])?.outcome;
  if (first?.kind !== "overflow" || !first.detail.includes("context window")) return;
  throw new StrategyFailure(
    `The first request of ${name} is too long: ${first.detail}. Give a larger --context-window, and a --model that allows it.`,
  );
}

/** Someone else's program, run once for each step in a scratch copy, with its requests sent through the gateway. */
export async function openProgram(arm: Arm, program: Program): Promise<Agent> {
  const { file } = program;
  const { addOn } = arm;
  const dialogue = openDialogue({ ...arm, strategy: betweenSteps(arm.strategy, file) }, "");
  const filter = openArmFilter(arm);
  const relayFor = openRelay(arm, filter);
  let relay: StepRelay | undefined;
  let proxy: Front | undefined;
  const bridge = await openBridge({
    async answer(request, arrival) {
      proxy?.noteArrival(request);
      return relay ? relay.answer(request, arrival) : { status: 400, message: "No step is under way." };
    },
    count: ({ messages, tools }) => arm.countInput({ kept: 0, added: messages, tools }),
  });
  if (addOn?.proxy) proxy = await openFront(await startArmProxy(addOn, bridge), addOn);
  const hint = reachHint(program.allowNetwork);
  const scratch = openScratchFor(program);
  const copy = copyIn(scratch, program.root);
  let onDisk: { repo: Repo; readBack: (repo: Repo) => Repo } | undefined;
  /** The conversation that the program can resume. */
  let session: string | undefined;
  let [hasCalled, wasRefused] = [false, false];

  /** A copy is kept from step to step where it can be, since programs notice files that change under them. */
  async function layOut(workspace: Workspace): Promise<(repo: Repo) => Repo> {
    if (onDisk?.repo === workspace.repo) return onDisk.readBack;
    rmSync(copy, { recursive: true, force: true });
    mkdirSync(dirname(copy), { recursive: true });
    await workspace.copyTo(copy);
    return watchFolder(copy);
  }

  return {
    async work(task, workspace, gateway) {
      const opening = await dialogue.begin(task, workspace.repo, gateway);
      const isNew = dialogue.turn === 0 || session === undefined;
      if (isNew) session = undefined;
      const conventions =
        isNew && arm.strategy.layout === "stable" && arm.conventions ? [renderExcerpt(arm.conventions)] : [];
      const readBack = await layOut(workspace);
      const id = session ?? randomUUID();
      relay = relayFor(task, gateway);
      workspace.textOnDisk = (path) => textIn(copy, path);
      const exit = await launch(
        program,
        scratch,
        { url: (proxy ?? bridge).url, key: bridge.key },
        {
          task: [...conventions, ...opening.map(renderEntry)].join("\n\n"),
          session: id,
          resumes: session !== undefined,
          signal: proxy ? AbortSignal.any([relay.signal, proxy.ended]) : relay.signal,
        },
      );
      workspace.repo = readBack(workspace.repo);
      onDisk = { repo: workspace.repo, readBack };
      const { exchanges, hitRequestLimit } = await relay.end();
      if (addOn && proxy?.ended.aborted) throw proxyFailed(addOn, proxy.ended.reason, bridge);

      let failure = hitRequestLimit ? undefined : failureOf(exit, file);
      if (exchanges.length === 0) {
        failure = silenceOf(exit, failure, bridge);
        // With no call at all there is nothing to measure, and the arm would look free.
        if (!hasCalled) {
          throw new StrategyFailure(
            `The agent ${file.name}, at step ${task.id}, ${failure}${hint}. ${proxy ? `Check that the add-on ${addOn?.name} sends requests on to {upstream}, with their key.` : HOW_TO_CONNECT}`,
          );
        }
      } else session ??= file.sessionPattern ? new RegExp(file.sessionPattern).exec(exit.stdout)?.[1] : id;
      if (!hasCalled && !program.hasChosenWindow) requireRoom(file, exchanges);
      hasCalled = true;
      const refusal = !wasRefused && hasBubblewrap() && refusalIn(exchanges);
      if (refusal)
        arm.warn(`a command of ${file.name} was refused something at step ${task.id} ("${refusal}")${hint}.`);
      wasRefused ||= Boolean(refusal);

      const outcome = lastOutcome(exchanges, task.text);
      dialogue.add([...opening, ...exchanges.flatMap((exchange) => entriesOf(replyOf(exchange), []).answer)]);
      return {
        outcome,
        filesSent: filesIn(opening),
        hitRequestLimit,
        failure: failure && `${file.name} ${failure}${hint}`,
      };
    },
    async close() {
      scratch.remove();
      filter?.close();
      if (addOn && proxy && !proxy.ended.aborted && !proxy.hasChanged()) warnOfIdleProxy(arm, addOn);
      await proxy?.close();
      await bridge.close();
    },
  };
}
