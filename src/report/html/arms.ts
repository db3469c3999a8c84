import type { Results, Saving, Variant } from "../../accounting/results/types.ts";
import { hasOverflowed } from "../../accounting/results/variant.ts";
import { chartText, MUTED } from "./charts/vega.ts";
import { wrappable } from "./elements.ts";
import { type Content, type Html, html } from "./markup.ts";

/** How one strategy is drawn. Shape and dash tell it from the others where colour does not. */
interface Look {
  readonly color: string;
  readonly shape: string;
  readonly glyph: string;
  readonly dash: readonly number[];
}

export interface Arm {
  readonly index: number;
  readonly variant: Variant;
  /** Undefined for the baseline, and where an overflow left no step to compare. */
  readonly saving: Saving | undefined;
  readonly overflowed: boolean;
  /** Its name, cut to what sets it apart where it is too long for a chart. */
  readonly label: string;
  readonly look: Look;
  /** One of the few arms with a look of their own. */
  readonly featured: boolean;
}

const MAX_LABEL_LENGTH = 24;

const LOOKS: readonly Look[] = [
  { color: "var(--series-0)", shape: "circle", glyph: "●", dash: [1, 0] },
  { color: "var(--series-1)", shape: "square", glyph: "■", dash: [6, 3] },
  { color: "var(--series-2)", shape: "triangle-up", glyph: "▲", dash: [2, 3] },
  { color: "var(--series-3)", shape: "diamond", glyph: "◆", dash: [8, 3, 2, 3] },
  { color: "var(--series-4)", shape: "triangle-down", glyph: "▼", dash: [11, 4] },
  { color: "var(--series-5)", shape: "cross", glyph: "✚", dash: [3, 6] },
];
const BACKGROUND: Look = { color: MUTED, shape: "circle", glyph: "•", dash: [1, 0] };

/** Leaves out of each name the parts that all share, the axes' names and the folders. */
function labelsOf(names: readonly string[]): string[] {
  const recipes = names.filter((name) => name.includes("=")).map((name) => name.split(","));
  const isShared = (part: string): boolean =>
    recipes.length > 1 && recipes.every((parts) => parts.includes(part));
  const short = names.map((name) => {
    const parts = name.split(",");
    const own = parts.every(isShared) ? parts : parts.filter((part) => !isShared(part));
    const text = own.map((part) => part.replace(/^.*[=/\\]|\.(?:ya?ml|[cm]?[jt]s)$/g, "")).join(" ");
    return name.length <= MAX_LABEL_LENGTH / 2 ? name : text;
  });
  const half = MAX_LABEL_LENGTH / 2;
  const cut = short.map((text) =>
    chartText(
      text.length > MAX_LABEL_LENGTH ? `${text.slice(0, half - 1)}…${text.slice(-half)}` : text,
      MAX_LABEL_LENGTH,
    ),
  );
  return cut.map((label, at) => (cut.indexOf(label) < at ? `${label} (${at + 1})` : label));
}

export function armsOf({ variants, savings, recommendation }: Results): Arm[] {
  const names = variants.map(({ name }) => name);
  const labels = labelsOf(names);
  const winners = recommendation.flatMap(({ variant }) => variant ?? []);
  const chosen = [...new Set([names[0], ...winners, ...names])].slice(0, LOOKS.length);
  const featured = names.filter((name) => chosen.includes(name));
  return variants.map((variant, index) => {
    const { name } = variant;
    return {
      index,
      variant,
      saving: savings.find((saving) => saving.variant === name && saving.stepsCompared > 0),
      overflowed: hasOverflowed(variant),
      label: labels[index] ?? name,
      look: LOOKS[featured.indexOf(name)] ?? BACKGROUND,
      featured: featured.includes(name),
    };
  });
}

function armName({ look, variant: { name } }: Arm): Html {
  const glyph = html`<span class="glyph" data-glyph="${look.glyph}" style="color:${look.color}" aria-hidden="true"></span>`;
  return html`<span class="arm">${glyph}<span>${wrappable(name)}</span></span>`;
}

/** For a chart's legend, where a low line or a cheap point would otherwise read as a win. */
export const markedName = (arm: Arm): Content => [
  armName(arm),
  arm.saving?.didWorse && html` <small>${arm.saving.mark}</small>`,
];
