import { win32 } from "node:path";
import { notesOf } from "../accounting/results/notes.ts";
import { repeatCommand } from "../accounting/results/repeat-command.ts";
import type { Sweep } from "../accounting/results/sweep.ts";
import type { Results } from "../accounting/results/types.ts";
import { countedBackend, countedTrials, type RunRecord } from "../journal/record.ts";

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

/**
 * A plug-in strategy is named by its path, as is a local server's model at times, and names stand in many
 * sentences. This leaves only the last part of each such name, everywhere in `value`.
 */
export function withoutFolders<Value>(value: Value, names: readonly string[]): Value {
  const paths = [...new Set(names)].filter(
    (name) =>
      !/^(agent|select|history|layout|session)=/.test(name) &&
      /\.([cm]?[jt]s|ya?ml)$|^([/\\~.]|[A-Z]:\\)/i.test(name),
  );
  if (paths.length === 0) return value;
  const renames = paths
    .map((path, index) => {
      const last = win32.basename(path);
      const isShared = names.some((other) => other !== path && win32.basename(other) === last);
      return { path, name: isShared ? `${index + 1}-${last}` : last };
    })
    .sort((a, b) => b.path.length - a.path.length);
  return JSON.parse(JSON.stringify(value), (_, field) =>
    typeof field === "string"
      ? renames.reduce((text, { path, name }) => text.replaceAll(path, () => name), field)
      : field,
  );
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
  const strategies = [...record.header.strategies, ...(sweep?.screened ?? [])].map(({ name }) => name);
  const agents = record.header.strategies.map(({ agent }) => agent);
  const names = [...strategies, ...agents, results.run.model, results.run.helperModel];
  return withoutFolders({ results, sweep }, names);
}
