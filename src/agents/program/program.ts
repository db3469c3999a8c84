import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, sep } from "node:path";
import { type Exchange, messagesOf, type Outcome } from "../../conversation/exchange.ts";
import { replyOf } from "../../conversation/reply.ts";
import { renderEntry, renderExcerpt } from "../../conversation/transcript.ts";
import { entriesOf } from "../../conversation/turns.ts";
import { oneLine } from "../../core/text.ts";
import { StrategyFailure } from "../../gateway/strategy-guard.ts";
import type { Repo } from "../../repo/snapshot.ts";
import { fullHistory } from "../../strategies/history/full.ts";
import type { Strategy } from "../../strategies/types.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Agent, type Arm, NO_REPLY } from "../agent.ts";
import { filesIn, openDialogue } from "../dialogue.ts";
import type { AgentFile } from "./agent-file.ts";
import { openBridge } from "./bridge.ts";
import { locate } from "./installed.ts";
import { watchFolder } from "./read-back.ts";
import { openRelay, type StepRelay } from "./relay.ts";
import { type Exit, openScratch } from "./scratch.ts";

export interface Program {
  readonly file: AgentFile;
  /** The name that the program is told, on which its prompt can depend. */
  readonly model: string;
  /** The user's repo folder. */
  readonly root: string;
  /** Paths that hold answers. */
  readonly hidden: readonly string[];
}

const MAX_QUOTED_OUTPUT = 200;

/** The history part acts on the program's requests instead, and a program that cannot resume starts each step afresh. */
const betweenSteps = (strategy: Strategy, { resume }: AgentFile): Strategy => ({
  ...strategy,
  history: fullHistory,
  session: async (view, helpers) =>
    (await strategy.session(view, helpers)) ?? (resume ? undefined : { records: [] }),
});

/** The last whole lines that fit, or the start of the last one. */
function lastWords({ stdout, stderr }: Exit): string {
  const output = stderr.trim() || stdout.trim();
  const start =
    output.length <= MAX_QUOTED_OUTPUT ? 0 : output.indexOf("\n", output.length - MAX_QUOTED_OUTPUT);
  return output.slice(start < 0 ? output.lastIndexOf("\n") + 1 : start);
}

function failureOf(exit: Exit, { errorPattern }: AgentFile): string | undefined {
  const { problem, stdout, stderr } = exit;
  const reported = errorPattern && new RegExp(errorPattern).exec(stdout + stderr);
  if (!problem && !reported) return undefined;
  const said = reported ? (reported[1] ?? reported[0]) : lastWords(exit);
  const fix = problem?.startsWith("timed out") ? " (its agent file sets the timeout)" : "";
  return `${problem ?? "reported an error"}${fix}${said && `: ${oneLine(said, MAX_QUOTED_OUTPUT)}`}`;
}

/** A side call, such as one for a title, may come last. It has no tools, or is a conversation that lacks the task. */
function lastOutcome(exchanges: readonly Exchange[], task: string): Outcome {
  const working = exchanges.some(({ tools }) => tools) ? exchanges.filter(({ tools }) => tools) : exchanges;
  const isMain = (exchange: Exchange): boolean => {
    return messagesOf(exchange).some(({ role, content }) => role === "tool" || content.includes(task));
  };
  return (working.findLast(isMain) ?? working.at(-1))?.outcome ?? NO_REPLY;
}

/** Someone else's program, run once for each step in a scratch copy, with its requests sent through the gateway. */
export async function openProgram(arm: Arm, { file, model, root, hidden }: Program): Promise<Agent> {
  const dialogue = openDialogue({ ...arm, strategy: betweenSteps(arm.strategy, file) }, "");
  const relayFor = openRelay(arm);
  let relay: StepRelay | undefined;
  const bridge = await openBridge({
    answer: async (request) => relay?.answer(request) ?? { status: 400, message: "No step is under way." },
    count: ({ messages, tools }) => arm.countInput({ kept: 0, added: messages, tools }),
  });
  const scratch = openScratch();
  const copy = join(scratch.folder, "work", basename(root) || "repo");
  let onDisk: { repo: Repo; readBack: (repo: Repo) => Repo } | undefined;
  /** The conversation that the program can resume. */
  let session: string | undefined;
  let hasCalled = false;

  /** A copy is kept from step to step where it can be, since programs notice files that change under them. */
  async function layOut(workspace: Workspace): Promise<(repo: Repo) => Repo> {
    if (onDisk?.repo === workspace.repo) return onDisk.readBack;
    rmSync(copy, { recursive: true, force: true });
    mkdirSync(dirname(copy), { recursive: true });
    await workspace.copyTo(copy);
    return watchFolder(copy);
  }

  function launch(task: string, id: string, signal: AbortSignal): Promise<Exit> {
    const values = {
      url: bridge.url,
      key: bridge.key,
      home: scratch.home,
      folder: file.folder,
      session: id,
      model,
      task,
    };
    const fill = (text: string): string =>
      text.replace(
        /\{(url|key|home|folder|session|model|task)\}/g,
        (_, name: keyof typeof values) => values[name],
      );
    for (const [path, text] of Object.entries(file.files)) {
      mkdirSync(dirname(join(scratch.home, path)), { recursive: true });
      writeFileSync(join(scratch.home, path), fill(text));
    }
    // What is installed in the repo, such as a virtual environment, is used from the copy.
    const inCopy = (path: string): string =>
      path.startsWith(root + sep) ? copy + path.slice(root.length) : path;
    const [name = "", ...args] = (session && file.resume ? file.resume : file.start).map(fill);
    const env = {
      PATH: (process.env.PATH ?? "").split(delimiter).map(inCopy).join(delimiter),
      ...Object.fromEntries(Object.entries(file.env).map(([variable, value]) => [variable, fill(value)])),
    };
    const command = [locate(name, file, copy) ?? name, ...args];
    return scratch.run({ command, cwd: copy, env, hidden, timeoutSeconds: file.timeout, signal });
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
      const exit = await launch([...conventions, ...opening.map(renderEntry)].join("\n\n"), id, relay.signal);
      workspace.repo = readBack(workspace.repo);
      onDisk = { repo: workspace.repo, readBack };
      const { exchanges, hitRequestLimit } = await relay.end();

      let failure = hitRequestLimit ? undefined : failureOf(exit, file);
      if (exchanges.length === 0) {
        const refusal = bridge.lastRefusal();
        const said = oneLine(lastWords(exit), MAX_QUOTED_OUTPUT);
        failure ??= said && `printed "${said}"`;
        failure = `${failure ? `${failure}, and ` : ""}sent the bridge no request${refusal ? ` that it could take (${oneLine(refusal, 200)})` : ""}`;
        // With no call at all there is nothing to measure, and the arm would look free.
        if (!hasCalled) {
          throw new StrategyFailure(
            `The agent ${file.name}, at step ${task.id}, ${failure}. ` +
              "Its agent file must point it at {url}, with {key}. It starts in a copy of the repo, so a script beside that file is {folder}/NAME.",
          );
        }
      } else session ??= file.sessionPattern ? new RegExp(file.sessionPattern).exec(exit.stdout)?.[1] : id;
      hasCalled = true;

      const outcome = lastOutcome(exchanges, task.text);
      dialogue.add([...opening, ...exchanges.flatMap((exchange) => entriesOf(replyOf(exchange), []).answer)]);
      return {
        outcome,
        filesSent: filesIn(opening),
        hitRequestLimit,
        failure: failure && `${file.name} ${failure}`,
      };
    },
    async close() {
      scratch.remove();
      await bridge.close();
    },
  };
}
