import type { Terms } from "../accounting/ledger.ts";
import { addBills, type Bill, ratesFor } from "../accounting/prices/charge.ts";
import type { CacheRules } from "../core/price-card.ts";
import { oneLine } from "../core/text.ts";
import { findBreak } from "./breaks.ts";
import type { TimedMoment } from "./conversation.ts";
import type { CacheBreak, Session } from "./types.ts";

/** Tokenizers differ by far less than this, so such an output count cannot be real. */
const PLACEHOLDER_SHARE = 0.5;
const LEAST_JUDGED_REPLY_TOKENS = 8;
const MAX_MODEL_NAME_LENGTH = 80;

/** What really happened in one log, request by request. */
export interface Account {
  requests: number;
  recorded: Bill | undefined;
  placeholderOutputs: Session["placeholderOutputs"];
  readonly cacheBreaks: CacheBreak[];
  readonly inputByModel: Map<string, number>;
}

export interface Paid {
  /** As recorded, or as simulated where the log has no usage. */
  readonly bill: Bill;
  readonly terms: Terms;
  /** The rules of the model that really served the request. */
  readonly rules: CacheRules | null;
}

export const UNKNOWN_MODEL = "unknown";

export const modelName = (model: string | undefined): string =>
  oneLine(model ?? UNKNOWN_MODEL, MAX_MODEL_NAME_LENGTH);

export function openAccount(): Account {
  const placeholderOutputs = { requests: 0, tokens: 0, usd: 0 };
  return { requests: 0, recorded: undefined, placeholderOutputs, cacheBreaks: [], inputByModel: new Map() };
}

/** Adds a request to those with a placeholder output count if it has one; `sign` -1 takes it out again. */
export function tallyPlaceholder(
  account: Account,
  replyTokens: number,
  outputTokens: number,
  outputRate: number,
  sign: 1 | -1,
): void {
  if (replyTokens < LEAST_JUDGED_REPLY_TOKENS || outputTokens >= replyTokens * PLACEHOLDER_SHARE) return;
  const { requests, tokens, usd } = account.placeholderOutputs;
  const missing = sign * (replyTokens - outputTokens);
  account.placeholderOutputs = {
    requests: requests + sign,
    tokens: tokens + missing,
    usd: usd + (missing * outputRate) / 1e6,
  };
}

export function enterRequest(
  account: Account,
  source: string,
  moment: TimedMoment,
  { bill, terms }: Paid,
  previous: Paid | undefined,
): void {
  const { request, replyTokens, outputTokens } = moment;
  const rates = terms.card && ratesFor(terms.card, bill.inputTokens);
  const model = modelName(moment.asked.model);
  account.requests++;
  account.inputByModel.set(model, (account.inputByModel.get(model) ?? 0) + bill.inputTokens);
  if (request.usage) account.recorded = account.recorded ? addBills(account.recorded, bill) : bill;

  tallyPlaceholder(account, replyTokens, outputTokens, rates?.output ?? 0, 1);

  if (!previous?.rules) return;
  const found = findBreak(bill, (rates?.cacheRead ?? 0) / 1e6, {
    previous: previous.bill,
    rules: previous.rules,
    idleSeconds: moment.idleSeconds,
    modelChanged: moment.modelChanged,
    compacted: moment.afterCompaction,
    trimmed: moment.revisedFromTurn !== undefined,
    resumed: request.resumed,
  });
  if (found) account.cacheBreaks.push({ source, turn: moment.position, ...found });
}
