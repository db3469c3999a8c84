import type { ToolDefinition } from "../conversation/messages.ts";
import type { InputError } from "../core/errors.ts";
import { parseJson } from "../core/parse-json.ts";
import { type Call, type End, type Event, type Plan, toolsSchema } from "./events.ts";
import { journalPath } from "./folders.ts";
import { damage, readLines } from "./lines.ts";
import { type Attempt, newAttempt, type RunRecord, restartArm, type Spend } from "./record.ts";
import { fromStored } from "./stored.ts";
import { findGap } from "./version-1.ts";

const placeOf = ({ attempt, arm, step, index }: Pick<Call, "attempt" | "arm" | "step" | "index">): string =>
  JSON.stringify([attempt, arm, step, index]);

function readEvents(path: string): { events: Event[]; hasChecksums: boolean } {
  const texts = new Map<string, string>();
  const toolSets = new Map<string, readonly ToolDefinition[]>();
  const calls = new Map<string, Call>();
  const events: Event[] = [];
  let hasChecksums = true;
  for (const { line, number, hasChecksum } of readLines(path)) {
    hasChecksums = hasChecksum;
    if (line.type === "text") {
      texts.set(line.hash, line.text);
      continue;
    }
    const found = <T>(value: T | undefined, what: string): T => {
      if (value === undefined) throw damage(`${path}:${number}`, `${what} is missing`);
      return value;
    };
    const text = (hash: string): string => found(texts.get(hash), `the text ${hash}`);
    const event = fromStored(line, {
      text,
      tools(hash) {
        const tools = found(
          toolSets.get(hash) ?? toolsSchema.safeParse(parseJson(text(hash))).data,
          "its tool list",
        );
        toolSets.set(hash, tools);
        return tools;
      },
      parent: (call) =>
        call.parent && found(calls.get(placeOf({ ...call, ...call.parent })), "the call that it continues"),
    });
    if (event.type === "call") calls.set(placeOf(event), event);
    events.push(event);
  }
  return { events, hasChecksums };
}

export function readJournal(folder: string, path = journalPath(folder)): RunRecord {
  const damaged = (cause: string): InputError => damage(path, cause);
  const read = readEvents(path);
  const [header, firstPlan, ...events] = read.events;
  if (header?.type !== "run" || firstPlan?.type !== "plan")
    throw damaged("it does not start with a run and its plan");

  const attempts = new Map<number, Attempt>();
  const restarts = new Map<string, number>();
  const seen = new Set<string>();
  const arms = new Set(header.strategies.map(({ name }) => name));
  const steps = new Set(header.scenario.stepIds);
  const spends: Spend[] = [];
  let plan: Plan = firstPlan;
  let end: End | undefined;
  for (const event of events) {
    if (event.type === "run") throw damaged("it holds a second run; give each journal its own folder");
    if (event.type === "plan") [plan, end] = [event, undefined];
    else if (event.type === "end") end = event;
    else if (event.type === "hold" || event.type === "settle") {
      const isHold = event.type === "hold";
      if (isHold ? event.hold !== spends.length + 1 : !spends[event.hold - 1]?.isWorstCase)
        throw damaged(`the ${event.type} of request ${event.hold} is out of order`);
      spends[event.hold - 1] = { usd: event.usd, isWorstCase: isHold };
    } else if (event.type === "attempt") {
      if (attempts.has(event.attempt)) throw damaged(`attempt ${event.attempt} starts twice`);
      attempts.set(event.attempt, newAttempt(event));
    } else {
      const attempt = attempts.get(event.attempt);
      const step = "step" in event ? event.step : undefined;
      const armInTrial = `${event.attempt} ${event.arm}`;
      const address = JSON.stringify([
        event.type,
        armInTrial,
        restarts.get(armInTrial),
        step,
        "index" in event && event.index,
        "position" in event && event.position,
      ]);
      if (!attempt || !arms.has(event.arm) || (step !== undefined && !steps.has(step))) {
        throw damaged(`a ${event.type} belongs to no trial, arm or step of this run`);
      }
      if (seen.has(address)) throw damaged(`a ${event.type} of trial ${attempt.trial} is there twice`);
      seen.add(address);
      if (event.type === "call") attempt.calls.push(event);
      else if (event.type === "tool") attempt.toolResults.push(event);
      else if (event.type === "grade") attempt.grades.push(event);
      else if (event.type === "work") attempt.works.push(event);
      else if (event.type === "smoke") attempt.smokes.push(event);
      else {
        restartArm(attempt, event.arm);
        restarts.set(armInTrial, (restarts.get(armInTrial) ?? 0) + 1);
      }
    }
  }

  const strategyFailed = events.some((event) => event.type === "end" && event.cause === "strategy-failed");
  const record = { folder, header, plan, attempts: [...attempts.values()], spends, end, strategyFailed };
  const gap = read.hasChecksums ? undefined : findGap(record);
  if (gap) throw damaged(gap);
  return record;
}
