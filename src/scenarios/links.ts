import { lstatSync } from "node:fs";
import { join } from "node:path";
import { MODES } from "../workspace/git.ts";
import { commitOf, type Scenario, type Step } from "./scenario.ts";

/** Why a file cannot be made at this path. A snapshot holds no links to folders, but the copy that checks run in does. */
export function whyBehindLink(scenario: Scenario, { base }: Step, path: string): string | undefined {
  const isLink = (folder: string): boolean => {
    if (base) return commitOf(scenario, base.commit).before.get(folder)?.mode === MODES.link;
    try {
      return lstatSync(join(scenario.root, folder)).isSymbolicLink();
    } catch {
      return false;
    }
  };
  const parts = path.split("/");
  const link = parts
    .slice(1)
    .map((_, at) => parts.slice(0, at + 1).join("/"))
    .find(isLink);
  return link && `${path} cannot be made, as ${link} is a link to another folder`;
}
