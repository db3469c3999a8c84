import { expect, it } from "vitest";
import { renderExcerpt } from "../../../src/conversation/transcript.ts";
import { fitFiles, outlineRepo } from "../../../src/strategies/search/outline.ts";
import { count, queryFor, repoFrom, SHOP_FILES, shop } from "./shop.ts";

const tokensOf = (excerpts) => count(excerpts.map(renderExcerpt).join("\n\n"));

it("outlines every source file that is not skipped, best match first, without bodies or values", async () => {
  const outline = await outlineRepo(shop, queryFor("the cart subtotal", { skip: new Set(["shop/aio.py"]) }));
  expect(outline[0]).toEqual({
    path: "shop/cart.py",
    scope: "outline",
    text: "class Cart:\n  def __init__(self):\n  def subtotal(self):\n  def gross_total(self):\n  def dump(self):\n",
  });
  expect(outline).toHaveLength(6);
  expect(outline.find(({ path }) => path === "shop/settings.py").text).toContain("VAT_PERCENT = ...");
});

it.each([0, 25, 60, 120])("keeps an outline and named files inside %i tokens", async (budgetTokens) => {
  const query = queryFor("cart total", { budgetTokens });
  for (const excerpts of [await outlineRepo(shop, query), await fitFiles(shop, [...shop.keys()], query)]) {
    expect(tokensOf(excerpts)).toBeLessThanOrEqual(budgetTokens);
    if (budgetTokens >= 60) expect(excerpts.length).toBeGreaterThan(0);
  }
});

it("gives named files whole and in their order, passing over unknown and repeated paths", async () => {
  const excerpts = await fitFiles(
    shop,
    ["shop/stock.py", "nope.py", "shop/aio.py", "shop/stock.py"],
    queryFor("x"),
  );
  expect(excerpts.map(({ path, scope }) => `${path} ${scope}`)).toEqual([
    "shop/stock.py whole",
    "shop/aio.py whole",
  ]);
});

it("gives the best definitions of a named file that is too big", async () => {
  const filler = Array.from({ length: 200 }, (_, n) => `def step${n}():\n    return ${n}\n`).join("\n");
  const repo = repoFrom({ ...SHOP_FILES, "big.py": `${filler}\ndef refund(order):\n    return -order\n` });
  const [big, small] = await fitFiles(
    repo,
    ["big.py", "shop/aio.py"],
    queryFor("Fix refunds", { budgetTokens: 200 }),
  );
  expect(big.text).toContain("def refund(order):\n    return -order\n");
  expect([big.scope, small.scope]).toEqual(["part", "whole"]);
});
