import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { folderWith } from "../support/workspace.ts";

async function printed(): Promise<string> {
  const sandbox = startSandbox();
  const code = "import random; print(random.random(), id(object()), set('abcdef'))";
  return (await sandbox.runPython(code, new Map(), 60).finally(sandbox.close)).output;
}

test("the saved image is its owner's alone, behaves as a cold start does, and is rebuilt if damaged or open to others", async () => {
  const folder = join(folderWith(), "token-optimization-benchmark/sandbox");
  vi.stubEnv("XDG_CACHE_HOME", join(folder, "../.."));
  onTestFinished(() => vi.unstubAllEnvs());
  const cold = await printed();
  const path = join(folder, ...readdirSync(folder));
  const identity = () => [statSync(path).mode & 0o777, statSync(path).mtimeMs];
  const first = identity();
  expect([cold, first[0]]).toEqual([expect.stringMatching(/^0\.\d+ \d+ \{/), 0o600]);
  expect([await printed(), identity()]).toEqual([cold, first]);

  const spoilers = [
    () => writeFileSync(path, readFileSync(path).fill(7, 100_000, 200_000)),
    () => chmodSync(path, 0o666),
  ];
  for (const spoil of spoilers) {
    spoil();
    const spoiled = identity();
    expect(await printed()).toBe(cold);
    expect(identity()).not.toEqual(spoiled);
  }
});
