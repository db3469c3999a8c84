import type { Analysis, EffortCost, ModelCost, SubagentCost, Untested } from "../../analysis/findings.ts";
import { formatCount, formatPercent, formatUsd } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import { type Block, type Blocks, DETAIL, group, table, text } from "../document/document.ts";
import { pasteBlocks, testBlock } from "./advice.ts";
import { clientName, markedModel, RANK, usdOf } from "./words.ts";

// What could save more than any advice, at a cost in quality that no log shows.

/** A model or effort with less of the bill is in the tables alone. */
const LEAST_SHARE = 0.1;

const cheaperName = ({ model, isAssumed }: NonNullable<ModelCost["cheaper"]>): string =>
  isAssumed ? `${model} (assumed price)` : model;

const howTo = ({ paste, test }: Untested): Blocks => [pasteBlocks(paste), testBlock(test)];

/** Those of one client that have the same cheaper model share a sentence, and its setting. */
function modelBlocks(analysis: Analysis): Block[] {
  const { models } = analysis;
  const moves = new Map<string, ModelCost[]>();
  for (const each of models.filter(({ cheaper }) => cheaper)) {
    const key = `${each.client} ${each.cheaper?.model}`;
    moves.set(key, [...(moves.get(key) ?? []), each]);
  }
  return [...moves.values()]
    .filter((moved) => usdOf(moved) >= LEAST_SHARE * usdOf(models))
    .flatMap((moved, at) => {
      const [{ client, model, cheaper }] = moved as [ModelCost];
      if (!cheaper) return [];
      const others = moved.length > 1 ? ` and ${plural(moved.length - 1, "other")}` : "";
      return group(
        { rank: at === 0 ? RANK.first : RANK.second },
        text(
          `${clientName(client)} on ${markedModel(model, analysis)}${others} cost ${formatUsd(usdOf(moved))}. ` +
            `The same tokens on ${cheaperName(cheaper)}: ${formatUsd(usdOf(moved.flatMap((each) => each.cheaper ?? [])))}.`,
        ),
        howTo(cheaper),
      );
    });
}

function effortBlocks({ efforts, models }: Analysis): Block[] {
  return [...new Set(efforts.map(({ client }) => client))].map((client) => {
    const own = efforts.filter((each) => each.client === client);
    const lower = own.find((each) => each.lower)?.lower;
    const levels = own.map(({ effort, usd }) => `${effort} ${formatUsd(usd)}`).join(", ");
    return group(
      { rank: usdOf(own) > LEAST_SHARE * usdOf(models) ? RANK.second : DETAIL },
      usdOf(own) > 0 &&
        text(
          `${clientName(client)} by reasoning effort: ${levels}. Logs cannot tell what a lower one would save.`,
        ),
      usdOf(own) > 0 && lower && howTo(lower),
    );
  });
}

function subagentBlock({ client, usd, sharePct, cheaper }: SubagentCost): Block {
  const instead = cheaper ? ` The same tokens on ${cheaperName(cheaper)}: ${formatUsd(cheaper.usd)}.` : "";
  return group(
    { rank: RANK.third },
    text(
      `Subagents cost ${formatUsd(usd)} (${formatPercent(sharePct)} of your ${clientName(client)} bill).${instead}`,
    ),
    cheaper && howTo(cheaper),
  );
}

export const leverBlocks = (analysis: Analysis): Blocks => [
  analysis.models.length > 0 &&
    text("This is not advice: a cheaper model or a lower effort may do worse work, or need more tokens.", {
      tone: "caveat",
      rank: DETAIL,
    }),
  modelBlocks(analysis),
  effortBlocks(analysis),
  analysis.subagents.map(subagentBlock),
  group(
    { layout: "panels", rank: DETAIL },
    table<ModelCost>("Each model, and the same tokens on the next cheaper one", analysis.models, [
      {
        header: "Model",
        cell: ({ client, model }) => ({ text: markedModel(model, analysis), remark: clientName(client) }),
      },
      { header: "Cost", cell: ({ usd }) => formatUsd(usd) },
      {
        header: "Would cost",
        cell: ({ cheaper }) =>
          cheaper ? { text: formatUsd(cheaper.usd), remark: cheaperName(cheaper) } : "none known",
      },
    ]),
    table<EffortCost>("Each reasoning effort, whatever its tasks were", analysis.efforts, [
      { header: "Effort", cell: ({ client, effort }) => ({ text: effort, remark: clientName(client) }) },
      { header: "Requests", cell: ({ requests }) => formatCount(requests) },
      { header: "Output\ntokens", cell: ({ outputTokens }) => formatCount(outputTokens) },
      { header: "Cost", cell: ({ usd }) => (usd > 0 ? formatUsd(usd) : "no price") },
    ]),
  ),
];
