const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);

/** A number that was saved as text, such as "0.15", "$0.15" or "0,15". Anything else stays as it is, to be refused. */
export function asNumber(written: unknown, isWhole: boolean): unknown {
  if (typeof written !== "string") return written;
  const text = written.trim().replace(/^\$ ?| ?(?:\$|USD)$/g, "");
  const isGrouped = /^[1-9]\d{0,2}([,.'_\s])\d{3}(?:\1\d{3})*$/.test(text);
  // As a price, 1,500 could be one and a half.
  if (isGrouped && text.includes(",") && !isWhole) return written;
  const plain = isGrouped && isWhole ? text.replace(/\D/g, "") : text.replace(",", ".");
  return /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i.test(plain) ? Number(plain) : written;
}

/** A date as 2026-01-31, if its spelling leaves no doubt. One such as 01/02/2026 stays as it is, to be refused. */
export function asIsoDate(written: unknown): unknown {
  const day = String(written)
    .trim()
    .replace(/[T ]\d\d?:\d\d.*$/, "")
    .replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  const numbers = day.match(/\d+/g) ?? [];
  const year = numbers.find((number) => number.length === 4);
  const words = day.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  const named = MONTHS.findIndex((month) => words.some((word) => month.startsWith(word))) + 1;
  const [first, second, extra] = [
    ...(named ? [named] : []),
    ...numbers.filter((number) => number !== year).map(Number),
  ];
  if (!year || !first || !second || extra !== undefined) return written;
  const isMonthFirst = named > 0 || numbers[0] === year || second > 12 || first === second;
  if (!isMonthFirst && first <= 12) return written;
  return [year, ...(isMonthFirst ? [first, second] : [second, first])]
    .map((part) => String(part).padStart(2, "0"))
    .join("-");
}
