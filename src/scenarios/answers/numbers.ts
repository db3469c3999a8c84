import { matchAt } from "./literal.ts";

const UNITS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety";
const SMALL_NUMBERS: ReadonlyMap<string, number> = new Map([
  ...UNITS.split(" ").map((word, index) => [word, index] as const),
  ...TENS.split(" ").map((word, index) => [word, 20 + 10 * index] as const),
]);
const SCALES: ReadonlyMap<string, number> = new Map([
  ["hundred", 100],
  ["thousand", 1e3],
  ["million", 1e6],
  ["billion", 1e9],
]);

const SCALE = `(?:${[...SCALES.keys()].join("|")})\\b`;
const WORD = `(?:(?:${[...SMALL_NUMBERS.keys()].join("|")})\\b|${SCALE})`;
const DIGITS = String.raw`[-+]?(?:0x[\da-f]+|(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+(?:_\d+)*|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d+)?)`;
const NUMBER = new RegExp(
  `(?:minus |negative )?(?:${DIGITS}(?: ${SCALE})?|${WORD}(?:(?:(?<=${SCALE}) and)?[ -]${WORD}){0,12})`,
  "iy",
);

/** A number as prose writes it: 1,500, 1_500, 1.5 thousand, fifteen hundred. */
export function readNumber(text: string, start: number): { value: number; end: number } | undefined {
  const written = matchAt(NUMBER, text, start)?.toLowerCase();
  if (!written) return undefined;
  let total = 0;
  let group = 0;
  for (const word of written.split(/ |(?<=[a-z])-(?=[a-z])/)) {
    const scale = SCALES.get(word);
    if (scale === 100) group = (group || 1) * scale;
    else if (scale) [total, group] = [total + (group || 1) * scale, 0];
    else if (/\d/.test(word)) group += Number(word.replace(/[,_]/g, ""));
    else group += SMALL_NUMBERS.get(word) ?? 0;
  }
  const sign = /^(?:minus|negative)/.test(written) ? -1 : 1;
  return { value: sign * (total + group), end: start + written.length };
}

const TIME_UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(?:ns|nanoseconds?)$/i, 1e-6],
  [/^(?:µs|μs|microseconds?)$/i, 1e-3],
  [/^(?:ms|msecs?|millis|milliseconds?)$/i, 1],
  [/^(?:s|secs?|seconds?)$/i, 1e3],
  [/^(?:mins?|minutes?)$/i, 6e4],
  [/^(?:h|hrs?|hours?)$/i, 36e5],
  [/^days?$/i, 864e5],
];

/** The length of a unit of time, or undefined for any other word. */
export function unitMs(word: string): number | undefined {
  return TIME_UNITS.find(([name]) => name.test(word))?.[1];
}

const PARTS: Readonly<Record<string, number>> = { half: 2, third: 3, quarter: 4, tenth: 10 };
const PART =
  /^(?:(?:an?|one)[ -](?=half|third|quarter|tenth))?(half|third|quarter|tenth)?(?: of)? ?(?:an? )?/i;

/**
 * Whether the words after "or" say a number again, as "half a second" does of 500 ms, and offer no other.
 * Where the number's own unit is not known, any amount of time or of bytes is taken to.
 */
export function restates(words: string, value: unknown, valueUnitMs: number | undefined): boolean {
  const text = words.replace(/^(?:in other words|equivalently|simply|just),? /i, "").replace(/^[*`]+/, "");
  const [inWords = "", part = ""] = PART.exec(text) ?? [];
  const number = inWords
    ? { value: 1 / (PARTS[part.toLowerCase()] ?? 1), end: inWords.length }
    : readNumber(text, 0);
  if (typeof value !== "number" || !number) return false;
  const unit = /^[*`]* ?([a-zµ]+|%)/i.exec(text.slice(number.end))?.[1];
  const ms = unit === undefined ? undefined : unitMs(unit);
  if (ms && valueUnitMs)
    return Math.abs(number.value * ms - value * valueUnitMs) < 0.01 * value * valueUnitMs;
  if (unit === "%") return number.value === value || Math.abs(number.value - 100 * value) < 1e-9;
  return number.value === value || ms !== undefined || /^[kmgt]i?b$|^(?:kilo|mega|giga)/i.test(unit ?? "");
}
