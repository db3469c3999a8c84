import { once } from "node:events";
import { request } from "node:http";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import type { Post } from "../../wire/served/as-client.ts";
import type { Bridge } from "../program/bridge.ts";
import { openScratch } from "../program/scratch.ts";
import { type AddOnFile, commandOf } from "./add-on-file.ts";
import { AddOnFailure, failureOf } from "./failure.ts";

interface Patience {
  readonly signal: AbortSignal | undefined;
  /** True while the proxy waits for a model, which is not held against it. */
  isWaiting?(): boolean;
}

/** An add-on that listens on loopback, and forwards to a bridge. */
export interface RunningProxy {
  readonly url: string;
  /** Aborts when its process ends, with an `AddOnFailure` as the reason. */
  readonly ended: AbortSignal;
  /** Sends one request as a client would, and reads the answer to its end. Rejects with an `AddOnFailure`. */
  post(post: Post, patience: Patience): Promise<void>;
  close(): Promise<void>;
}

const POLL_MS = 50;
const EXIT_LAG_MS = 1500;
const LONGEST_LIFE_SECONDS = 7 * 86_400;

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Gives the status. Unlike `fetch`, this has no time limit of its own. */
const send = (
  url: string,
  key: string,
  { route, headers, body }: Post,
  signal: AbortSignal,
): Promise<number> =>
  new Promise((settle, reject) => {
    const login = route === "/v1/messages" ? { "x-api-key": key } : { authorization: `Bearer ${key}` };
    const all = { "content-type": "application/json", ...headers, ...login };
    request(url + route, { method: "POST", headers: all, agent: false, signal }, (response) =>
      response
        .on("error", reject)
        .on("end", () => settle(response.statusCode ?? 0))
        .resume(),
    )
      .on("error", reject)
      .end(JSON.stringify(body));
  });

/** Resolves once the proxy listens. Rejects with an `AddOnFailure`, and then leaves nothing running. */
export async function startProxy(
  file: AddOnFile,
  upstream: Pick<Bridge, "url" | "key">,
  signal?: AbortSignal,
): Promise<RunningProxy> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const scratch = openScratch();
  const stop = new AbortController();
  const ending = new AbortController();
  const failure = (): AddOnFailure | undefined => ending.signal.reason;
  let wasSentText = false;
  const ended = scratch
    .run({
      ...commandOf(file, scratch, { port: String(port), upstream: upstream.url, key: upstream.key }),
      hidden: [],
      timeoutSeconds: LONGEST_LIFE_SECONDS,
      signal: stop.signal,
    })
    .then((exit) => ending.abort(failureOf(exit, !wasSentText)));

  async function close(): Promise<void> {
    stop.abort();
    await ended;
    scratch.remove();
  }

  const deadlineMs = Date.now() + 1000 * file.timeout;
  while (!(await isListening(port))) {
    if (failure() || signal?.aborted || Date.now() > deadlineMs) {
      const cause =
        failure() ?? new AddOnFailure(`did not listen on its port within ${file.timeout} s`, true);
      await close();
      throw cause;
    }
    await setTimeout(POLL_MS);
  }

  return {
    url,
    ended: ending.signal,
    close,
    async post(post, { signal: outer, isWaiting }) {
      wasSentText = true;
      const giveUp = new AbortController();
      let [idleSinceMs, hasHung] = [Date.now(), false];
      const watch = setInterval(() => {
        if (isWaiting?.()) idleSinceMs = Date.now();
        hasHung = Date.now() - idleSinceMs > 1000 * file.timeout;
        if (hasHung || outer?.aborted) giveUp.abort();
      }, POLL_MS);
      const status = await send(url, upstream.key, post, giveUp.signal)
        .finally(() => clearInterval(watch))
        .catch(async (error) => {
          if (hasHung) throw new AddOnFailure(`gave no answer within ${file.timeout} s`, true);
          // A crash shows as a broken connection a moment before it shows as an exit.
          await Promise.race([ended, setTimeout(EXIT_LAG_MS, undefined, { ref: false })]);
          throw failure() ?? new AddOnFailure(`dropped a request (${messageOf(error)})`);
        });
      if (status !== 200) throw new AddOnFailure(`answered a request with status ${status}`);
    },
  };
}
