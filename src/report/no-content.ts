import { win32 } from "node:path";
import { notesOf } from "../accounting/results/notes.ts";
import { repeatCommand } from "../accounting/results/repeat-command.ts";
import type { Sweep } from "../accounting/results/sweep.ts";
import type { Results } from "../accounting/results/types.ts";
import { countedBackend, countedTrials, type RunRecord } from "../journal/record.ts";
import { withoutFolders } from "./without-folders.ts";

/** A maker's name and its model's. A local server may name its model by a path instead. */
const HOSTED_MODEL = /^[\w-]+\/[\w.:-]+(?<!\.gguf)$/;

const isPath = (text: string): boolean => /[\\/]|\.ya?ml$/i.test(text);

/** The results without the addresses and paths that were typed, and without the error that stopped the run. */
function withoutLocations(results: Results, record: RunRecord): Results {
  const { header, plan, end } = record;
  const { scenario, requested } = header;
  const counted = countedTrials(record);
  const prices = results.prices.map((card) =>
    requested.pricesFile !== undefined && card.source === win32.basename(requested.pricesFile)
      ? { ...card, source: "own rates" }
      : card,
  );
  const bareHeader = {
    ...header,
    scenario: { ...scenario, source: isPath(scenario.source) ? "SCENARIO_FILE" : scenario.source },
    requested: {
      ...requested,
      baseUrl: requested.baseUrl && "BASE_URL",
      like: requested.like && "LOGS",
      likeUnpriced: requested.likeUnpriced && ["a model"],
      pricesFile: requested.pricesFile && "PRICES_FILE",
    },
  };
  return {
    ...results,
    prices,
    run: {
      ...results.run,
      command: repeatCommand(bareHeader, plan, countedBackend(record)),
    },
    ...notesOf({ ...record, end: end?.cause === "done" ? end : undefined }, counted, results),
  };
}

/** The results without the reasons for failures and the missing needs, which quote code. */
export function withoutCode(results: Results): Results {
  const variants = results.variants.map((variant) => ({
    ...variant,
    steps: variant.steps.map((step) => ({
      ...step,
      reason: step.reason && (step.overflow ? "overflow" : "failed"),
      missingNeeds: [],
      rereadFiles: step.rereadFiles.map((reread) => ({ ...reread, file: "a file" })),
    })),
    trials: variant.trials.map((trial) => ({ ...trial, smokeReason: trial.smokeReason && "failed" })),
  }));
  return { ...results, variants };
}

/** What `--no-content` leaves for the page. The other reports keep the names as typed, by which scripts find them. */
export function withoutPlaces(
  all: Results,
  sweep: Omit<Sweep, "results"> | undefined,
  record: RunRecord,
): { results: Results; sweep: Omit<Sweep, "results"> | undefined } {
  const results = withoutLocations(all, record);
  const { strategies, settings, scenario } = record.header;
  const { model, helperModel } = results.run;
  const typed = [
    ...[...strategies, ...(sweep?.screened ?? [])].map(({ name }) => name),
    ...strategies.flatMap(({ agent, addOn }) => [agent, addOn?.source ?? ""]),
    ...[settings.agent ?? "", scenario.name, model, helperModel],
  ];
  const cards = results.prices.flatMap((card) => [card, ...(card.named ?? [])]);
  const published = [
    ...cards.flatMap(({ name, source, cache }) => [name, source, cache?.source ?? ""]),
    ...[model, helperModel].filter((name) => HOSTED_MODEL.test(name)),
  ];
  return withoutFolders({ results, sweep }, typed, published);
}
