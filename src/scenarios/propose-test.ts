import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parseJson } from "../core/parse-json.ts";
import { isOnPath } from "../workspace/commands/programs.ts";

const manifest = z.object({ scripts: z.record(z.string(), z.string()) });

/** What `npm run NAME` runs, given the text of a package.json. */
export const scriptOf = (text: string | undefined, name: string): string =>
  manifest.safeParse(parseJson(text ?? "")).data?.scripts[name] ?? "";

function nodeCommand(root: string): string {
  const script = scriptOf(readFileSync(join(root, "package.json"), "utf8"), "test");
  if (/\bvitest\b/.test(script)) return "npx vitest run {tests}";
  if (/\bjest\b/.test(script)) return "npx jest {tests}";
  if (/\bmocha\b/.test(script)) return "npx mocha {tests}";
  if (/\btsx\b.*--test\b/.test(script)) return "npx tsx --test {tests}";
  return /\bnode\b.*--test\b/.test(script)
    ? `${/\bnode\b.*?--test\b/.exec(script)?.[0]} {tests}`
    : "npm test";
}

const PYTHON_MARKERS = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "pytest.ini",
  "tox.ini",
  "conftest.py",
  "requirements.txt",
];

/** A guess at how the repo's tests run, from its files. It is run only where the user asks for that. */
export function proposeTestCommand(root: string): string {
  const has = (path: string): boolean => existsSync(join(root, path));
  if (has("go.mod")) return "go test {tests}";
  if (has("Cargo.toml")) return "cargo test";
  if (has("pom.xml")) return "mvn -q test";
  if (has("gradlew")) return "./gradlew test";
  if (has(".rspec")) return "bundle exec rspec {tests}";
  if (has("package.json") && !PYTHON_MARKERS.some(has)) return nodeCommand(root);
  const python =
    [".venv/bin/python", "venv/bin/python"].find(has) ??
    ["python", "python3"].find((name) => isOnPath(name, root)) ??
    "python";
  return `${has("src") ? "PYTHONPATH=src " : ""}${python} -m pytest {tests}`;
}
