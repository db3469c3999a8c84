import type { Stretch } from "../logs/types.ts";
import type { Moment } from "./arm.ts";
import { type Calibration, calibrate } from "./calibrate.ts";
import type { Counter } from "./counter.ts";

export interface TimedMoment extends Moment {
  /** Since the conversation's previous request. */
  readonly idleSeconds: number;
  readonly modelChanged: boolean;
  readonly afterCompaction: boolean;
}

/** Follows one conversation through its stretches, carrying over its calibration, clock, model and cache lifetime. */
export function followConversation(
  format: string,
  counter: Counter,
): (stretch: Stretch, firstPosition: number) => Iterable<TimedMoment> {
  let calibration: Calibration | undefined;
  let model: string | undefined;
  let hourLong: boolean | undefined;
  let lastMs: number | undefined;
  let atSeconds = 0;

  return function* (stretch, firstPosition) {
    const isLater = calibration !== undefined;
    const { steps, ratio, fixedTokens } = calibrate(stretch, firstPosition, calibration, counter);
    calibration = { ratio, fixedTokens };
    // A request that writes nothing does not show its lifetime, and one with no response does not show its model.
    hourLong ??= stretch.requests.find((request) => request.hourLong !== undefined)?.hourLong;
    model ??= stretch.requests.find((request) => request.model !== undefined)?.model;

    for (const step of steps) {
      const { request } = step;
      const modelChanged = request.model !== undefined && request.model !== model;
      const idleSeconds = lastMs === undefined ? 0 : Math.max(0, (request.atMs ?? lastMs) - lastMs) / 1000;
      model = request.model ?? model;
      hourLong = request.hourLong ?? hourLong;
      lastMs = request.atMs ?? lastMs;
      atSeconds += idleSeconds;
      yield {
        ...step,
        asked: { format, model, atMs: request.originalMs ?? lastMs, hourLong: hourLong ?? false },
        atSeconds,
        idleSeconds,
        modelChanged,
        afterCompaction: isLater && !step.newest,
        outputTokens: request.usage?.outputTokens ?? step.replyTokens,
        ratio,
      };
    }
  };
}
