import { readFileSync, writeFileSync } from "node:fs";
import { print } from "../src/cli/print.ts";
import { packagePath } from "../src/core/package-path.ts";
import { generatedFiles } from "./generated-files.ts";

const onlyChecks = process.argv.includes("--check");

for (const [path, content] of await generatedFiles()) {
  if (!onlyChecks) {
    writeFileSync(packagePath(path), content);
    print(`Wrote ${path}`);
  } else if (readFileSync(packagePath(path), "utf8") !== content) {
    print(`${path} is out of date. Run "npm run generate".`);
    process.exitCode = 1;
  }
}
