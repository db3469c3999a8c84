import {
  addBills,
  type Bill,
  hasUnknownCache,
  inputUsdOf,
  NO_BILL,
  ratesFor,
} from "../accounting/prices/charge.ts";
import type { Timed } from "../logs/count-once.ts";
import type { Arrival } from "../logs/read-sessions.ts";
import { fullHistory } from "../strategies/history/full.ts";
import { plansFor } from "./advising/settings.ts";
import { createAttribution } from "./attribution.ts";
import { findBreak } from "./explaining/cache-breaks.ts";
import { type LifetimeTally, noLifetimeTally, tallyLifetimes } from "./explaining/cache-lifetime.ts";
import type { SpendingBook } from "./explaining/spending.ts";
import { createCounter } from "./measuring/counter.ts";
import { type Calibration, calibrate } from "./measuring/measure.ts";
import type { Plan } from "./plan.ts";
import type { Pricing } from "./pricing/prices.ts";
import { type Rated, rateScene, type Scene } from "./pricing/rates.ts";
import { findNeeds } from "./rewriting/blind-edits.ts";
import { play } from "./rewriting/rewrite.ts";
import { addBill, addCost, type Cost, noCost } from "./tally.ts";
import type { CacheBreak, Fit, Pair } from "./types.ts";

/** What all the sessions of one analysis share. */
export interface Batch {
  readonly strategies: readonly Plan[];
  /** Each request as its own model. The simulator's error is measured under it. */
  readonly ownPricing: Pricing;
  readonly pricings: readonly [Pricing, ...Pricing[]];
  readonly tokenize: (text: string) => number;
  readonly summaryTokens: number;
  readonly spending: SpendingBook;
}

/** One plan at one price: as it is, and with what its edits lack fetched again. */
export interface PlanCosts {
  readonly plan: Plan;
  readonly plain: Cost;
  readonly rereading: Cost;
}

export interface PricedCosts {
  /** The session as it happened. */
  readonly baseline: Cost;
  readonly strategies: readonly PlanCosts[];
  /** The client's own settings, at the first price alone. */
  readonly settings: readonly PlanCosts[];
  /** False once a request had to be simulated with no recorded usage to hold on to. */
  isAnchored: boolean;
  hasUnknownCache: boolean;
}

/** One session's input, replayed. Output is added once every copy of each reply has been seen. */
export interface Replayed {
  readonly costs: readonly PricedCosts[];
  simulated: Bill;
  fit: Fit;
  edits: number;
  readonly cacheBreaks: CacheBreak[];
  readonly lifetime: LifetimeTally;
  /** The size of the main conversation's fixed prefix, and what one more token at its end would have cost. */
  readonly prefix: { tokens: number; usdPerToken: number };
  readonly calledTools: Set<string>;
}

export interface Replay {
  readonly result: Replayed;
  add(arrival: Arrival): Promise<void>;
}

interface Conversation {
  readonly calibration: Calibration;
  readonly timed: Timed | undefined;
  readonly paid: Paid | undefined;
}

/** A stretch at one price, with the blind simulation of each request. */
interface Simulation {
  readonly rated: readonly Rated[];
  readonly bills: readonly Bill[];
}

interface Paid {
  /** As recorded, or as simulated where the log has no usage. */
  readonly bill: Bill;
  /** The rules of the model that really served the request. */
  readonly rules: Rated["terms"]["rules"];
}

const AS_LOGGED: Plan = { name: "full", history: fullHistory };
const NO_PAIR: Pair = { simulated: 0, recorded: 0 };
const NO_FIT: Fit = {
  inputUsd: NO_PAIR,
  cacheReadTokens: NO_PAIR,
  cacheWriteTokens: NO_PAIR,
  afterCompactionUsd: NO_PAIR,
};

function addToFit(fit: Fit, simulated: Bill, recorded: Bill, afterCompaction: boolean): Fit {
  const add = (pair: Pair, figure: (bill: Bill) => number): Pair => ({
    simulated: pair.simulated + figure(simulated),
    recorded: pair.recorded + figure(recorded),
  });
  return {
    inputUsd: add(fit.inputUsd, inputUsdOf),
    cacheReadTokens: add(fit.cacheReadTokens, (bill) => bill.cacheReadTokens),
    cacheWriteTokens: add(fit.cacheWriteTokens, (bill) => bill.cacheWriteTokens),
    afterCompactionUsd: afterCompaction ? add(fit.afterCompactionUsd, inputUsdOf) : fit.afterCompactionUsd,
  };
}

/** What a token at the end of the fixed prefix paid in this request. */
function prefixRate(bill: Bill, fixedTokens: number): number {
  const uncached = bill.inputTokens - bill.cacheReadTokens;
  // A read of most of the prefix takes in the tool definitions, which come first.
  if (bill.cacheReadTokens > fixedTokens / 4) return bill.cacheReadUsd / bill.cacheReadTokens;
  return uncached > 0 ? (bill.freshUsd + bill.cacheWriteUsd) / uncached : 0;
}

export function startReplay(format: string, batch: Batch): Replay {
  const { summaryTokens, ownPricing } = batch;
  const costsOf = (plans: readonly Plan[]): PlanCosts[] =>
    plans.map((plan) => ({ plan, plain: noCost(), rereading: noCost() }));
  const result: Replayed = {
    costs: batch.pricings.map((_, index) => ({
      baseline: noCost(),
      strategies: costsOf(batch.strategies),
      settings: costsOf(index === 0 ? plansFor(format) : []),
      isAnchored: true,
      hasUnknownCache: false,
    })),
    simulated: NO_BILL,
    fit: NO_FIT,
    edits: 0,
    cacheBreaks: [],
    lifetime: noLifetimeTally(),
    prefix: { tokens: 0, usdPerToken: 0 },
    calledTools: new Set(),
  };
  const conversations = new Map<string, Conversation>();
  const positions = new Map<string, number>();

  /** The stretch as it happened, with no recorded cache count: one bill for each request. */
  async function simulate(scene: Scene, rated: readonly Rated[], source?: string): Promise<Bill[]> {
    const bills: Bill[] = [];
    const attribution = createAttribution();
    await play(AS_LOGGED, scene, rated, {
      mode: "blind",
      summaryTokens,
      watch(index, bill, blocks, unchangedBlocks) {
        bills.push(bill);
        if (source === undefined) return;
        attribution.carry(blocks, unchangedBlocks);
        if (scene.timed[index]?.charge) attribution.charge(rated[index]?.recorded ?? bill);
      },
    });
    if (source !== undefined) batch.spending.addInput(source, attribution.close());
    return bills;
  }

  async function playPlans(
    scene: Scene,
    rated: readonly Rated[],
    simulated: readonly Bill[],
    costs: PricedCosts,
  ): Promise<void> {
    const baseline = noCost();
    for (const [index, { anchor, recorded, terms }] of rated.entries()) {
      if (!scene.timed[index]?.charge) continue;
      addBill(baseline, (anchor && recorded) ?? (simulated[index] as Bill));
      costs.isAnchored &&= anchor !== undefined;
      costs.hasUnknownCache ||= !anchor && terms.card !== undefined && hasUnknownCache(terms.card);
    }
    addCost(costs.baseline, baseline);
    for (const { plan, plain, rereading } of [...costs.strategies, ...costs.settings]) {
      const isIdle = plan.touches ? !plan.touches(scene) : plan.history === fullHistory;
      const cost = isIdle ? baseline : await play(plan, scene, rated, { mode: "anchored", summaryTokens });
      addCost(plain, cost);
      addCost(
        rereading,
        cost.blindEdits > 0 ? await play(plan, scene, rated, { mode: "rereading", summaryTokens }) : cost,
      );
    }
  }

  /** Enters what really happened. Gives the last request's bill. */
  function enter(
    scene: Scene,
    source: string,
    primary: Simulation,
    own: Simulation,
    first: Paid | undefined,
  ): Paid | undefined {
    let previous = first;
    for (const [index, step] of scene.steps.entries()) {
      const { charge, idleSeconds, modelChanged } = scene.timed[index] as Timed;
      const [{ recorded, terms }, asOwn] = [primary.rated[index] as Rated, own.rated[index] as Rated];
      const simulated = primary.bills[index] as Bill;
      const bill = recorded ?? simulated;
      const before = previous;
      previous = { bill, rules: (recorded ? asOwn.terms : terms).rules };
      if (!charge) continue;

      const compacted = index === 0 && scene.earlier !== undefined;
      charge.replyTokens = step.request.outcome.outputTokens ?? step.replyTokens;
      result.simulated = addBills(result.simulated, simulated);
      result.edits += scene.needs.edits[index]?.length ?? 0;
      for (const { name } of step.request.outcome.calls ?? []) result.calledTools.add(name);
      if (!scene.isSubagent) {
        result.prefix.tokens ||= scene.steps[0]?.prefix[0]?.tokens ?? 0;
        result.prefix.usdPerToken += prefixRate(bill, result.prefix.tokens);
      }
      // A model with no price of its own is judged at the price that was asked for.
      const judged = asOwn.terms.card ? own : primary;
      const real = judged.rated[index]?.recorded;
      if (real) result.fit = addToFit(result.fit, judged.bills[index] as Bill, real, compacted);

      const readRate = terms.card ? ratesFor(terms.card, bill.inputTokens).cacheRead / 1e6 : 0;
      const found =
        before?.rules &&
        findBreak(bill, readRate, {
          previous: before.bill,
          rules: before.rules,
          idleSeconds,
          modelChanged,
          compacted,
          trimmed: step.revisedFromTurn !== undefined,
          resumed: step.request.resumed,
        });
      if (found) result.cacheBreaks.push({ source, turn: step.position, ...found });
    }
    return previous;
  }

  async function add({ session, path, stretch, timed }: Arrival): Promise<void> {
    const key = `${path}\n${stretch.thread}`;
    const earlier = conversations.get(key);
    const position = positions.get(path) ?? 1;
    positions.set(path, position + timed.length);
    const counter = createCounter(batch.tokenize);
    const { steps, ratio, fixedTokens } = calibrate(stretch, position, earlier?.calibration, counter);
    const isSubagent = stretch.thread !== "" || path !== session.source;
    const scene = {
      steps,
      timed,
      needs: findNeeds(steps),
      counter,
      ratio,
      isSubagent,
      earlier: earlier?.timed,
    };

    const simulations = new Map<Pricing, Simulation>();
    for (const pricing of new Set([...batch.pricings, ownPricing])) {
      const rated = rateScene(scene, pricing, ownPricing);
      simulations.set(pricing, {
        rated,
        bills: await simulate(scene, rated, pricing === batch.pricings[0] ? path : undefined),
      });
    }
    const [primary, own] = [simulations.get(batch.pricings[0]), simulations.get(ownPricing)] as [
      Simulation,
      Simulation,
    ];
    const paid = enter(scene, path, primary, own, earlier?.paid);
    conversations.set(key, { calibration: { ratio, fixedTokens }, timed: timed.at(-1), paid });
    if (!timed.some(({ charge }) => charge)) return;

    tallyLifetimes(result.lifetime, scene, primary.rated);
    for (const [index, pricing] of batch.pricings.entries()) {
      const { rated, bills } = simulations.get(pricing) as Simulation;
      await playPlans(scene, rated, bills, result.costs[index] as PricedCosts);
    }
  }

  return { result, add };
}
