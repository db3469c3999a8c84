import { availableParallelism, cpus } from "node:os";
import { notify, print } from "../src/cli/print.ts";
import { renderTable } from "../src/report/table.ts";
import type { Suite } from "./measure.ts";

const SUITES: Readonly<Record<string, () => Promise<{ suite: Suite }>>> = {
  "start-up": () => import("./start-up.ts"),
  "offline-run": () => import("./offline-run.ts"),
  counting: () => import("./counting.ts"),
  selection: () => import("./selection.ts"),
  replies: () => import("./replies.ts"),
  analyze: () => import("./analyze.ts"),
  loop: () => import("./loop.ts"),
  trials: () => import("./trials.ts"),
  simulation: () => import("./simulation.ts"),
};

const COLUMNS = ["measure", "ours", "peer", "result", "target", "met"].map((header) => ({
  header,
  align: "left" as const,
}));

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
print(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of names) {
  const load = SUITES[name];
  if (!load) {
    notify(`There is no suite "${name}". Choose from: ${Object.keys(SUITES).join(", ")}.`);
    process.exit(2);
  }
  print(`\n${name}`);
  const outcome = await (await load()).suite();
  if ("skipped" in outcome) {
    print(`Skipped: ${outcome.skipped}`);
    continue;
  }
  const rows = outcome.map((each) => [
    each.name,
    each.ours,
    each.peer,
    each.result,
    each.target,
    each.met ? "yes" : "NO",
  ]);
  print(renderTable(COLUMNS, rows, process.stdout.columns ?? 180));
  if (outcome.some(({ met }) => !met)) process.exitCode = 1;
}
