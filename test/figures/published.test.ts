import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PUBLISHED } from "../../scripts/generated-files.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { RELEASE } from "../../src/core/release.ts";
import { runQuietly } from "../support/workspace.ts";

const read = (path: string) => readFileSync(packagePath(path), "utf8");

test.each(readdirSync(packagePath(PUBLISHED)))(
  "the published run %s replays to its published figures",
  async (name) => {
    // A journal keeps each reason as its own release worded it, and a replay words it as this one does.
    const { release } = JSON.parse(read(`${PUBLISHED}/${name}/journal.jsonl`).split("\n")[0]);
    const revive = (key, value) => (key === "reason" && release !== RELEASE ? undefined : value);
    const { variants, savings } = JSON.parse(read(`${PUBLISHED}/${name}/results.json`), revive);
    const { results, stoppedBecause } = await runQuietly({
      provider: "replay",
      from: packagePath(`${PUBLISHED}/${name}`),
    });
    expect(stoppedBecause).toBeUndefined();
    expect(JSON.parse(JSON.stringify([results.variants, results.savings]), revive)).toEqual([
      variants,
      savings,
    ]);
  },
);
