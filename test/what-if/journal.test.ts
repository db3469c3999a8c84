import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Results } from "../../src/accounting/results/types.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { analyzeLogs } from "../../src/what-if/analyze.ts";

const FOLDER = packagePath("results/published/runs/offline-long-session-tools");

/**
 * What the live mask:4 arm cost beside the same native arm, by the command in docs/analyze.md. Measure it again
 * when the published run is made again.
 */
const MEASURED = [
  { model: "gpt-4o-mini", nativeUsd: 0.043708, maskedUsd: 0.030646 },
  { model: "claude-haiku-4.5", nativeUsd: 0.12894, maskedUsd: 0.195986 },
];

test.each(MEASURED)(
  "a run's journal gives its own totals, and predicts the live mask:4 arm within 15% at $model",
  async ({ model, nativeUsd, maskedUsd }) => {
    const { variants }: Results = JSON.parse(readFileSync(join(FOLDER, "results.json"), "utf8"));
    expect(variants[0].costs.find((cost) => cost.model === model)?.withCacheUsd).toBeCloseTo(nativeUsd, 5);

    const paths = [join(FOLDER, "journal.jsonl")];
    const { sessions } = await analyzeLogs({ paths, strategy: ["mask:4"], price: [model] });
    expect(sessions.map(({ simulated }) => simulated.inputTokens)).toEqual(
      variants.map(({ inputTokens }) => inputTokens),
    );
    expect(Math.abs(sessions[0].whatIf[0].usdWithRereads / maskedUsd - 1)).toBeLessThan(0.15);
  },
);
