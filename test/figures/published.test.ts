import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PUBLISHED } from "../../scripts/generated-files.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { runQuietly } from "../support/workspace.ts";

const read = (path: string) => readFileSync(packagePath(path), "utf8");

test.each(readdirSync(packagePath(PUBLISHED)))(
  "the published run %s replays to its published figures",
  async (name) => {
    const { variants, savings } = JSON.parse(read(`${PUBLISHED}/${name}/results.json`));
    const { results, stoppedBecause } = await runQuietly({
      provider: "replay",
      from: packagePath(`${PUBLISHED}/${name}`),
    });
    expect(stoppedBecause).toBeUndefined();
    expect(JSON.parse(JSON.stringify([results.variants, results.savings]))).toEqual([variants, savings]);
  },
);
