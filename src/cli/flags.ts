import { InvalidArgumentError, Option } from "commander";

type Parser<T> = (text: string) => T;

export function wholeNumber(min: number, max = 1_000_000_000): Parser<number> {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max.toLocaleString("en-US")}.`);
  };
}

export function decimal(min: number, max: number): Parser<number> {
  return (text) => {
    if (/^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a number from ${min} to ${max.toLocaleString("en-US")}.`);
  };
}

/** Collects a flag that may be given several times. */
export function repeatable(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

export const jsonFlag = (): Option => new Option("--json", "print one JSON document and nothing else");

export const allFlag = (): Option => new Option("--all", "print every table and note, not one screen");

export const pricesFlag = (): Option =>
  new Option("--prices <file>", "your own rates or LiteLLM's price file, as a path or URL");
