import type { HistoryPart, HistoryView } from "../types.ts";

export const fullHistory: HistoryPart = Object.assign(({ history }: HistoryView) => history, {
  keepsAll: true,
});
