/**
 * The capital is split once among bettors who each stake a fixed share of what they hold on every trial.
 * Any split is valid. This one favours bold bettors, who settle clear cases in the fewest trials; the cautious
 * ones survive noisy cases.
 */
const BETTORS = [
  { stake: 1, capital: 0.5 },
  { stake: 0.7, capital: 0.25 },
  { stake: 0.4, capital: 0.15 },
  { stake: 0.15, capital: 0.08 },
  { stake: 0.04, capital: 0.02 },
] as const;

/** Takes what one staked unit returned in a trial, and gives the capital after it. */
type Bet = (payoff: number) => number;

/**
 * A diversified Kelly capital process (Waudby-Smith and Ramdas, 2024), starting at 1. If payoffs are never
 * negative and average at most 1, the chance that it ever reaches 1 / alpha is at most alpha.
 */
export function startBetting(): Bet {
  // Logarithms, as a long run would overflow a product.
  const accounts = BETTORS.map(({ stake, capital }) => ({ stake, logCapital: Math.log(capital) }));
  return (payoff) => {
    let total = 0;
    for (const account of accounts) {
      account.logCapital += Math.log(1 - account.stake + account.stake * payoff);
      total += Math.exp(account.logCapital);
    }
    return total;
  };
}
