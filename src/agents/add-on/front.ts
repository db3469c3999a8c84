import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import type { Request } from "../../conversation/messages.ts";
import { parseJson } from "../../core/parse-json.ts";
import { openProtocols } from "../program/bridge.ts";
import type { AddOnFile } from "./add-on-file.ts";
import { AddOnFailure, confinedFailure } from "./failure.ts";
import { isBlank, type RunningProxy } from "./proxy.ts";
import { isSentOnUnchanged, requireSentOn } from "./sent-on.ts";

/** Stands between a program and a proxy, which share no loopback, and holds the proxy to what the program sent. */
export interface Front {
  readonly url: string;
  /** Aborts when the proxy ends or fails, with an `AddOnFailure` as the reason. */
  readonly ended: AbortSignal;
  /** Hears of each request that reaches the bridge. */
  noteArrival(request: Request): void;
  hasChanged(): boolean;
  close(): Promise<void>;
}

export async function openFront(proxy: RunningProxy, file: AddOnFile): Promise<Front> {
  const protocols = openProtocols();
  const failed = new AbortController();
  /** For each request in flight, what has reached the bridge since it was sent. */
  const inFlight = new Set<Request[]>();
  let hasChanged = false;

  function decoded(url: string, body: Buffer): Request | undefined {
    const [route = ""] = url.split("?");
    if (route.endsWith("/count_tokens")) return undefined;
    try {
      return protocols.get(route)?.decode(parseJson(body.toString())).request;
    } catch {
      // The bridge will say what is wrong with it.
      return undefined;
    }
  }

  function judge(sent: Request, arrivals: readonly Request[], isEmpty: boolean): void {
    hasChanged ||= !isSentOnUnchanged(sent, arrivals);
    try {
      // It may answer a side call, such as one for a title, by itself.
      if (arrivals.length > 0 || sent.tools?.length) requireSentOn(sent, arrivals);
      if (isEmpty) throw confinedFailure(file, "answered a request with nothing");
    } catch (error) {
      if (!(error instanceof AddOnFailure)) throw error;
      failed.abort(error);
    }
  }

  async function pass(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url: path = "/", headers } = incoming;
    const body = await buffer(incoming);
    const [sent, arrivals]: [Request | undefined, Request[]] = [decoded(path, body), []];
    inFlight.add(arrivals);
    try {
      const [answer] = (await once(proxy.open({ method, path, headers }).end(body), "response")) as [
        IncomingMessage,
      ];
      let isEmpty = true;
      answer.on("data", (chunk) => {
        isEmpty &&= isBlank(String(chunk));
      });
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers), { end: false });
      // A program may hang up as soon as it has read the last event.
      const isWhole = await Promise.race([
        finished(answer).then(() => true),
        once(response, "close").then(() => false),
      ]);
      if (sent && answer.statusCode === 200 && (isWhole || arrivals.length > 0))
        judge(sent, arrivals, isWhole && isEmpty);
      answer.destroy();
      response.end();
    } finally {
      inFlight.delete(arrivals);
    }
  }

  const server = createServer((incoming, response) =>
    pass(incoming, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    ended: AbortSignal.any([proxy.ended, failed.signal]),
    noteArrival(request) {
      for (const arrivals of inFlight) arrivals.push(request);
    },
    hasChanged: () => hasChanged,
    async close() {
      server.close().closeAllConnections();
      await proxy.close();
    },
  };
}
