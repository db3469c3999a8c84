/** By number of decimals. Making one takes far longer than using it. */
const formats: Intl.NumberFormat[] = [];

function withDecimals(value: number, decimals: number): string {
  formats[decimals] ??= new Intl.NumberFormat("en-US", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return formats[decimals].format(value);
}

export function formatCount(count: number): string {
  return withDecimals(Math.round(count), 0);
}

function dollars(usd: number, decimals: number): string {
  const digits = withDecimals(Math.abs(usd), decimals);
  return `${usd < 0 ? "-" : ""}$${digits}`;
}

/** Cents, or two significant digits below ten cents. */
export function formatUsd(usd: number): string {
  const size = Number(Math.abs(usd).toPrecision(2));
  return size < 1e-9 ? "$0.00" : dollars(usd, Math.max(2, 1 - Math.floor(Math.log10(size) + 1e-9)));
}

export function formatPercent(percent: number): string {
  return `${percent.toFixed(1).replace(/^-(0\.0)$/, "$1")}%`;
}

/** A mean that is often whole: "6", "4.3". Never rounds up to a whole number that was not reached. */
export function formatMean(mean: number): string {
  return String(Math.floor(mean * 10 + 1e-9) / 10);
}

/** "12.0% to 15.5%", or "n/a" where there is no interval. */
export function formatInterval(interval: readonly [number, number] | null, scale = 1): string {
  return interval ? interval.map((bound) => formatPercent(scale * bound)).join(" to ") : "n/a";
}

/** A change, with its sign: "+4.2%". */
export function formatChange(percent: number | null): string {
  return percent === null ? "n/a" : `${percent >= 0.05 ? "+" : ""}${formatPercent(percent)}`;
}

/** "30 s", "5 min", "1.5 h". */
export function formatDuration(seconds: number): string {
  const [amount, unit] =
    seconds >= 3600 ? [seconds / 3600, "h"] : seconds >= 60 ? [seconds / 60, "min"] : [seconds, "s"];
  return `${Number(amount.toFixed(1))} ${unit}`;
}
