import type { Outcome } from "../conversation/exchange.ts";
import { Fault, type FaultKind } from "../wire/fault.ts";
import type { ReplySink } from "../wire/verbatim.ts";

/** A program reads these, and may send another request: a shorter one, or one without what was refused. */
const FOR_THE_PROGRAM: readonly FaultKind[] = [
  "overflow",
  "refused",
  "not-found",
  "no-tools",
  "bad-generation",
];
const NOT_FOR_ANYONE: readonly FaultKind[] = ["key", "quota"];

/**
 * One attempt at a program's own request. It rejects with a fault that the program has not seen, which may be retried,
 * as some programs give up at the first rate limit. One that the program has seen is returned.
 */
export async function passOn(
  send: (sink: ReplySink) => Promise<Outcome>,
  sink: ReplySink,
): Promise<Outcome | Fault> {
  let hasBegun = false;
  let failed: { status: number; headers: Parameters<ReplySink["start"]>[1]; body: string } | undefined;
  try {
    return await send({
      finish: sink.finish,
      start(status, headers) {
        hasBegun = status < 300;
        if (hasBegun) sink.start(status, headers);
        else failed = { status, headers, body: "" };
      },
      write(text) {
        if (failed) failed.body += text;
        else sink.write(text);
      },
      drop() {
        if (hasBegun) sink.drop();
      },
    });
  } catch (fault) {
    if (!(fault instanceof Fault) || NOT_FOR_ANYONE.includes(fault.kind)) throw fault;
    // A redirect would take the program, with its prompt, to a host that the user never named.
    if (failed && failed.status >= 400 && FOR_THE_PROGRAM.includes(fault.kind)) {
      sink.start(failed.status, failed.headers);
      sink.write(failed.body);
    } else if (!hasBegun) throw fault;
    return fault.kind === "overflow" ? { kind: "overflow", detail: fault.message } : fault;
  }
}
