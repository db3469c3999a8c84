import { join } from "node:path";
import { packagePath } from "../../src/core/package-path.ts";
import { folderWith } from "./workspace.ts";

export const addOnFile = (fields: object): string =>
  join(folderWith({ "add-on.yaml": JSON.stringify({ name: "made-up", ...fields }) }), "add-on.yaml");

export const proxyFile = (mode: string, more: object = {}): string =>
  addOnFile({
    proxy: [process.execPath, packagePath("test/support/stand-in-proxy.mjs"), "{port}", "{upstream}", mode],
    ...more,
  });
