import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { loadPriceBook } from "../../src/accounting/prices/price-book.ts";
import { billedUsd, tariffOf, worstCaseUsd } from "../../src/accounting/prices/tariff.ts";
import { seededRandom } from "../../src/accounting/statistics/random.ts";
import { connect } from "../../src/backends/connect.ts";
import { termsOf } from "../../src/conversation/cost-terms.ts";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { sum } from "../../src/core/sum.ts";
import { CapReached, openPurse } from "../../src/gateway/purse.ts";
import { readJournal } from "../../src/journal/read.ts";
import { createJournal, reopenJournal } from "../../src/journal/writer.ts";
import { apiError, MAKER_ENV, startMaker } from "../support/maker-server.ts";
import { folderWith } from "../support/workspace.ts";

const [book, tokenizer] = await Promise.all([loadPriceBook(), loadTokenizer("o200k_base")]);
const { header, plan } = readJournal(packagePath("test/fixtures/formats/v2"));
const TEXTS = ["def total(lines): ", "9081726354", "漢字と絵文字🙂", "    "];

test("in 200 seeded trials of caps, parallel requests, faults and kills, the provider is never owed more than the cap", async () => {
  let random = seededRandom(0);
  let kill = () => {};
  const pick = (items) => items[Math.floor(random() * items.length)];
  const server = await startMaker(async ({ body, request, url }) => {
    for (let turns = pick([0, 1, 5]); turns > 0; turns--) await setImmediate();
    if (random() < 0.08) kill();
    // A tokenizer far less thrifty than ours, the dearest kind of input, and all of the output.
    const input = 500 + Math.ceil(1.8 * tokenizer.count(request.messages[0].content));
    const counts = {
      fresh: 0,
      read: 0,
      write: 0,
      hour: 0,
      [url === "/v1/messages" ? "hour" : "write"]: input,
      output: body.max_tokens ?? body.max_output_tokens,
    };
    const faults = [
      apiError(529, "overloaded_error", "Overloaded"),
      apiError(429, "rate_limit_error", "Wait."),
      { mishap: "drop" },
      { mishap: "cut" },
      { mishap: "no usage" },
    ];
    return { counts, ...(random() < 0.3 && pick(faults)) };
  });
  const shares = [];
  let kills = 0;

  for (let seed = 1; seed <= 200; seed++) {
    random = seededRandom(seed);
    server.state.owedUsd = 0;
    const [folder, provider, maxUsd] = [folderWith(), pick(["anthropic", "openai"]), 0.02 + random() * 0.6];
    createJournal(folder, header, plan).close();
    const workers = [];
    for (let isOver = false; !isOver; ) {
      const journal = reopenJournal(folder);
      const purse = openPurse({
        maxUsd,
        earlier: readJournal(folder).spends,
        tokenizer,
        append: journal.append,
        tariffOf: (model) => tariffOf(book, provider, model),
      });
      const backend = await connect(provider, {
        baseUrl: server.url,
        env: MAKER_ENV,
        notify() {},
        sleep: async () => {},
      });
      const work = async () => {
        for (;;) {
          const messages = [{ role: "user", content: pick(TEXTS).repeat(pick([1, 50, 300])) }];
          await backend.chat(
            { model: backend.model, messages, maxOutputTokens: pick([200, 1000, 3000]) },
            { meter: purse.meter(new AbortController().signal) },
          );
        }
      };
      const sitting = Array.from({ length: pick([1, 2, 6]) }, () => work().catch((error) => error));
      workers.push(...sitting);
      // A killed sitting writes nothing more, and the next begins while its requests are still with the provider.
      const errors = await new Promise((resolve) => {
        kill = () => {
          kills++;
          journal.close();
          resolve([]);
        };
        Promise.all(sitting).then(resolve);
      });
      journal.close();
      isOver = errors.some((error) => error instanceof CapReached);
    }
    await Promise.all(workers);
    const recordedUsd = sum(readJournal(folder).spends, ({ usd }) => usd);
    expect(server.state.owedUsd, `seed ${seed}`).toBeLessThanOrEqual(recordedUsd + 1e-12);
    expect(recordedUsd, `seed ${seed}`).toBeLessThanOrEqual(maxUsd);
    shares.push(server.state.owedUsd / maxUsd);
  }
  // The trials press against the cap, or they would show nothing.
  expect([kills > 30, Math.max(...shares) > 0.85]).toEqual([true, true]);
}, 120_000);

test("what makes a request dearer is held back, and billed where the provider says so", () => {
  const [claude, gpt] = [
    tariffOf(book, "anthropic", "claude-opus-5-6"),
    tariffOf(book, "openai", "gpt-6.3-astra"),
  ];
  const worst = (body, tariff) => worstCaseUsd(termsOf(body, "", 1000), tariff, tokenizer);
  const plain = worst({}, claude);
  expect(worst({ speed: "fast" }, claude)).toBeCloseTo(2 * plain);
  expect(worst({ service_tier: "ultrafast" }, gpt)).toBeCloseTo(6 * worst({}, gpt));
  expect(worst({ fallbacks: [{}] }, claude)).toBeCloseTo(2 * plain);
  expect(worst({ messages: [{ type: "image", source: { data: "A".repeat(4e6) } }] }, claude)).toBeLessThan(1);
  expect(worst({ previous_response_id: "resp_1" }, gpt)).toBeCloseTo((1_050_000 * 20 + 1000 * 60) / 1e6);

  const reply = { kind: "reply", inputTokens: 1000, outputTokens: 100 };
  expect(billedUsd({ ...reply, tier: "fast", isUsOnly: true }, claude)).toBeCloseTo(2.2 * 0.006, 12);
  expect(billedUsd({ ...reply, inputTokens: 300_000, tier: "flex" }, gpt)).toBeCloseTo((4.8 + 0.006) / 2, 12);
  expect(billedUsd({ ...reply, inputTokens: 0 }, gpt)).toBeUndefined();
});

test.each([
  ["anthropic", "claude-haiku-4-5-20251001", 1],
  ["openai", "gpt-4o-mini-2024-07-18", 0.15],
  ["groq", "openai/gpt-oss-120b", 0.33],
])("%s prices %s", (provider, model, input) => {
  expect(tariffOf(book, provider, model).card.rates[0].input).toBe(input);
});
