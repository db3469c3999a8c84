import type { Asked } from "../what-if/pricing/prices.ts";
import type { LoggedRequest, RecordedUsage, SideBill, Stretch } from "./formats/reader.ts";

/** Something that is counted: the first copy of a request or of a side bill, if it is recent enough. */
export interface Charge {
  readonly asked: Asked;
  /** The time of the request, or else of its file. */
  readonly atMs: number;
  readonly side: SideBill | undefined;
  /** A file that was cut during a reply has only its output so far. A later copy adds the rest. */
  usage: RecordedUsage | undefined;
  /** The local count of the reply, once it is replayed. */
  replyTokens: number;
}

/** A request in its conversation's time. One that is not counted still fills the history and the cache. */
export interface Timed {
  readonly asked: Asked;
  readonly charge: Charge | undefined;
  readonly atSeconds: number;
  /** Since the conversation's previous request. */
  readonly idleSeconds: number;
  readonly modelChanged: boolean;
}

/** What one session has had counted. */
export interface Admitted {
  readonly charges: Charge[];
  copies: number;
  tooEarly: number;
}

export interface FileIntake {
  stretch(stretch: Stretch, format: string, into: Admitted): Timed[];
  sideBill(bill: SideBill, format: string, into: Admitted): void;
}

interface Clock {
  model?: string | undefined;
  hourLong?: boolean | undefined;
  lastMs?: number | undefined;
  atSeconds: number;
}

/** Counts each request once over any number of files. Call the result for each file, oldest first. */
export function createIntake(sinceMs = Number.NEGATIVE_INFINITY): (modifiedMs: number) => FileIntake {
  const seen = new Map<string, Charge | undefined>();

  function admit(ids: readonly string[], charge: Charge, into: Admitted): Charge | undefined {
    const copied = ids.find((id) => seen.has(id));
    const isEarly = charge.atMs < sinceMs;
    const counted = copied === undefined ? (isEarly ? undefined : charge) : seen.get(copied);
    for (const id of ids) seen.set(id, counted);
    if (copied !== undefined) into.copies++;
    else if (isEarly) into.tooEarly++;
    else into.charges.push(charge);
    const outputTokens = charge.usage?.outputTokens ?? 0;
    if (counted?.usage && outputTokens > counted.usage.outputTokens)
      counted.usage = { ...counted.usage, outputTokens };
    return counted === charge ? charge : undefined;
  }

  return (modifiedMs) => {
    const clocks = new Map<string, Clock>();

    function advance(clock: Clock, request: LoggedRequest, format: string): Omit<Timed, "charge"> {
      const { lastMs } = clock;
      const modelChanged = request.model !== undefined && request.model !== clock.model;
      const idleSeconds = lastMs === undefined ? 0 : Math.max(0, (request.atMs ?? lastMs) - lastMs) / 1000;
      clock.model = request.model ?? clock.model;
      clock.hourLong = request.hourLong ?? clock.hourLong;
      clock.lastMs = request.atMs ?? lastMs;
      clock.atSeconds += idleSeconds;
      const { model, hourLong = false, atSeconds } = clock;
      const asked = {
        format,
        model,
        atMs: request.originalMs ?? clock.lastMs,
        hourLong,
        isFast: request.isFast ?? false,
      };
      return { asked, atSeconds, idleSeconds, modelChanged };
    }

    const chargeOf = (asked: Asked, usage: RecordedUsage | undefined, side?: SideBill): Charge => ({
      asked,
      atMs: asked.atMs ?? modifiedMs,
      side,
      usage,
      replyTokens: 0,
    });

    return {
      stretch({ session, thread, requests }, format, into) {
        const key = `${session}\n${thread}`;
        const clock = clocks.get(key) ?? { atSeconds: 0 };
        clocks.set(key, clock);
        // A request that writes nothing does not show its lifetime, and one with no response does not show its model.
        clock.hourLong ??= requests.find((request) => request.hourLong !== undefined)?.hourLong;
        clock.model ??= requests.find((request) => request.model !== undefined)?.model;
        // A reply with no usage, among others that have it, was never billed.
        const hasUsage = requests.some(({ usage }) => usage);
        return requests.map((request) => {
          const { asked, atSeconds, idleSeconds, modelChanged } = advance(clock, request, format);
          const charge =
            hasUsage && !request.usage ? undefined : admit(request.ids, chargeOf(asked, request.usage), into);
          return { asked, charge, atSeconds, idleSeconds, modelChanged };
        });
      },
      sideBill(bill, format, into) {
        const { model, originalMs, atMs, hourLong = false, isFast = false } = bill;
        admit(
          bill.ids,
          chargeOf({ format, model, atMs: originalMs ?? atMs, hourLong, isFast }, bill.usage, bill),
          into,
        );
      },
    };
  };
}
