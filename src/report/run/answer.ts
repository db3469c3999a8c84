import { basisOf, choiceOf } from "../../accounting/results/recommendation.ts";
import type { Results, Saving } from "../../accounting/results/types.ts";
import { describeRecipe } from "../../strategies/describe.ts";
import { type Blocks, DETAIL, group, list, paste, text } from "../document/document.ts";
import type { Arm } from "../html/arms.ts";
import { billedTable, outcomeTables, tokenTable } from "./tables.ts";
import { RANK, termsOf } from "./words.ts";

const sentencesOf = (paragraph: string): string[] => paragraph.split(/(?<=\.) (?=[A-Z])/);

/** The answer at each price. Prices with the same answer for the same reasons share a card, and no reason is given twice. */
function adviceCards(results: Results): Blocks {
  const { recommendation } = results;
  const distinct = recommendation.filter(
    ({ variant, why }, at) =>
      recommendation.findIndex((other) => other.variant === variant && other.why === why) === at,
  );
  return distinct.map((advice, at) => {
    const { variant, why, flags } = advice;
    const alike = recommendation.filter((other) => other.variant === variant && other.why === why);
    const said = distinct
      .slice(0, at)
      .flatMap((other) => (other.variant === variant ? sentencesOf(other.why) : []));
    const reasons = sentencesOf(why).filter((sentence, place) => place === 0 || !said.includes(sentence));
    const models = alike.map(({ model }) => model);
    return group(
      { layout: "card" },
      text(`${basisOf(models, results)}, ${choiceOf(advice, results)}.`, { tone: "strong" }),
      text(reasons.join(" ")),
      flags && paste("Run it with", flags, { only: flags === distinct[at + 1]?.flags ? "page" : undefined }),
    );
  });
}

function verdictOf({ verdict, verdictReason, keepsLosing, baseline }: Saving): string {
  const losses = keepsLosing.map(({ id, lost, of }) => `${id} (${lost} of ${of} times)`).join(", ");
  return `${verdict} (${verdictReason}).${losses && ` Where ${baseline} passed, it failed ${losses}.`}`;
}

/** Arms with the same verdict for the same reason share a sentence. Where there is none to give, a caveat says why. */
function verdicts({ savings, run }: Results): Blocks {
  const texts = savings.map(verdictOf);
  const rank = run.measuresModel && run.trials > 1 ? RANK.warning : DETAIL;
  return [...new Set(texts)].map((verdict) => {
    const names = savings.filter((_, at) => texts[at] === verdict).map(({ variant }) => variant);
    const who = names.length > 1 && names.length === savings.length ? "each" : names.join(" or ");
    return text(`Is ${who} as correct as ${savings[0]?.baseline}? Verdict: ${verdict}`, { rank });
  });
}

const warningsOf = ({ warnings }: Results): Blocks =>
  warnings.map((warning, at) =>
    text(warning, { rank: at === 0 ? undefined : RANK.warning, countsAs: "warning" }),
  );

/** The answer, what it rests on, and the figures that carry it. */
export function answerBlocks(arms: readonly Arm[], results: Results): Blocks {
  const { variants, recommendation, conclusion } = results;
  if (arms.length === 0) return [text(conclusion, { tone: "lead" }), warningsOf(results)];
  const isBilled = Boolean(variants[0]?.billed);
  const caveats = [...new Set(recommendation.flatMap((advice) => advice.caveats))].join(" ");
  const strategies = variants.flatMap(({ name, recipe }) => {
    const description = describeRecipe(name, recipe);
    return description ? `${name}: ${description}.` : [];
  });
  return [
    group({ layout: "panels" }, adviceCards(results)),
    caveats && text(caveats, { tone: "caveat" }),
    isBilled && billedTable(arms, results),
    outcomeTables(arms, results),
    isBilled ? group({ rank: DETAIL }, tokenTable(arms, results)) : tokenTable(arms, results),
    verdicts(results),
    warningsOf(results),
    list(strategies, { rank: RANK.strategies }),
    text(termsOf(results), { tone: "muted", rank: RANK.terms }),
  ];
}
