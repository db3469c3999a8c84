import { InputError } from "../../core/errors.ts";
import type { AnalyzeOptions } from "../options.ts";
import type { SessionCosts } from "../session-costs.ts";
import type { AddOnResult } from "./types.ts";

export type WeighAddOns = (sessions: readonly SessionCosts[]) => Promise<AddOnResult[]>;

/** Reads the add-on files, and refuses a bad one before any log is read. */
export async function prepareAddOns({ addOn = [] }: AnalyzeOptions): Promise<WeighAddOns> {
  throw new InputError(`There is no add-on ${addOn.join(", ")}.`);
}
