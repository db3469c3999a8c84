import { oneLine } from "../../core/text.ts";
import type { Charge } from "../attribution.ts";
import type { Origin } from "../measuring/blocks.ts";
import type { DearOutput, Spending } from "../types.ts";

const DEAREST_OUTPUTS = 10;
const MAX_TOOL_NAME_LENGTH = 60;
const MAX_TEXT_LENGTH = 120;

const LABELS: Readonly<Record<Exclude<Spending["kind"], "tool">, string>> = {
  prefix: "fixed prefix",
  user: "user text",
  context: "client's notes",
  replies: "replies, re-sent",
  unlogged: "thinking, unlogged",
  output: "replies, generated",
  side: "calls logged without their messages",
};

/** Where the money went, over any number of logs, in bounded memory. */
export interface SpendingBook {
  addInput(source: string, charges: ReadonlyMap<Origin, Charge>): void;
  add(kind: "output" | "side", usd: number): void;
  totals(): { spending: Spending[]; dearestOutputs: DearOutput[] };
}

export function createSpendingBook(showText: boolean): SpendingBook {
  const byLabel = new Map<string, Spending>();
  let dearest: DearOutput[] = [];

  function add(kind: Spending["kind"], label: string, usd: number): void {
    if (usd > 0) byLabel.set(label, { kind, label, usd: usd + (byLabel.get(label)?.usd ?? 0) });
  }

  return {
    addInput(source, charges) {
      for (const [{ kind, turn, tool: entry }, charge] of charges) {
        const tool = oneLine(entry?.name ?? "", MAX_TOOL_NAME_LENGTH);
        add(kind, kind === "tool" ? `${tool} output` : LABELS[kind], charge.usd);
        if (!entry || charge.usd <= (dearest[DEAREST_OUTPUTS - 1]?.usd ?? 0)) continue;
        const text = showText ? { text: oneLine(entry.call || entry.result, MAX_TEXT_LENGTH) } : {};
        dearest = [...dearest, { source, turn, tool, ...charge, ...text }]
          .sort((a, b) => b.usd - a.usd)
          .slice(0, DEAREST_OUTPUTS);
      }
    },
    add: (kind, usd) => add(kind, LABELS[kind], usd),
    totals: () => ({
      spending: [...byLabel.values()].sort((a, b) => b.usd - a.usd),
      dearestOutputs: dearest,
    }),
  };
}
