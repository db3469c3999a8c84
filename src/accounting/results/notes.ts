import { formatDuration, formatMean } from "../../core/format.ts";
import { oneLine, plural } from "../../core/text.ts";
import type { Attempt, RunRecord } from "../../journal/record.ts";
import { savedPricesFile } from "../prices/own-price.ts";
import { agentNotes } from "./agent-notes.ts";
import { backendNotes } from "./backend-notes.ts";
import { billedNotes } from "./billed.ts";
import { conductNotes } from "./conduct-notes.ts";
import { aside, type Note } from "./note.ts";
import type { Results } from "./types.ts";

export const OFFLINE_NOTE =
  "Offline run: no model is measured. Tokens and grading are real, but a pass only means that the context was sufficient.";

const SETTLED_INTERVAL_TRIALS = 30;

type Figures = Pick<Results, "run" | "prices" | "variants" | "savings">;

function priceNotes({ prices, variants }: Figures): (string | false)[] {
  const cards = prices.flatMap((card) => [card, ...(card.named ?? [])]);
  const named = new Set(variants.flatMap(({ costs }) => costs.flatMap(({ models = [] }) => models)));
  const unpriced = [...named].filter(
    (name) => !cards.some((card) => card.name === name || card.model === name),
  );
  return [
    ...new Set(
      cards.flatMap(({ model, pricedAs }) =>
        pricedAs ? `${model} has no known price, so that of ${pricedAs} is assumed.` : [],
      ),
    ),
    unpriced.length > 0 &&
      `Warning: ${unpriced.join(" and ")} has no known price, so its tokens are counted and its dollars are not. Give its rates with --prices FILE.`,
  ];
}

export function notesOf(
  record: RunRecord,
  counted: readonly Attempt[],
  figures: Figures,
): Pick<Results, "notes" | "warnings"> {
  const { run, variants, savings } = figures;
  const { end, plan } = record;
  const { pricesFile, likeUnpriced } = record.header.requested;
  const withoutNeeds = new Set(
    variants.flatMap(({ steps }) =>
      steps.filter(({ passed, needsMet }) => passed && needsMet === null).map(({ id }) => id),
    ),
  );
  const payingForWrites = variants
    .filter(({ costs: [cost] }) => cost && cost.withCacheUsd > 1.01 * cost.noCacheUsd)
    .map(({ name }) => name);
  const recordedProvider = counted[0]?.backend.recordedProvider;

  const notes: Note[] = [
    aside(!run.measuresModel && OFFLINE_NOTE),
    !run.measuresModel &&
      withoutNeeds.size > 0 &&
      `Steps with no needs pass offline whatever is sent, so they show nothing: ${withoutNeeds.size} of ${run.stepIds.length}.`,
    ...variants.map(
      ({ name, idleParts }) =>
        idleParts.length > 0 &&
        `In ${name}, ${idleParts.join(" and ")} never came into play, so this run does not test it.`,
    ),
    ...priceNotes(figures),
    payingForWrites.length > 0 &&
      `The cache costs ${payingForWrites.join(" and ")} more than it saves, as writing to it has a price and little is read back.`,
    figures.prices.some(
      ({ named }) => named?.length && named.every(({ source }) => !pricesFile?.endsWith(source)),
    ) &&
      pricesFile !== undefined &&
      !end?.namedPrices &&
      !savedPricesFile(record.header) &&
      "Warning: this journal does not hold the rates of its prices file, so list prices are used. Give that file with --prices.",
    likeUnpriced &&
      `Warning: ${oneLine(likeUnpriced.join(", "), 200)} in your logs has no price, so the run is priced as other models. Give its rates with --prices FILE.`,
    record.header.requested.like !== undefined &&
      (run.settings.pausesSeconds
        ? `The pauses between steps are drawn from your logs; the middle one is ${formatDuration(run.settings.thinkTimeSeconds)}.`
        : `Steps are taken to be ${formatDuration(run.settings.thinkTimeSeconds)} apart, which is not from your logs.`),
    ...agentNotes(record, counted, figures),
    ...conductNotes(figures),
    savings.length > 0 &&
      variants[0]?.name === "naive" &&
      !variants.some(({ name }) => name === "append-only") &&
      "naive is an easy baseline to beat. For a fair one, give --strategy append-only first.",
    recordedProvider && `Replayed: the replies were recorded from ${recordedProvider}, and graded again.`,
    !run.complete && `The run is not complete${end?.detail ? `: ${end.detail}` : "."}`,
    run.complete && end?.detail,
    ...billedNotes(record, figures),
    plan.shard &&
      `This is shard ${plan.shard.index} of ${plan.shard.count}. Merge them all with the report command.`,
    run.lostTrials > 0 &&
      run.trials > 0 &&
      `${plural(run.lostTrials, "trial")} lost to an outage or a stop: in the journal, and left out of the figures.`,
    ...savings.map(
      ({ variant, stepsCompared }) =>
        stepsCompared < run.stepIds.length &&
        `Overflow: ${variant} is compared only on the steps before the first overflow in either strategy (${formatMean(stepsCompared)} of ${run.stepIds.length}), ` +
          "so it is not shown to be as correct. Token and cost totals leave out the refused requests.",
    ),
    aside(
      run.trials < SETTLED_INTERVAL_TRIALS &&
        savings.some(({ totalInterval }) => totalInterval) &&
        `With under ${SETTLED_INTERVAL_TRIALS} trials the savings' ranges are rough: a rare, expensive trial may not have come up.`,
    ),
    ...backendNotes(counted, figures),
    aside(
      variants.some(({ outputCountedLocally }) => outputCountedLocally) &&
        "Output tokens marked * are counted locally, as the backend gave no count.",
    ),
    aside(
      run.helperModel !== run.model &&
        `Helper calls went to ${run.helperModel}, and are priced like any other call.`,
    ),
    aside(
      `${run.spentUsd === null ? "Dollars" : "Dollars that are not marked as billed or spent"} are projected, with simulated caching. Input tokens are counted locally with ${run.encoding}; ` +
        "local counts are exact only for OpenAI's models.",
    ),
  ];
  return {
    notes: [...new Set(notes.flatMap((note) => (typeof note === "object" ? note.aside : note) || []))],
    warnings: [...new Set(notes.flatMap((note) => (typeof note === "string" && note) || []))],
  };
}
