import { textOf } from "../../conversation/messages.ts";
import { formatCount } from "../../core/format.ts";
import { OWN_PRICE } from "../../core/price-card.ts";
import { hashText, plural } from "../../core/text.ts";
import type { Attempt, RunRecord } from "../../journal/record.ts";
import { needsBreakpoints } from "../cache/asked.ts";
import { aside, type Note } from "./note.ts";
import type { Results, Variant } from "./types.ts";

type Figures = Pick<Results, "run" | "prices" | "variants">;

const namesOf = (variants: readonly Variant[]): string => variants.map(({ name }) => name).join("; ");

function loopNotes({ run, variants }: Figures): Note[] {
  const looping = variants.filter(({ agent }) => agent !== "one-shot");
  const idle = looping.filter(({ calls, toolCalls }) => calls > 0 && Object.keys(toolCalls).length === 0);
  return [
    !run.measuresModel &&
      looping.length > 0 &&
      "The script knows where to look and never errs, so a real model would send more requests.",
    run.measuresModel &&
      idle.length > 0 &&
      `No tool was ever called in ${namesOf(idle)}. If the model or its server cannot call tools, choose another --model, or give --agent one-shot.`,
    ...looping.map(({ name, steps }) => {
      const stopped = new Set(steps.filter(({ hitRequestLimit }) => hitRequestLimit).map(({ id }) => id));
      return (
        stopped.size > 0 &&
        `${name} reached --max-requests in ${[...stopped].join(", ")}, and was graded on what it had done by then.`
      );
    }),
  ];
}

function windowNotes({ prices, variants }: Figures): Note[] {
  return prices.map(({ name, contextWindow = 0 }, price) => {
    const over = name === OWN_PRICE ? [] : variants.filter(({ costs }) => costs[price]?.problem === "window");
    const largest = Math.max(...over.map(({ largestRequestTokens }) => largestRequestTokens));
    return aside(
      over.length > 0 &&
        `Warning: requests of up to ${formatCount(largest)} tokens do not fit the context window of ${name} (${formatCount(contextWindow)}), ` +
          `so at that price the dollars are fiction for ${namesOf(over)}. Give --context-window ${contextWindow} to fail those steps.`,
    );
  });
}

function programNotes({ header }: RunRecord, counted: readonly Attempt[], { prices }: Figures): Note[] {
  const abandoned = counted.flatMap((attempt) => attempt.abandoned.flat());
  const marking = prices
    .filter(({ name, cache }) => name !== OWN_PRICE && needsBreakpoints(cache))
    .map(({ name }) => name);
  const programs = header.strategies.flatMap(({ name: arm, program }) => {
    if (!program) return [];
    const { name, version, model, resumes, readsRepo } = program;
    const named = new Set(counted[0]?.calls.flatMap((call) => (call.arm === arm && call.namedModel) || []));
    const which =
      model === "own"
        ? `chose its own model, ${[...named].join(" and ") || "which it did not name"}`
        : `was told that its model is ${model}`;
    const sendsNoBreakpoints = counted[0]?.calls.some(
      (call) => call.arm === arm && call.caching && !call.caching.breakpoints,
    );
    return [
      aside(`${name}${version ? ` ${version}` : ""} ${which}, on which its prompt can depend.`),
      Boolean(readsRepo) &&
        `Warning: the program of ${name} lies in the repo, so your checkout was not hidden from it, and it could have read answers there. Move the program out of the repo.`,
      !resumes && `${name} cannot resume a conversation, so each of its steps starts afresh.`,
      aside(
        Boolean(sendsNoBreakpoints) &&
          marking.length > 0 &&
          `${name} marks nothing for the cache, so at ${marking.join(" and ")} it is priced with no cache. A gateway that adds the marks would make it cheaper.`,
      ),
    ];
  });
  return [
    ...programs,
    abandoned.length > 0 &&
      `An unfinished strategy started again after a stop. Its ${plural(abandoned.length, "earlier call")} stay in the journal, and out of the figures.`,
  ];
}

/** Temporary folders, ids, times and counters differ from one start of a program to the next. */
const INCIDENTAL = /token-bench-\w+|[\da-f]{6,}|\d+(\.\d+)?/g;

function requestsOf(counted: readonly Attempt[], arm: string): string {
  const calls = counted.flatMap(({ calls }) => calls.filter((call) => call.arm === arm));
  const sent = calls.map(({ namedModel, caching, kept, added, tools }) => {
    const text = JSON.stringify([tools, added.map(textOf)])
      .replace(INCIDENTAL, "#")
      .replace(/#[#-]+/g, "#");
    return [namedModel, caching, kept, hashText(text)];
  });
  return JSON.stringify(sent);
}

function idleSettingNotes({ header }: RunRecord, counted: readonly Attempt[]): Note[] {
  // A built-in history part that never acted has a note of its own.
  const isOpaque = ({ program, recipe }: (typeof header.strategies)[number]): boolean =>
    !!program || /^module:|add-on=/.test(recipe);
  if (counted.length === 0 || header.strategies.length < 2 || !header.strategies.some(isOpaque)) return [];
  const arms = header.strategies.map((arm) => ({ ...arm, requests: requestsOf(counted, arm.name) }));
  return arms.map(({ name, agent, recipe, requests }, at) => {
    const twin = arms
      .slice(0, at)
      .find(
        (other) => (other.agent !== agent || /^module:|add-on=/.test(recipe)) && other.requests === requests,
      );
    return (
      twin !== undefined &&
      `${name} sent the same requests as ${twin.name}, so the setting in which they differ never came into play, and this run does not test it.`
    );
  });
}

/** What a reader must know of the agents to read the figures rightly. */
export const agentNotes = (record: RunRecord, counted: readonly Attempt[], figures: Figures): Note[] => [
  ...loopNotes(figures),
  ...programNotes(record, counted, figures),
  ...idleSettingNotes(record, counted),
  ...windowNotes(figures),
];
