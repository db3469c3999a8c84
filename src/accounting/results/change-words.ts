import { formatPercent } from "../../core/format.ts";

const directionOf = (savingPct: number): string => (savingPct < 0 ? "more" : "less");

/** A saving with no sign to misread: "41.8% less", "18.8% more". */
export const changeInWords = (savingPct: number): string =>
  `${formatPercent(Math.abs(savingPct))} ${directionOf(Number(savingPct.toFixed(1)))}`;

/** "12% to 20% less", or "57% more to 78% less" with `gap` before the "to". */
export function rangeInWords([low, high]: readonly [number, number], gap = " "): string {
  const [from, to] = [Math.round(Math.abs(low)), Math.round(Math.abs(high))];
  return directionOf(low) === directionOf(high)
    ? `${Math.min(from, to)}% to ${Math.max(from, to)}% ${directionOf(low)}`
    : `${from}% more${gap}to ${to}% less`;
}
