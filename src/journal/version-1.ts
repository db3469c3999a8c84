import { JOURNAL_VERSION } from "./events.ts";
import { lastBackend, type RunRecord, sameBackend } from "./record.ts";

/** A line of version 1 in today's form. Each of its calls held a whole request, and every agent was `one-shot`. */
export function upgradeLine(line: Readonly<Record<string, unknown>>): Record<string, unknown> {
  if (line.type === "run") return { ...line, version: JOURNAL_VERSION };
  if (line.type !== "call") return line;
  const { messages, ...rest } = line;
  return { ...rest, kept: 0, added: messages };
}

/** Version 1 has no checksums, so a deleted line shows only as a gap in what the others tell. */
export function findGap(record: RunRecord): string | undefined {
  const { header, attempts, end } = record;
  for (const { trial, backend, calls, grades, smokes } of attempts) {
    // A trial may be cut short before a call, but a run that ended well has graded all that was answered.
    const isSettled = end?.cause === "done" && sameBackend(backend, lastBackend(record));
    for (const { name } of header.strategies) {
      const own = <Line extends { arm: string }>(lines: readonly Line[]) =>
        lines.filter(({ arm }) => arm === name);
      const [armCalls, armGrades] = [own(calls), own(grades)];
      for (const step of header.scenario.stepIds) {
        const made = armCalls.filter((call) => call.step === step);
        const isAnswered = made.some(
          ({ purpose, outcome }) => purpose === "step" || outcome.kind === "overflow",
        );
        const isGraded = armGrades.some((grade) => grade.step === step);
        const place = `step ${step} of ${name} in trial ${trial}`;
        if (made.some(({ index }, position) => index !== position) || (isGraded && !isAnswered))
          return `a call for ${place} is missing`;
        if (isAnswered && !isGraded && (isSettled || armCalls.at(-1)?.step !== step))
          return `the grade of ${place} is missing`;
      }
      const isPlayed = armGrades.length === header.scenario.stepIds.length;
      if (isSettled && isPlayed && header.scenario.hasSmoke && own(smokes).length === 0)
        return `the smoke test of ${name} in trial ${trial} is missing`;
    }
  }
  return undefined;
}
