import { once } from "node:events";
import { type ClientRequest, type RequestOptions, request } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import type { Post } from "../../wire/served/as-client.ts";
import type { Bridge } from "../program/bridge.ts";
import { type AddOnFile, commandOf, openScratchFor } from "./add-on-file.ts";
import { type AddOnFailure, confinedFailure, failureOf } from "./failure.ts";

interface Patience {
  readonly signal: AbortSignal | undefined;
  /** True while the proxy waits for a model, which is not held against it. */
  isWaiting?(): boolean;
}

/** An add-on that listens on loopback, and forwards to a bridge. */
export interface RunningProxy {
  /** Begins a request to it, on whichever loopback it has. */
  open(options: RequestOptions): ClientRequest;
  /** Aborts when its process ends, with an `AddOnFailure` as the reason. */
  readonly ended: AbortSignal;
  /** Sends one request as a client would, and reads the answer to its end. Rejects with an `AddOnFailure`. */
  post(post: Post, patience: Patience): Promise<void>;
  close(): Promise<void>;
}

const POLL_MS = 50;
const EXIT_LAG_MS = 1500;
const LONGEST_LIFE_SECONDS = 7 * 86_400;

/** Whether an answer holds no word, as an empty object or the bare end of a stream does not. */
export const isBlank = (answer: string): boolean => !/\w/.test(answer.replace(/data: *\[DONE\]|^null$/, ""));

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Unlike `fetch`, this has no time limit of its own. */
const send = (
  open: RunningProxy["open"],
  key: string,
  { route, headers, body }: Post,
  signal: AbortSignal,
): Promise<{ status: number; isEmpty: boolean }> =>
  new Promise((settle, reject) => {
    const login = route === "/v1/messages" ? { "x-api-key": key } : { authorization: `Bearer ${key}` };
    const all = { "content-type": "application/json", ...headers, ...login };
    open({ path: route, method: "POST", headers: all, signal })
      .on("response", (response) =>
        text(response).then(
          (answer) => settle({ status: response.statusCode ?? 0, isEmpty: isBlank(answer) }),
          reject,
        ),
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
  const scratch = openScratchFor(file);
  const stop = new AbortController();
  const ending = new AbortController();
  const failure = (): AddOnFailure | undefined => ending.signal.reason;
  let wasSentText = false;
  const ended = scratch
    .run({
      ...commandOf(file, scratch, { port: String(port), upstream: upstream.url, key: upstream.key }),
      url: upstream.url,
      timeoutSeconds: LONGEST_LIFE_SECONDS,
      signal: stop.signal,
    })
    .then((exit) => ending.abort(failureOf(file, exit, !wasSentText)));

  async function close(): Promise<void> {
    stop.abort();
    await ended;
    scratch.remove();
  }

  const isListening = (): Promise<boolean> =>
    scratch.dial(port).then(
      (socket) => Boolean(socket.destroy()),
      () => false,
    );

  function open(options: RequestOptions): ClientRequest {
    wasSentText = true;
    return request({
      ...options,
      headers: { ...options.headers, host: `127.0.0.1:${port}`, connection: "close" },
      createConnection: (_, settle) =>
        void scratch.dial(port).then(
          (socket) => settle(null, socket),
          (error) => settle(error, undefined as never),
        ),
    });
  }

  const deadlineMs = Date.now() + 1000 * file.timeout;
  while (!(await isListening())) {
    if (failure() || signal?.aborted || Date.now() > deadlineMs) {
      const cause =
        failure() ?? confinedFailure(file, `did not listen on its port within ${file.timeout} s`, true);
      await close();
      throw cause;
    }
    await setTimeout(POLL_MS);
  }

  return {
    open,
    ended: ending.signal,
    close,
    async post(post, { signal: outer, isWaiting }) {
      const giveUp = new AbortController();
      let [idleSinceMs, hasHung] = [Date.now(), false];
      const watch = setInterval(() => {
        if (isWaiting?.()) idleSinceMs = Date.now();
        hasHung = Date.now() - idleSinceMs > 1000 * file.timeout;
        if (hasHung || outer?.aborted) giveUp.abort();
      }, POLL_MS);
      const { status, isEmpty } = await send(open, upstream.key, post, giveUp.signal)
        .finally(() => clearInterval(watch))
        .catch(async (error) => {
          if (hasHung) throw confinedFailure(file, `gave no answer within ${file.timeout} s`, true);
          // A crash shows as a broken connection a moment before it shows as an exit.
          await Promise.race([ended, setTimeout(EXIT_LAG_MS, undefined, { ref: false })]);
          throw failure() ?? confinedFailure(file, `dropped a request (${messageOf(error)})`);
        });
      if (status !== 200) throw confinedFailure(file, `answered a request with status ${status}`);
      if (isEmpty) throw confinedFailure(file, "answered a request with nothing");
    },
  };
}
