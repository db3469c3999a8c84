import { join } from "node:path";
import { stringify } from "yaml";
import { packagePath } from "../../src/core/package-path.ts";
import { folderWith } from "./workspace.ts";

export const STAND_IN = packagePath("test/support/stand-in-agent.mjs");

/** The path of an agent file for `stand-in-agent.mjs`. */
export function standIn(protocol = "chat", env = {}, more = {}) {
  const start = [process.execPath, STAND_IN, protocol, "{task}"];
  const file = {
    name: "stand-in",
    start,
    resume: start,
    env: { URL: "{url}", KEY: "{key}", SAVED: "{home}/{session}", ...env },
    shell: { tool: "sh", argument: "command" },
    ...more,
  };
  return join(folderWith({ "agent.yaml": stringify(file) }), "agent.yaml");
}
