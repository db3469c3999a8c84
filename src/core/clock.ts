/** A run's clock is declared, not measured: slow local inference would expire every cache entry. */
interface Clock {
  readonly thinkTimeSeconds: number;
  /** One for each step but the first. */
  readonly pausesSeconds?: readonly number[] | undefined;
}

export const pauseBefore = (stepIndex: number, { thinkTimeSeconds, pausesSeconds }: Clock): number =>
  pausesSeconds?.[stepIndex - 1] ?? thinkTimeSeconds;

export const secondsAt = (stepIndex: number, { thinkTimeSeconds, pausesSeconds }: Clock): number =>
  pausesSeconds?.slice(0, stepIndex).reduce((total, pause) => total + pause, 0) ??
  stepIndex * thinkTimeSeconds;
