import { win32 } from "node:path";
import { notesOf } from "../../accounting/results/notes.ts";
import { repeatCommand } from "../../accounting/results/repeat-command.ts";
import type { Results } from "../../accounting/results/types.ts";
import { countedBackend, countedTrials, type RunRecord } from "../../journal/record.ts";

const isPath = (text: string): boolean => /[\\/]|\.ya?ml$/i.test(text);

/** The results without the addresses and paths that were typed, and without the error that stopped the run. */
export function withoutLocations(results: Results, record: RunRecord): Results {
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
    notes: notesOf({ ...record, end: end?.cause === "done" ? end : undefined }, counted, results),
  };
}

/**
 * A plug-in strategy is named by its path, as is a local server's model at times, and names stand in many
 * sentences. This leaves only the last part of each such name, everywhere in `value`.
 */
export function withoutFolders<Value>(value: Value, names: readonly string[]): Value {
  const paths = [...new Set(names)].filter((name) => /\.[cm]?[jt]s$|^([/\\~.]|[A-Z]:\\)/i.test(name));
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
