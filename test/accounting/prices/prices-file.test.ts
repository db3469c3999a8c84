import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parsePrices } from "../../../src/accounting/prices/prices-file.ts";

const folder = mkdtempSync(join(tmpdir(), "prices-test-"));
afterAll(() => rmSync(folder, { recursive: true }));

function priceWith(fields: Record<string, string>) {
  const all = {
    input: "0.15",
    output: "0.6",
    date: "2026-01-31",
    tiers: "[{ aboveInputTokens: 200000, input: 1, output: 2 }]",
    ...fields,
  };
  const path = join(folder, "prices.yaml");
  writeFileSync(
    path,
    `models:\n  m:\n${Object.entries(all)
      .map(([key, value]) => `    ${key}: ${value}\n`)
      .join("")}`,
  );
  return parsePrices({ name: path, text: readFileSync(path, "utf8") }).models.get("m");
}

test.each([
  ...['"0.15"', '" 0.15 "', "$0.15", "0,15"].map((input) => ({ input })),
  ...[
    "2026/1/31",
    "31.01.2026",
    "1/31/2026",
    "31 Jan 2026",
    "January 31st, 2026",
    "20260131",
    "2026-01-31T09:30:00Z",
  ].map((date) => ({ date })),
  ...["", '""', "null"].map((source) => ({ source })),
  { tiers: '[{ aboveInputTokens: "200,000", input: "1", output: 2 }]' },
])("%j is read as the clean spelling is", (fields) => {
  expect(priceWith(fields)).toEqual(priceWith({}));
});

test.each([
  [{ date: "01/02/2026" }, /m\.date: .*no doubt/],
  [{ date: "31 Feb 2026" }, /m\.date/],
  [{ input: "1,500" }, /m\.input: .*plain number/],
  [{ input: '""' }, /m\.input/],
])("%j is refused", (fields, message) => {
  expect(() => priceWith(fields)).toThrow(message);
});
