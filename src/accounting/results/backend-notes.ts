import { textOf } from "../../conversation/messages.ts";
import { asMessage } from "../../conversation/reply.ts";
import { formatCount } from "../../core/format.ts";
import type { Attempt } from "../../journal/record.ts";
import { MAX_BELIEVED_OUTPUT_TOKENS } from "./arm-trial.ts";
import type { Results } from "./types.ts";

/** No two tokenizers differ by this much, so a lower count from the provider suggests a cut prompt. */
const SUSPECT_SHARE = 0.6;
const IMPOSSIBLE_FACTOR = 5;
const SUSPECT_FROM_TOKENS = 1000;
const LEAST_TRIALS_ALIKE = 3;

/** What the backend did, or claimed, that bears on the figures. */
export function backendNotes(
  counted: readonly Attempt[],
  { run, variants }: Pick<Results, "run" | "variants">,
): (string | false)[] {
  const repliesIn = ({ calls }: Attempt) =>
    calls.flatMap(({ purpose, model, outcome }) =>
      outcome.kind === "reply" ? [{ ...outcome, purpose, model }] : [],
    );
  const all = counted.flatMap(repliesIn);
  const replies = all.filter(({ purpose }) => purpose === "step");
  const servedModels = [...new Set(replies.flatMap(({ servedModel }) => servedModel ?? []))];
  const cutReplies = replies.filter(({ finish }) => finish === "length").length;
  const { maxOutputTokens, temperature } = run.settings;
  const mostOutput = all.reduce(
    (most, { outputTokens = 0, outputLimit = 0 }) =>
      outputTokens > outputLimit ? Math.max(most, outputTokens) : most,
    0,
  );
  const steps = variants.flatMap((variant) => variant.steps);
  const maybeCut = steps.some(
    ({ inputTokens, providerInputTokens: reported }) =>
      inputTokens > SUSPECT_FROM_TOKENS && reported && reported < SUSPECT_SHARE * inputTokens,
  );
  const hasImpossibleInput =
    steps.some(
      ({ inputTokens, providerInputTokens: reported }) =>
        (reported ?? 0) > IMPOSSIBLE_FACTOR * inputTokens + SUSPECT_FROM_TOKENS,
    ) || all.some(({ cachedTokens = 0, inputTokens = cachedTokens }) => cachedTokens > inputTokens);
  const areTrialsAlike = (): boolean =>
    new Set(
      counted.map((attempt) =>
        repliesIn(attempt)
          .map((reply) => textOf(asMessage(reply)))
          .sort()
          .join(),
      ),
    ).size === 1;

  return [
    ...new Set(all.flatMap(({ notes = [] }) => notes)),
    run.measuresModel &&
      temperature > 0 &&
      counted.length >= LEAST_TRIALS_ALIKE &&
      areTrialsAlike() &&
      "Every trial gave the very same replies. If the model ignores temperature and seed, the trials are not new samples.",
    cutReplies > 0 && `Replies cut off at the length limit: ${cutReplies} of ${replies.length}.`,
    servedModels.length > Math.max(1, new Set(replies.map(({ model }) => model)).size) &&
      `The provider answered with more than one model: ${servedModels.join(", ")}.`,
    maybeCut &&
      "The provider counted far fewer input tokens than were sent. Check that it does not cut prompts.",
    hasImpossibleInput &&
      "Warning: the provider reported input counts that cannot be right. They are in no cost.",
    mostOutput > maxOutputTokens &&
      `Warning: the provider reported up to ${formatCount(mostOutput)} output tokens for one reply, above the cap of ${formatCount(maxOutputTokens)}. ` +
        `Thinking can explain that, so counts up to ${formatCount(MAX_BELIEVED_OUTPUT_TOKENS)} are used; larger ones are counted locally.`,
  ];
}
