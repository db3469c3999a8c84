import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { packagePath } from "../../src/core/package-path.ts";

/** As deep as `dist`, so that the build finds the package's other files. */
const FOLDER = packagePath(".test-build");

/** Compiles the command once, as it then starts several times sooner than through tsx. */
export default function setup(): void {
  rmSync(FOLDER, { recursive: true, force: true });
  const flags = ["-p", "tsconfig.build.json", "--outDir", FOLDER, "--noCheck", "--declaration", "false"];
  execFileSync(process.execPath, [packagePath("node_modules/typescript/bin/tsc"), ...flags], {
    stdio: "inherit",
  });
  process.env.TEST_BUILD = FOLDER;
}
