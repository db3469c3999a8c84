import { spawnSync } from "node:child_process";
import { copyFileSync, lstatSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package-path.ts";
import { isolatedEnv } from "../support/cli.ts";
import { folderWith } from "../support/workspace.ts";

const PROGRAM = `
import { analyze, defineStrategy, report, type Results, run } from "token-optimization-benchmark";

defineStrategy({ history: ({ history }) => history.slice(-1) });
const results: Results = await run({ provider: "offline", resultsDir: "from-library" });
const again = await report("from-library", { price: ["gpt-4o"], resultsDir: "from-library" });
const { sessions } = await analyze({ paths: ["log.json"] });
console.log(JSON.stringify([results.variants.map(({ passed }) => passed), again.prices[0]?.name, sessions.length]));
`;

const LOG = JSON.stringify([
  { role: "user", content: "What is in the folder?" },
  { role: "assistant", content: "Two files." },
]);

function sh(cwd: string, program: string, ...args: string[]): { stdout: string; stderr: string } {
  // npm's own variables would make a nested npm act on this project, not on the scratch one.
  const env = Object.fromEntries(
    Object.entries(isolatedEnv()).filter(([name]) => !/^npm_(config_local_prefix|package_)/i.test(name)),
  );
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env,
    encoding: "utf8",
    shell: process.platform === "win32",
  });
  expect(status, `${program} ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0);
  return { stdout, stderr };
}

function tarball(): string {
  const folder = folderWith();
  sh(packagePath("."), "npm", "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

const gitUrl = (): string => `git+${pathToFileURL(packagePath(".")).href.replace(/\/$/, "")}`;

test.each([
  ["the tarball", tarball],
  ["a git URL", gitUrl],
])("installed from %s into an empty folder, the command and the library work", (_, source) => {
  const cwd = folderWith({ "package.json": '{ "type": "module" }', "log.json": LOG });
  expect(sh(cwd, "npm", "install", source()).stderr).not.toMatch(/EBADENGINE|gyp/);
  const modules = join(cwd, "node_modules");
  const files = readdirSync(modules, { recursive: true, encoding: "utf8" });
  expect(files.reduce((bytes, file) => bytes + lstatSync(join(modules, file)).size, 0)).toBeLessThan(120e6);

  const tokenBench = (...args: string[]) =>
    JSON.parse(sh(cwd, "npx", "--no", "--", "token-bench", ...args, "--json").stdout);
  copyFileSync(join(modules, "token-optimization-benchmark/examples/keep-tasks.ts"), join(cwd, "mine.ts"));
  const { variants } = tokenBench("--provider", "offline", "--strategy", "naive", "--strategy", "./mine.ts");
  expect(variants.map(({ passed }) => passed)).toEqual([true, true]);
  expect(tokenBench("validate", "long-session").valid).toBe(true);
  const withoutConsent = spawnSync(
    "npx",
    ["--no", "--", "token-bench", "--provider", "offline", "--agent", "codex"],
    { cwd, encoding: "utf8", env: isolatedEnv() },
  );
  expect(withoutConsent.stderr).toContain("Add --allow-commands");
  expect(tokenBench("analyze", "log.json").sessions).toHaveLength(1);

  writeFileSync(join(cwd, "program.ts"), PROGRAM);
  sh(
    cwd,
    process.execPath,
    packagePath("node_modules/typescript/bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "program.ts",
    "mine.ts",
  );
  expect(JSON.parse(sh(cwd, process.execPath, "program.js").stdout)).toEqual([[true, true], "gpt-4o", 1]);
});
