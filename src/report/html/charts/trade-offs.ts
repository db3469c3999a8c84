import type { Arm } from "../arms.ts";
import type { Html } from "../markup.ts";
import { CHARACTER_WIDTH, CHART_WIDTH, drawChart, FONT_SIZE, INK } from "./vega.ts";

export interface TradeOff {
  readonly arm: Arm;
  readonly usd: number;
  readonly best: boolean;
}

interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
}

const PADDING = { left: 46, top: 44, bottom: 42, right: 14 };
const WIDTH = CHART_WIDTH - PADDING.left - PADDING.right;
const HEIGHT = 170;
const MARKER_WIDTH = 18;
/** Sums of the same charges in another order differ by about this much. */
const ROUNDING = 1e-12;

/**
 * Marks the arms that no other beats on cost, steps and smoke test at once. An arm that passed nothing is no
 * trade-off, and one that overflowed only looks cheap, since its refused requests are not billed.
 */
export function tradeOffsOf(arms: readonly Arm[], price: number): TradeOff[] {
  const scored = arms.map((arm) => {
    const { costs, passRate, trials } = arm.variant;
    const usd = costs[price]?.withCacheUsd ?? 0;
    return { arm, usd, merits: [-usd, passRate, trials.filter(({ smokePassed }) => smokePassed).length] };
  });
  return scored.map(({ arm, usd, merits }) => {
    const beaten = scored.some((rival) => {
      if (rival.arm.variant.costs[price]?.problem) return false;
      const leads = rival.merits.map((merit, index) => merit - (merits[index] ?? 0));
      return leads.every((lead) => lead > -ROUNDING) && leads.some((lead) => lead > ROUNDING);
    });
    return {
      arm,
      usd,
      best: !beaten && !arm.overflowed && arm.variant.passRate > 0 && !arm.variant.costs[price]?.problem,
    };
  });
}

const overlap = (a: Box, b: Box): boolean =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 + 3 && Math.abs(a.y - b.y) < FONT_SIZE + 1;

/** Labels the best arms, then the featured ones, each in the first free place around its point, if there is one. */
function placeLabels(tradeOffs: readonly TradeOff[], maxUsd: number): object[] {
  const markerOf = ({ arm, usd }: TradeOff): Box => ({
    x: (usd / maxUsd) * WIDTH,
    y: (1 - arm.variant.passRate) * HEIGHT,
    width: MARKER_WIDTH,
  });
  const taken = tradeOffs.map(markerOf);
  const rank = ({ best, arm }: TradeOff): number => 2 * Number(best) + Number(arm.featured);
  return tradeOffs
    .filter((tradeOff) => rank(tradeOff) > 0)
    .toSorted((a, b) => rank(b) - rank(a))
    .flatMap((tradeOff) => {
      const { arm, usd } = tradeOff;
      const { x, y } = markerOf(tradeOff);
      const width = arm.label.length * CHARACTER_WIDTH;
      const aside = (width + MARKER_WIDTH) / 2 + 4;
      const offsets = [
        ...(y < FONT_SIZE ? [-19, -33] : []).map((dy) => [0, dy]),
        ...[0, -15, 15].flatMap((dy) => [aside, -aside].map((dx) => [dx, dy])),
        ...[-19, 19, -33].map((dy) => [0, dy]),
      ];
      const place = offsets
        .map(([dx = 0, dy = 0]) => ({ x: x + dx, y: y + dy, width }))
        .filter((box) => box.x > width / 2 && box.x + width / 2 < WIDTH + PADDING.right && box.y < HEIGHT + 1)
        .find((box) => !taken.some((other) => overlap(box, other)));
      if (!place) return [];
      taken.push(place);
      const rate = arm.variant.passRate;
      return [{ usd, rate, text: arm.label, color: arm.look.color, dx: place.x - x, dy: place.y - y }];
    });
}

export function drawTradeOffs(
  price: string,
  tradeOffs: readonly TradeOff[],
  withIntervals: boolean,
): Promise<Html> {
  const maxUsd = 1.12 * Math.max(...tradeOffs.map(({ usd }) => usd)) || 1;
  const points = tradeOffs
    .toSorted((a, b) => Number(a.arm.featured) - Number(b.arm.featured))
    .map(({ arm: { variant, look, featured }, usd, best }) => {
      const rate = variant.passRate;
      const [low, high] = (withIntervals && variant.passRateInterval) || [rate, rate];
      return { usd, best, rate, low, high, size: featured ? 80 : 30, ...look };
    });
  const y = {
    field: "rate",
    type: "quantitative",
    scale: { domain: [0, 1] as number[] },
    axis: { title: null, format: ".0%", values: [0, 0.25, 0.5, 0.75, 1] as number[] },
  } as const;
  const color = { field: "color", type: "nominal", scale: null } as const;
  return drawChart(`Scatter chart: pass rate against cost at ${price}. The table below has the figures.`, {
    width: WIDTH,
    height: HEIGHT,
    padding: PADDING,
    data: { values: points },
    encoding: {
      x: {
        field: "usd",
        type: "quantitative",
        scale: { domain: [0, maxUsd], nice: false },
        axis: { title: "projected cost with cache", format: "$,~f", tickCount: 3, grid: false },
      },
    },
    layer: [
      {
        mark: { type: "rule", strokeWidth: 1.5, opacity: 0.55 },
        encoding: { y: { ...y, field: "low" }, y2: { field: "high" }, color },
      },
      {
        mark: {
          type: "point",
          filled: true,
          opacity: 1,
          shape: { expr: "datum.shape" },
          size: { expr: "datum.size" },
        },
        encoding: { y, color },
      },
      {
        data: { values: points.filter(({ best }) => best) },
        mark: { type: "point", size: 360, stroke: INK, strokeWidth: 1.3, opacity: 1 },
        encoding: { y },
      },
      {
        data: { values: placeLabels(tradeOffs, maxUsd) },
        mark: { type: "text", fontWeight: 600, dx: { expr: "datum.dx" }, dy: { expr: "datum.dy" } },
        encoding: { y, color, text: { field: "text" } },
      },
    ],
  });
}
