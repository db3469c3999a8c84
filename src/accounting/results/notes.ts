import { formatCount, formatMean } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import type { Attempt, RunRecord } from "../../journal/record.ts";
import { conductNotes } from "./conduct-notes.ts";
import type { Results, Variant } from "./types.ts";

export const OFFLINE_NOTE =
  "Offline run: no model is measured. Tokens and grading are real, but a pass only means that the context was sufficient.";

/** No two tokenizers differ by this much, so a lower count from the provider suggests a cut prompt. */
const SUSPECT_SHARE = 0.6;
const SUSPECT_FROM_TOKENS = 1000;
const SETTLED_INTERVAL_TRIALS = 30;

type Figures = Pick<Results, "run" | "prices" | "variants" | "savings">;

const namesOf = (variants: readonly Variant[]): string => variants.map(({ name }) => name).join("; ");

function agentNotes({ run, variants }: Figures): (string | false)[] {
  const looping = variants.filter(({ agent }) => agent !== "one-shot");
  const idle = looping.filter(({ calls, toolCalls }) => calls > 0 && Object.keys(toolCalls).length === 0);
  return [
    !run.measuresModel &&
      looping.length > 0 &&
      "The scripted model knows where to look and never errs, so its request counts are a floor: a real model makes more.",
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

function windowNotes({ prices, variants }: Figures): (string | false)[] {
  return prices.map(({ name, contextWindow = Number.POSITIVE_INFINITY }) => {
    const over = variants.filter(({ largestRequestTokens }) => largestRequestTokens > contextWindow);
    const largest = Math.max(...over.map(({ largestRequestTokens }) => largestRequestTokens));
    return (
      over.length > 0 &&
      `Warning: requests of up to ${formatCount(largest)} tokens do not fit the context window of ${name} (${formatCount(contextWindow)}), ` +
        `so at that price the dollars are fiction for ${namesOf(over)}. Give --context-window ${contextWindow} to fail those steps.`
    );
  });
}

export function notesOf(record: RunRecord, counted: readonly Attempt[], figures: Figures): string[] {
  const { run, variants, savings } = figures;
  const { end, plan } = record;
  const replies = counted.flatMap(({ calls }) =>
    calls.flatMap(({ purpose, outcome }) =>
      purpose === "step" && outcome.kind === "reply" ? [outcome] : [],
    ),
  );
  const servedModels = [...new Set(replies.flatMap(({ servedModel }) => servedModel ?? []))];
  const cutReplies = replies.filter(({ finish }) => finish === "length").length;
  const maybeCut = variants.some(({ steps }) =>
    steps.some(
      ({ inputTokens, providerInputTokens: reported }) =>
        inputTokens > SUSPECT_FROM_TOKENS && reported && reported < SUSPECT_SHARE * inputTokens,
    ),
  );
  const withoutNeeds = new Set(
    variants.flatMap(({ steps }) =>
      steps.filter(({ passed, needsMet }) => passed && needsMet === null).map(({ id }) => id),
    ),
  );
  const recordedProvider = counted[0]?.backend.recordedProvider;

  return [
    !run.measuresModel && OFFLINE_NOTE,
    !run.measuresModel &&
      withoutNeeds.size > 0 &&
      `Steps with no needs pass offline whatever is sent, so they show nothing: ${withoutNeeds.size} of ${run.stepIds.length}.`,
    ...agentNotes(figures),
    ...conductNotes(figures),
    ...windowNotes(figures),
    savings.length > 0 &&
      variants[0]?.name === "naive" &&
      !variants.some(({ name }) => name === "append-only") &&
      "naive is an easy baseline to beat. For a fair one, give --strategy append-only first.",
    recordedProvider && `Replayed: the replies were recorded from ${recordedProvider}, and graded again.`,
    counted.some(({ calls }) => calls.some(({ asRecorded }) => asRecorded)) &&
      "Some prompts are the recorded ones: this release would build them otherwise.",
    !run.complete && `The run is not complete${end?.detail ? `: ${end.detail}` : "."}`,
    run.complete && end?.detail,
    plan.shard &&
      `This is shard ${plan.shard.index} of ${plan.shard.count}. Merge them all with the report command.`,
    run.lostTrials > 0 &&
      `${plural(run.lostTrials, "trial")} lost to an outage or a stop: in the journal, and left out of the figures.`,
    ...savings.map(
      ({ variant, stepsCompared }) =>
        stepsCompared < run.stepIds.length &&
        `Overflow: ${variant} is compared only on the steps before the first overflow in either arm (${formatMean(stepsCompared)} of ${run.stepIds.length}), ` +
          "and claims no parity. Token and cost totals leave out the refused requests.",
    ),
    run.trials < SETTLED_INTERVAL_TRIALS &&
      savings.some(({ totalInterval }) => totalInterval) &&
      `With under ${SETTLED_INTERVAL_TRIALS} trials the savings' intervals are approximate: they cannot know of a rare, dear trial that has not come up.`,
    cutReplies > 0 && `Replies cut off at the length limit: ${cutReplies} of ${replies.length}.`,
    servedModels.length > 1 && `The provider answered with more than one model: ${servedModels.join(", ")}.`,
    maybeCut &&
      "The provider counted far fewer input tokens than were sent. Check that it does not cut prompts.",
    variants.some(({ outputCountedLocally }) => outputCountedLocally) &&
      "Output tokens marked * are counted locally, as the backend gave no count.",
    run.helperModel !== run.model &&
      `Helper calls went to ${run.helperModel}, and are priced like any other call.`,
    `Dollars are projected, with simulated caching. Input tokens are counted locally with ${run.encoding}; ` +
      "local counts are exact only for OpenAI's models.",
  ].filter((note) => typeof note === "string");
}
