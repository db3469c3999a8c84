import { renderExcerpt } from "../../conversation/transcript.ts";
import type { Repo } from "../../repo/snapshot.ts";
import { helperRequest, transcriptOf } from "../helper-request.ts";
import type { Helpers, SelectPart, SelectView } from "../types.ts";
import { queryOf, recentTurns, selectBySearch } from "./search.ts";

const OUTLINE_TOKENS = 2000;
const FILE_TOKENS = 4000;

const INSTRUCTION = `Do not solve the new task. Reply with two lines:
TASK: the new task, restated so that it makes sense without the earlier turns
FILES: the paths of the files needed for it, separated by commas`;

/** Paths in the reply that exist; a bare file name counts where only one file has it. */
function namedFiles(reply: string, repo: Repo): string[] {
  const list = reply.split(/^[\W_]{0,8}FILES[*_]{0,2}:/im).at(-1) ?? "";
  const paths = [...repo.keys()];
  const words = [...list.split(/[,\n]/), ...list.split(/[\s,;:`'"*()[\]]+/)];
  const named = words.flatMap((word) => {
    const name = word.trim().replace(/^\.\/|\.$/g, "");
    const matches = repo.has(name) ? [name] : paths.filter((path) => path.endsWith(`/${name}`));
    return matches.length === 1 ? matches : [];
  });
  return [...new Set(named)];
}

/** A helper call reads an outline and the last turns, restates the task and names files. */
export async function askForBrief(
  view: SelectView,
  helpers: Helpers,
): Promise<{ restatedTask: string | undefined; paths: string[] }> {
  const { outlineRepo } = await import("../search/outline.ts");
  const outline = await outlineRepo(view.repo, queryOf(view, helpers, OUTLINE_TOKENS));
  const material = [
    ...outline.map(renderExcerpt),
    transcriptOf(recentTurns(view.history)),
    `New task: ${view.task}`,
  ];
  const reply = await helpers.ask(
    helperRequest(material.filter(Boolean).join("\n\n"), INSTRUCTION),
    "select",
  );

  const restatedTask = /^[\W_]{0,8}TASK[*_]{0,2}:[*_]{0,2}(.+)/im.exec(reply)?.[1]?.trim();
  const paths = namedFiles(reply, view.repo).filter((path) => path !== view.conventionsPath);
  return { restatedTask, paths };
}

export const selectByModel: SelectPart = async (view, helpers) => {
  const { fitFiles } = await import("../search/outline.ts");
  const { restatedTask, paths } = await askForBrief(view, helpers);
  const excerpts =
    paths.length > 0
      ? await fitFiles(view.repo, paths, queryOf(view, helpers, FILE_TOKENS))
      : (await selectBySearch(FILE_TOKENS)(view, helpers)).excerpts;
  return { excerpts, restatedTask };
};
