import { win32 } from "node:path";
import type { Analysis } from "../../analysis/findings.ts";
import { writeWhole } from "../../journal/folders.ts";
import { printPage } from "../document/page.ts";
import { withoutFolders } from "../without-folders.ts";
import { analysisDocument } from "./report.ts";
import { sharesOf } from "./words.ts";

/** Two projects of one name are told apart by a number, in place of their paths. */
function projectNamer(daily: Analysis["daily"]) {
  const uses = new Map<string, number>();
  const names = new Map<string, string>();
  for (const { label } of sharesOf(daily, ({ project }) => project)) {
    const name = win32.basename(label) || label;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    names.set(label, use > 1 ? `${name} (checkout ${use})` : name);
  }
  return <Row extends { readonly project: string }>(row: Row): Row => ({
    ...row,
    project: names.get(row.project) ?? "",
  });
}

/** A page is made to be shared, so its only paths are the clients' own files, and those that `--show-text` asked for. */
function forSharing(analysis: Analysis): Analysis {
  const named = projectNamer(analysis.daily);
  const { subagents, models, efforts, prices, dearestOutputs, whatIf } = analysis;
  const advice = analysis.advice.map((tip) => ({
    ...tip,
    byProject: tip.byProject.map(named),
    check: tip.check.replace(/ analyze .* --changed-on /s, " analyze YOUR_LOGS --changed-on "),
  }));
  const pastes = [
    ...advice,
    ...[...subagents, ...models].flatMap(({ cheaper }) => cheaper ?? []),
    ...efforts.flatMap(({ lower }) => lower ?? []),
  ].flatMap(({ paste }) => paste);
  const published = [
    ...prices,
    ...pastes.flatMap(({ file, text }) => [file ?? "", text]),
    ...advice.flatMap(({ strategy, test, checkWarning }) => [
      strategy ? "" : (test ?? ""),
      checkWarning ?? "",
    ]),
    ...dearestOutputs.map(({ text = "" }) => text),
  ];
  const typed = whatIf.map(({ strategy }) => strategy);
  return withoutFolders({ ...analysis, advice, daily: analysis.daily.map(named) }, typed, published);
}

export async function writeAnalysisPage(analysis: Analysis, file: string): Promise<void> {
  writeWhole(file, await printPage(analysisDocument(forSharing(analysis))));
}
