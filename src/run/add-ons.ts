import type { AddOnFile } from "../agents/add-on/add-on-file.ts";
import { InputError } from "../core/errors.ts";
import type { Header, Plan } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import type { Strategy } from "../strategies/types.ts";

/** A run's add-ons, by the name or path that was typed. */
export type AddOns = ReadonlyMap<string, AddOnFile>;

interface Wanted {
  readonly strategies: readonly Strategy[];
  readonly requested: Header["requested"];
  readonly plan: Plan;
  readonly resumed: RunRecord | undefined;
  readonly replayed: RunRecord | undefined;
}

/** Reads the add-on files and finds their programs, before any call. A replay needs none. */
export async function prepareAddOns(
  { strategies, requested, plan, resumed, replayed }: Wanted,
  typedIn: string,
): Promise<AddOns> {
  const sources = [...new Set(strategies.flatMap(({ addOn }) => addOn ?? []))];
  if (sources.length === 0 || replayed) return new Map();
  const { loadAddOnFile, missingProgram } = await import("../agents/add-on/add-on-file.ts");
  return new Map(
    sources.map((source) => {
      const file = loadAddOnFile(source, typedIn, { allowNetwork: plan.allowNetwork ?? false });
      const refuse = (cause: string): InputError => new InputError(`The add-on ${file.name} ${cause}`);
      if (!file.filter && !file.proxy)
        throw refuse(
          `has no filter or proxy, so it cannot be run. For the most that it could save, use: analyze --add-on ${source}`,
        );
      if (!requested.allowCommands)
        throw refuse(
          "would run on this machine, and be given your code. Add --allow-commands to permit that.",
        );
      const missing = missingProgram(file);
      if (missing)
        throw refuse(`needs the program "${missing}", which was not found. Install it and put it on PATH.`);
      const was = resumed?.header.strategies.find(({ addOn }) => addOn?.source === source)?.addOn;
      if (was && was.hash !== file.hash && !resumed?.strategyFailed)
        throw refuse("has changed since the run began. Restore its file, or start a new run.");
      return [source, file];
    }),
  );
}
