import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { type Request, textOf } from "../../conversation/messages.ts";
import { StoppedError } from "../../core/errors.ts";
import { sum } from "../../core/sum.ts";
import { copyTo } from "../../workspace/commands/command-check.ts";
import { openBridge } from "./bridge.ts";
import { reachHint } from "./confine.ts";
import {
  copyIn,
  failureOf,
  HOW_TO_CONNECT,
  launch,
  openScratchFor,
  type Program,
  silenceOf,
} from "./launch.ts";

const TASK = "Reply with OK.";
/** A program that offers no tools may never be content with the reply. */
const MAX_REQUESTS = 8;

const lengthOf = ({ messages }: Request): number => sum(messages, (message) => textOf(message).length);

/**
 * Starts a program in a copy of its repo, and stops it at its first request with tools. Those before are side calls,
 * as for a title. Of a program that offers no tools, the longest request is taken.
 */
export async function firstRequestOf(
  program: Program,
  count: (request: Request) => number,
): Promise<{ request: Request; folder: string }> {
  const requests: Request[] = [];
  const stop = new AbortController();
  const bridge = await openBridge({
    count,
    async answer(request) {
      requests.push(request);
      if (request.tools?.length || requests.length >= MAX_REQUESTS) stop.abort();
      const message = { role: "assistant", content: "OK" } as const;
      return { id: `r${requests.length}`, message, finish: "stop", inputTokens: 1, outputTokens: 1 };
    },
  });
  const scratch = openScratchFor(program);
  try {
    const { file, root } = program;
    const folder = copyIn(scratch, root);
    mkdirSync(dirname(folder), { recursive: true });
    await copyTo(folder, { root, exclude: [], edited: [] });
    const job = { task: TASK, session: randomUUID(), resumes: false, signal: stop.signal };
    const exit = await launch(program, scratch, bridge, job);
    const request =
      requests.find(({ tools }) => tools?.length) ?? requests.sort((a, b) => lengthOf(b) - lengthOf(a))[0];
    if (request) return { request, folder };
    throw new StoppedError(
      `The agent ${file.name} ${silenceOf(exit, failureOf(exit, file), bridge)}${reachHint(program.allowNetwork)}. ${HOW_TO_CONNECT}`,
    );
  } finally {
    scratch.remove();
    await bridge.close();
  }
}
