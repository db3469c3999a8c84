import { readFileSync } from "node:fs";
import { packagePath } from "./package-path.ts";

export const RELEASE: string = JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
