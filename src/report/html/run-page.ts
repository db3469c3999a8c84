import type { Sweep } from "../../accounting/results/sweep.ts";
import type { Results } from "../../accounting/results/types.ts";
import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { plural } from "../../core/text.ts";
import { countedTrials, type RunRecord } from "../../journal/record.ts";
import { armsOf } from "./arms.ts";
import { readAsset, renderDocument } from "./document.ts";
import { answerSection } from "./sections/answer.ts";
import { costsSection } from "./sections/costs.ts";
import { gridSection } from "./sections/grid.ts";
import { methodSection } from "./sections/method.ts";
import { screenSection, sweepAdvice } from "./sections/sweep.ts";
import { tokensSection } from "./sections/tokens.ts";
import { tradeOffsSection } from "./sections/trade-offs.ts";

export interface RunPage {
  readonly results: Results;
  /** The journal that the results came from, which holds what the cells open to. */
  readonly record: RunRecord;
  readonly tokenizer: Tokenizer;
  readonly sweep?: Omit<Sweep, "results">;
  /** Whether the page holds prompts, replies, code, addresses and paths. */
  readonly content: boolean;
}

export async function renderRunPage({
  results,
  sweep,
  record,
  tokenizer,
  content,
}: RunPage): Promise<string> {
  const { run } = results;
  const arms = armsOf(results);
  const hasFigures = arms.length > 0;
  const figures = hasFigures && [
    await tokensSection(results, arms),
    await costsSection(results, arms),
    await tradeOffsSection(results, arms),
    gridSection(arms, {
      results,
      header: record.header,
      trials: countedTrials(record),
      tokenizer,
      content,
    }),
  ];
  const where = run.measuresModel ? `${run.model} on ${run.provider}` : "Offline: no model is measured";
  return renderDocument({
    title: `Context strategies on ${run.scenario}`,
    subtitle: [where, plural(run.trials, "trial"), run.startedAt.slice(0, 10)].join(" · "),
    body: [
      answerSection(results, arms, sweep && sweepAdvice(sweep)),
      figures,
      sweep && screenSection(sweep.screened, results),
      methodSection(results, content),
    ],
    script: hasFigures ? readAsset("viewer.js") : undefined,
  });
}
