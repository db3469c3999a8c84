import type { SelectPart } from "../types.ts";
import { askForBrief } from "./model.ts";

/** The agent is told where to look, and sent nothing. */
export const selectBrief: SelectPart = async (view, helpers) => {
  const { restatedTask, paths } = await askForBrief(view, helpers);
  return { excerpts: [], restatedTask, namedFiles: paths };
};
