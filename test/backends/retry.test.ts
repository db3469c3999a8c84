import { setTimeout as delay } from "node:timers/promises";
import { expect, it } from "vitest";
import { createRetrier } from "../../src/backends/retry.ts";
import { Fault } from "../../src/wire/fault.ts";
import { inTurn, setUp } from "./setup.ts";

const times = <T>(count: number, make: () => T) => Array.from({ length: count }, make);

it("finishes many parallel calls under a tight rate limit, with few refusals", async () => {
  let allowance = 2;
  const { server, open } = await setUp(
    "groq",
    { respond: () => (allowance-- > 0 ? "fine" : { status: 429, headers: { "retry-after": "1" } }) },
    {
      async sleep() {
        await delay(10);
        allowance = 2;
      },
    },
  );
  const { ask } = await open();
  const outcomes = await Promise.all(times(24, () => ask()));
  expect(outcomes).toMatchObject(times(24, () => ({ text: "fine" })));
  // If every waiting call came back after each pause, there would be 24 + 22 + ... + 2 = 156 requests.
  expect(server.requests.length).toBeLessThan(90);
});

it("holds back a new call while another's pause lasts", async () => {
  let endPause = () => {};
  const sleep = () =>
    new Promise<void>((resolve) => {
      endPause = resolve;
    });
  const retry = createRetrier("test", { notify: () => {}, sleep });
  let attempts = 0;
  const attempt = async () => {
    if (++attempts === 1) throw new Fault("outage", "down");
  };
  const first = retry(attempt);
  await delay(0);
  const second = retry(attempt);
  await delay(5);
  expect(attempts).toBe(1);
  endPause();
  await Promise.all([first, second]);
  expect(attempts).toBe(3);
});

it("counts a burst of refusals as one, and stops all calls when the limit never lifts", async () => {
  const notices: string[] = [];
  const retry = createRetrier("test", { notify: (line) => notices.push(line), sleep: () => delay(1) });
  let attempts = 0;
  const attempt = async () => {
    attempts++;
    throw new Fault("rate-limit", "slow down");
  };
  const results = await Promise.allSettled(times(8, () => retry(attempt)));
  expect(results).toMatchObject(times(8, () => ({ status: "rejected" })));
  expect(notices).toHaveLength(5);
  expect(attempts).toBe(8 + 5);
});

it("is lost at once when the wait asked for is beyond the cap", async () => {
  const { ask, waits } = await setUp("groq", {
    respond: () => ({ status: 429, headers: { "retry-after": "3600" } }),
  });
  await expect(ask()).rejects.toThrow("a wait of 3600 s");
  expect(waits).toEqual([]);
});

it("does not wait on a daily quota, though it suggests a short wait, and sends nothing more", async () => {
  const details = [
    { violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }] },
    { retryDelay: "9s" },
  ];
  const body = { error: { message: "You exceeded your current quota", details } };
  const { server, open } = await setUp("gemini", { respond: () => ({ status: 429, body }) });
  const { ask } = await open();
  await expect(ask()).rejects.toThrow("quota is used up");
  await expect(ask()).rejects.toThrow("quota is used up");
  expect(server.requests).toHaveLength(1);
});

it("retries a server that has gone away, then gives up", async () => {
  const { server, open, waits } = await setUp("ollama");
  const { ask } = await open();
  await server.close();
  await expect(ask()).rejects.toThrow("nothing is listening");
  expect(waits).toHaveLength(5);
});

it("really waits when no other sleep is given", async () => {
  const respond = inTurn({ status: 503, headers: { "retry-after": "0.3" } }, "back");
  const { ask } = await (await setUp("groq", { respond }, { sleep: undefined })).open();
  const startMs = performance.now();
  expect(await ask()).toMatchObject({ text: "back" });
  expect(performance.now() - startMs).toBeGreaterThan(290);
});
