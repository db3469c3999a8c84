import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderExcerpt } from "../../../src/conversation/transcript.ts";
import { searchRepo } from "../../../src/strategies/search/search.ts";
import { count, queryFor, repoFrom, SHOP_FILES, shop } from "./shop.ts";

async function search(task, more = {}, repo = shop) {
  const hits = await searchRepo(repo, queryFor(task, more));
  const paths = hits.map(({ excerpt }) => excerpt.path);
  return { hits, paths, text: hits.map(({ excerpt }) => renderExcerpt(excerpt)).join("\n\n") };
}

describe("a task that names its target", () => {
  it("gets a constant without the rest of the repo", async () => {
    const { paths, text, hits } = await search("What is the current PAGE_SIZE?");
    expect(paths).toEqual(["shop/settings.py"]);
    expect(text).toContain("PAGE_SIZE = 20");
    expect(text).not.toContain("WAREHOUSE_URL");
    expect(hits[0].reason).toContain("defines PAGE_SIZE");
  });

  it("gets a method in its class, with what it refers to through aliases and modules", async () => {
    const { paths, text } = await search("Round gross_total to whole euros.");
    expect(paths[0]).toBe("shop/cart.py");
    for (const part of [
      "class Cart:",
      "def subtotal(",
      "def percent_of(",
      "VAT_PERCENT = 21",
      "as share",
      "    # ...",
    ])
      expect(text).toContain(part);
    for (const part of ["def dump(", "import json", "def format_cents(", "PAGE_SIZE"])
      expect(text).not.toContain(part);
  });

  it("gets a function that it names as a plain word", async () => {
    const { paths, text } = await search("What does reserve return?");
    expect(paths).toEqual(["shop/stock.py"]);
    expect(text).not.toContain("fetch_stock");
  });

  it("gets the whole file that it adds to", async () => {
    const { hits } = await search("Add a parse_amount(text) function to money.py.");
    expect(hits.map(({ excerpt }) => excerpt)).toEqual([
      { path: "shop/money.py", scope: "whole", text: SHOP_FILES["shop/money.py"] },
    ]);
  });

  it("gets the callers of what it renames", async () => {
    expect((await search("Rename format_cents to show_money.")).text).toContain("def invoice_footer(");
  });

  it("also gets what it only describes", async () => {
    const { text } = await search("Lower VAT_PERCENT to 19 and mention the rate in the invoice footer.");
    expect(text).toContain("VAT_PERCENT = 21");
    expect(text).toContain("def invoice_footer(");
  });

  it("never gets a skipped file", async () => {
    const { paths } = await search("Round gross_total down.", { skip: new Set(["shop/money.py"]) });
    expect(paths).toContain("shop/cart.py");
    expect(paths).not.toContain("shop/money.py");
  });

  it.each([
    ["ts", 'import { rateOf } from "./rates.js";\n', "export function NAME() {\n  return BODY;\n}\n"],
    ["js", 'const { rateOf } = require("./rates");\n', "function NAME() {\n  return BODY;\n}\n"],
    ["go", "package shop\n", "func NAME() int {\n\treturn BODY\n}\n"],
    ["rs", "use crate::rates::rateOf;\n", "pub fn NAME() -> u8 {\n    BODY\n}\n"],
  ])("follows a call into another .%s file", async (extension, header, template) => {
    const define = (name, body) => template.replace("NAME", name).replace("BODY", body);
    const repo = repoFrom({
      [`src/order.${extension}`]: [
        header,
        define("priceOf", "rateOf()"),
        define("unrelatedNeighbour", "1"),
      ].join("\n"),
      [`src/rates.${extension}`]: [define("rateOf", "7"), define("unrelatedElsewhere", "2")].join("\n"),
    });
    const { text } = await search("Double priceOf.", {}, repo);
    expect(text).toContain(define("priceOf", "rateOf()"));
    expect(text).toContain(define("rateOf", "7"));
    expect(text).toContain("// ...");
    expect(text).not.toContain("unrelated");
  });

  it("keeps a Java method inside its class's braces", async () => {
    const repo = repoFrom({
      "Order.java":
        "class Order {\n  int priceOf() {\n    return Rates.rateOf();\n  }\n  void unrelatedNeighbour() {\n  }\n}\n",
      "Rates.java": "class Rates {\n  static int rateOf() {\n    return 7;\n  }\n}\n",
    });
    const { text } = await search("Double priceOf.", {}, repo);
    expect(text).toContain(
      "class Order {\n  int priceOf() {\n    return Rates.rateOf();\n  }\n  // ...\n}\n",
    );
    expect(text).toContain("return 7;");
  });
});

describe("a task that only describes a symptom", () => {
  it("ranks source above the tests and docs that share its words", async () => {
    const { paths } = await search("The postal address lacks a postcode after the street and city.");
    expect(paths[0]).toBe("shop/invoice.py");
  });

  const modules = Object.fromEntries(
    Array.from({ length: 60 }, (_, n) => [
      `app/part${n}.py`,
      `def flush_queue${n}(queue):\n    return queue.drain()\n`,
    ]),
  );

  it("puts a traceback's innermost file first, and shows other candidates", async () => {
    const frame = (n) => `  File "C:\\env\\site-packages\\app\\part${n}.py", line 2, in run\n`;
    const { paths } = await search(
      `Queue crash\nTraceback:\n${frame(7)}${frame(31)}KeyError`,
      {},
      repoFrom(modules),
    );
    expect(paths.slice(0, 2)).toEqual(["app/part31.py", "app/part7.py"]);
    expect(paths.length).toBeGreaterThanOrEqual(5);
  });

  it("gives the signature of a best match that is too big, and no cut text", async () => {
    const huge = `def rebalance_shards(ring):\n${"    ring.rebalance(shards=3)\n".repeat(500)}`;
    const repo = repoFrom({ ...modules, "app/ring.py": huge });
    for (const task of [
      "Fix rebalance_shards",
      `Shards rebalance twice\n${"It happens daily. ".repeat(30)}`,
    ]) {
      const { hits } = await search(task, { budgetTokens: 300 }, repo);
      expect(hits[0].excerpt).toEqual({
        path: "app/ring.py",
        scope: "outline",
        text: "def rebalance_shards(ring):\n",
      });
    }
  });

  it("takes a window of lines from long plain text", async () => {
    const lines = Array.from({ length: 900 }, (_, n) =>
      n === 450 ? "Refunds take nine days." : `Filler ${n}.`,
    );
    const { text } = await search("How long do refunds take?", {}, repoFrom({ "faq.txt": lines.join("\n") }));
    expect(text).toContain("Refunds take nine days.");
    expect(count(text)).toBeLessThan(200);
  });
});

describe("recent turns", () => {
  const recent = [
    "Lower VAT_PERCENT to 19.\nshop/settings.py\n```python\nVAT_PERCENT = 19\n```",
    "Make fetch_stock retry once.\nshop/stock.py\n```python\ndef fetch_stock(client, sku):\n    return retry(client, sku)\n```",
  ];

  it("resolve 'the async one'", async () => {
    const { text } = await search("Do the same for the async one.", { recent });
    expect(text).toContain("async def fetch_stock_async(");
    expect(text).toContain("def fetch_stock(");
    expect(text).not.toContain("VAT_PERCENT");
  });

  it.each([
    "Add a test for that.",
    "Now make it log a warning.",
    "Add a test for that to tests/test_invoice.py.",
  ])("give '%s' the last target", async (task) =>
    expect((await search(task, { recent })).text).toContain("def fetch_stock("),
  );

  it.each([
    "What is PAGE_SIZE?",
    "The postal address lacks a postcode. Fix it.",
    "Write a function that formats cents.",
    "The cart loses its lines.",
    "Ensure that sessions close.",
  ])("leave '%s' alone", async (task) => expect(await search(task, { recent })).toEqual(await search(task)));
});

it("never passes the budget, and reports true counts, one excerpt for each file", async () => {
  const words = Object.values(SHOP_FILES).join(" ").split(/\s+/).concat(Object.keys(SHOP_FILES));
  const task = fc.array(fc.oneof(fc.constantFrom(...words), fc.string()), { maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(task, fc.integer({ min: 0, max: 500 }), async (parts, budgetTokens) => {
      const { hits, paths, text } = await search(parts.join(" "), { budgetTokens });
      expect(count(text)).toBeLessThanOrEqual(budgetTokens);
      expect(hits.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThanOrEqual(budgetTokens);
      expect(new Set(paths).size).toBe(paths.length);
      for (const { excerpt, tokens } of hits) expect(tokens).toBe(count(renderExcerpt(excerpt)));
    }),
    { seed: 1, numRuns: 150 },
  );
});

it("copes with special tokens, broken code and very long lines, in files and in the task", async () => {
  const long = ["a", " ", "\n", "a.", "(", "`"].map((unit) => unit.repeat(50_000));
  const files = Object.fromEntries(long.map((text, n) => [`long${n}.py`, `${text}\nmarker = 1\n`]));
  const repo = repoFrom({
    ...files,
    "stop.py": 'STOP_MARKER = "<|endoftext|>"\ndef broken(:\n',
    "empty.py": "",
  });
  for (const text of long)
    expect((await search(`STOP_MARKER ${text}`, {}, repo)).text).toContain("<|endoftext|>");
});

it.each([
  'Saving an order shows "the order could not be saved". Why?',
  '`save_order_1` shows "the order could not be saved". Reword that.',
  "Saving an order fails with OrderError: order 17 is locked by another user",
])("a quoted message finds the file that holds it: %s", async (task) => {
  const orders = Array.from({ length: 40 }, (_, n) => [
    `order_${n}.py`,
    `def save_order_${n}(order):\n    return order.saved\n`,
  ]);
  const texts = 'E17 = "the order could not be saved"\nE18 = "order {} is locked by another user"\n';
  const { paths } = await search(
    task,
    { budgetTokens: 150 },
    repoFrom({ ...Object.fromEntries(orders), "texts.py": texts }),
  );
  expect(paths.slice(0, 2)).toContain("texts.py");
});
