import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import type { Analysis } from "../../src/analysis/findings.ts";
import { packagePath } from "../../src/core/package-path.ts";

const DATA = packagePath("../shared/data");
const KEPT_TURNS = [1, 4, 10];

describe.skipIf(!existsSync(`${DATA}/agent-logs`))(
  "real logs (skipped where ../shared/data is absent)",
  () => {
    let analysis: Analysis;
    beforeAll(async () => {
      const strategy = [
        "full",
        ...KEPT_TURNS.flatMap((turns) => [`mask:${turns}`, `cache-aware:${turns}`]),
        "mask:100000",
      ];
      analysis = await analyzeLogs({ paths: [`${DATA}/agent-logs`], strategy });
    }, 60_000);

    it("gives the recorded totals that are published with them", () => {
      const table = readFileSync(`${DATA}/README.md`, "utf8").matchAll(/^\| [\w-]+\/(\S+) \|([\d |]+)\|$/gm);
      const published = [...table].map(([, name, cells]) => [name, cells.split("|").map(Number)]);
      const ours = analysis.sessions.map(({ source, requests, recorded }) => [
        basename(source).replace(/(\.traj)?\.jsonl?$/, ""),
        [requests, ...Object.values(recorded ?? {})],
      ]);
      expect(published).toHaveLength(14);
      expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(published));
    });

    it("gives full, and a part that changes nothing, the recorded bill and no blind edit, and does not advise mask:1", () => {
      for (const { whatIf, recordedUsd } of analysis.sessions)
        for (const unchanged of [whatIf[0], whatIf.at(-1)])
          expect(unchanged).toMatchObject({ usd: expect.closeTo(recordedUsd ?? 0, 9), blindEdits: 0 });
      expect(analysis.whatIf[1].objection).toContain("read a file again");
      expect(analysis.advice.map(({ strategy }) => strategy)).not.toContain("mask:1");
    });

    it("simulates each format's cache reads within 5%", () => {
      expect(analysis.byFormat).toHaveLength(3);
      for (const { simulatorError: error } of analysis.byFormat)
        expect(Math.abs(error?.cacheReadPct ?? 100)).toBeLessThan(5);
    });

    it.each(KEPT_TURNS)(
      "keeps cache-aware:%i within 1.05 times the cheaper of full and mask, for each format",
      (turns) => {
        for (const { whatIf } of analysis.byFormat) {
          const usd = Object.fromEntries(whatIf.map((each) => [each.strategy, each.usd]));
          expect(usd[`cache-aware:${turns}`]).toBeLessThanOrEqual(
            1.05 * Math.min(usd.full, usd[`mask:${turns}`]),
          );
        }
      },
    );
  },
);
