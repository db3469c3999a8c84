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
  /** Its name, or its number where the name is too long for a chart. */
  readonly label: string;
  readonly look: Look;
  /** One of the few arms with a look of their own. */
  readonly featured: boolean;
}

const MAX_LABEL_LENGTH = 12;

const LOOKS: readonly Look[] = [
  { color: "var(--series-0)", shape: "circle", glyph: "●", dash: [1, 0] },
  { color: "var(--series-1)", shape: "square", glyph: "■", dash: [6, 3] },
  { color: "var(--series-2)", shape: "triangle-up", glyph: "▲", dash: [2, 3] },
  { color: "var(--series-3)", shape: "diamond", glyph: "◆", dash: [8, 3, 2, 3] },
  { color: "var(--series-4)", shape: "triangle-down", glyph: "▼", dash: [11, 4] },
  { color: "var(--series-5)", shape: "cross", glyph: "✚", dash: [3, 6] },
];
const BACKGROUND: Look = { color: MUTED, shape: "circle", glyph: "•", dash: [1, 0] };

export function armsOf({ variants, savings, cheapest, recommendation }: Results): Arm[] {
  const names = variants.map(({ name }) => name);
  const winners = [...recommendation, ...cheapest].flatMap(({ variant }) => variant ?? []);
  const chosen = [...new Set([names[0], ...winners, ...names])].slice(0, LOOKS.length);
  const featured = names.filter((name) => chosen.includes(name));
  return variants.map((variant, index) => {
    const { name } = variant;
    return {
      index,
      variant,
      saving: savings.find((saving) => saving.variant === name && saving.stepsCompared > 0),
      overflowed: hasOverflowed(variant),
      label: chartText(name, MAX_LABEL_LENGTH) === name ? name : `#${index + 1}`,
      look: LOOKS[featured.indexOf(name)] ?? BACKGROUND,
      featured: featured.includes(name),
    };
  });
}

export const numberedName = ({ label, variant: { name } }: Arm): string =>
  label === name ? name : `${label} ${name}`;

export function armName({ label, look, variant: { name } }: Arm): Html {
  const glyph = html`<span class="glyph" data-glyph="${look.glyph}" style="color:${look.color}" aria-hidden="true"></span>`;
  return html`<span class="arm">${glyph}<span>${label !== name && html`<b>${label}</b> `}${wrappable(name)}</span></span>`;
}

/** For a chart's legend, where a low line or a cheap point would otherwise read as a win. */
export const markedName = (arm: Arm): Content => [
  armName(arm),
  arm.saving?.didWorse && html` <small>${arm.saving.mark}</small>`,
];
