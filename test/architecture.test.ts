import { posix } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/core/package-path.ts";
import { loadRepo } from "../src/repo/load.ts";

const BASE = ["core", "conversation"];
const MAY_IMPORT = {
  core: [],
  conversation: ["core"],
  wire: BASE,
  backends: [...BASE, "wire"],
  repo: BASE,
  workspace: [...BASE, "repo"],
  strategies: [...BASE, "repo"],
  journal: BASE,
  logs: [...BASE, "wire", "journal"],
  accounting: [...BASE, "journal"],
  gateway: [...BASE, "backends", "workspace", "strategies", "journal", "accounting"],
  // Not scenarios, which hold the answers, and not backends, which would let a call go uncounted.
  agents: [...BASE, "wire", "repo", "workspace", "strategies", "gateway"],
  scenarios: [...BASE, "repo", "workspace", "agents"],
  analysis: [...BASE, "wire", "agents", "strategies", "logs", "accounting", "gateway"],
  report: [...BASE, "journal", "accounting", "strategies", "analysis"],
};
MAY_IMPORT.run = Object.keys(MAY_IMPORT).filter((layer) => layer !== "report");
MAY_IMPORT.library = Object.keys(MAY_IMPORT);
MAY_IMPORT["index.ts"] = MAY_IMPORT.cli = Object.keys(MAY_IMPORT);

const imports = new Map(
  [...loadRepo(packagePath("src"), []).repo.values()].map(({ path, text }) => [
    path,
    [...text.matchAll(/(?:from |import\()"(\.[^"]+\.(?:ts|mjs))"/g)].map(([, target]) =>
      posix.join(posix.dirname(path), target),
    ),
  ]),
);
const layerOf = (path: string) => path.split("/")[0];

test("each layer imports only those below it", () => {
  const upward = [...imports].flatMap(([path, targets]) =>
    targets
      .filter((target) => ![layerOf(path), ...MAY_IMPORT[layerOf(path)]].includes(layerOf(target)))
      .map((target) => `${path} -> ${target}`),
  );
  expect(imports.get("gateway/gateway.ts")).toContain("conversation/chat-tokens.ts");
  expect(upward).toEqual([]);
});

test("no file imports itself by way of others", () => {
  const reaches = (from: string, goal: string, seen = new Set<string>()): boolean =>
    (imports.get(from) ?? []).some(
      (next) => next === goal || (!seen.has(next) && reaches(next, goal, seen.add(next))),
    );
  expect([...imports.keys()].filter((path) => reaches(path, path))).toEqual([]);
});
