import { setImmediate } from "node:timers/promises";
import { withoutThinking } from "../../../conversation/thinking.ts";
import { messageOf } from "../../../core/errors.ts";
import { checkCanCreate, safePath } from "../../../repo/paths.ts";
import { Refusal } from "../../../repo/refusal.ts";
import { editedFile, type Repo, type RepoFile, withFiles } from "../../../repo/snapshot.ts";
import { languageOf, withTree } from "../../../repo/syntax.ts";
import { applyCode, definesNamesOf, doesNotParse } from "./apply-code.ts";
import { type Block, MAX_BLOCKS, tooManyBlocks } from "./blocks.ts";
import { editBlocksOf } from "./edit-blocks.ts";
import { stopsShort } from "./gaps.ts";
import { roleOf } from "./labels.ts";
import { declares } from "./line-kinds.ts";
import { applyReplacement, canFind } from "./places.ts";
import { checkHasNoMarkers, type Replacement, replacementsOf } from "./replacements.ts";
import { checkNewCodeLength } from "./snippet.ts";
import { firstNewProblem, type SyntaxProblem, syntaxProblems } from "./syntax-errors.ts";
import { extensionOfTag, isSettingsOf, tagSuits } from "./tags.ts";
import { type Clues, inferPath, readLabel, resolvePath } from "./target.ts";
import { leavesUntouched } from "./untouched.ts";

const MAX_REPLY_LENGTH = 500_000;
/** A run of blanks is searched from each of its characters. */
const LONG_RUN = /(?<!\s)\s{2001}/;

/** The repo partway through a reply. */
interface Draft {
  readonly original: Repo;
  readonly repo: Repo;
  readonly defaultPath: string | undefined;
  readonly task: string;
  readonly dropped: readonly string[];
  /** The files edited so far, the latest last. */
  readonly edited: readonly string[];
  /** A block held code, but nothing said where it goes. */
  readonly hasStrayCode: boolean;
  /** The characters of the reply that have gone to a parser, counted each time. */
  readonly parsedLength: number;
}

interface Edit {
  /** Empty if the reply only repeats code that is already there. */
  readonly changed: readonly RepoFile[];
  /** The code that was left out as examples. */
  readonly dropped: readonly string[];
}

/** Counts code that a parser will read. What a file held already costs the same for any reply, and is free. */
function withParsed(draft: Draft, path: string, length: number): Draft {
  if (!languageOf(path)) return draft;
  const parsedLength =
    draft.parsedLength + Math.max(0, length - (draft.original.get(path)?.text.length ?? 0));
  checkNewCodeLength(parsedLength);
  return { ...draft, parsedLength };
}

function withText(draft: Draft, path: string, text: string, { isOpen }: Block): Draft {
  if (isOpen && stopsShort(draft.repo.get(path)?.text ?? "", text))
    throw new Refusal(`the edit to ${path} is cut off: its block is never closed`);
  if (!draft.repo.has(path)) checkCanCreate(draft.repo, safePath(path));
  const repo = withFiles(draft.repo, [editedFile(draft.repo, path, text)]);
  return { ...draft, repo, edited: [...draft.edited, path] };
}

async function applyReplacements(
  start: Draft,
  block: Block,
  replacements: readonly Replacement[],
): Promise<Draft> {
  let draft = start;
  let label = readLabel(draft.repo, { ...block, lines: [] }).path;
  for (const replacement of replacements) {
    const { repo, defaultPath, edited } = draft;
    label = readLabel(repo, { ...block, info: "", lines: [], lead: replacement.lead }).path ?? label;
    const holds = async (path: string): Promise<boolean> => canFind(repo.get(path)?.text ?? "", replacement);
    // Blocks that follow one another under one path are all for that file.
    const isContinued = block.lead.length === 0 && edited.length > 0;
    const clues: Clues = {
      holds,
      suits: () => true,
      previousPath: edited.at(-1),
      defaultPath: isContinued ? edited.at(-1) : defaultPath,
    };
    const path = label ? await resolvePath(repo, label, clues) : await inferPath(repo, block, clues);
    if (!path) throw new Refusal("the reply names no file, and no file holds the text to replace");
    const text = repo.get(path)?.text;
    if (text === undefined && replacement.search.join("").trim() !== "")
      throw new Refusal(`${path} does not exist`);
    // A SEARCH/REPLACE block has an end of its own.
    const isOpen = block.isOpen === true && replacement.divider === undefined;
    draft = withText(draft, path, applyReplacement(path, text ?? "", replacement), { ...block, isOpen });
  }
  return draft;
}

async function applyBlock(
  draft: Draft,
  written: Block,
  isAside: boolean,
  isBesideOthers: boolean,
): Promise<Draft> {
  const { repo, defaultPath, edited } = draft;
  const { path: label, block } = readLabel(repo, written);
  const role = roleOf(block);
  if (isAside && (role === "before" || !label)) return draft;
  const hasCode = block.lines.some(declares);
  const isUntagged = extensionOfTag(block.info) === "";
  const suits = (path: string): boolean => {
    if (
      path === defaultPath &&
      languageOf(path) &&
      isSettingsOf(block.info, block.lines, repo.get(path)?.text ?? "")
    )
      return true;
    if (languageOf(path)) return tagSuits(block.info, path) && (repo.has(path) || hasCode || !isUntagged);
    // Such a file is replaced whole, so a second block without a label would wipe out the first.
    return (
      tagSuits(block.info, path) &&
      !edited.includes(path) &&
      block.isFenced &&
      (!isUntagged || !hasCode || path === defaultPath)
    );
  };
  const clues: Clues = {
    holds: definesNamesOf(repo, block),
    suits,
    defaultPath,
    previousPath: edited.at(-1),
  };
  const path = label ? await resolvePath(repo, label, clues) : await inferPath(repo, block, clues);
  if (!path) return { ...draft, hasStrayCode: draft.hasStrayCode || hasCode };
  if (label && !tagSuits(block.info, path) && languageOf(path) && !hasCode) return draft;
  const old = repo.get(path)?.text;
  if (old !== undefined && block.lines.length === 0) return draft;
  if (old !== undefined && isBesideOthers && leavesUntouched(block, path, old)) return draft;
  checkHasNoMarkers(block, repo.get(path)?.text ?? "");
  const counted = withParsed(
    draft,
    path,
    Math.max(block.lines.join("\n").length, repo.get(path)?.text.length ?? 0),
  );
  const { text, dropped } = await applyCode(
    path,
    block,
    repo.get(path)?.text,
    draft.original.get(path)?.text,
    draft.task,
  );
  const noted = { ...counted, dropped: [...draft.dropped, ...dropped] };
  return text === undefined ? noted : withText(noted, path, text, block);
}

async function applyBlocks(start: Draft, blocks: readonly Block[]): Promise<Draft> {
  const replacements = blocks.map(replacementsOf);
  if (replacements.flatMap((some) => some ?? [undefined]).length > MAX_BLOCKS) throw tooManyBlocks();
  const hasReplacements = replacements.some((some) => some !== undefined);
  const applyAll = async (isAside: (block: Block, draft: Draft) => boolean): Promise<Draft> => {
    let draft = start;
    for (const [index, block] of blocks.entries()) {
      // Lets Ctrl-C through.
      await setImmediate();
      const some = replacements[index];
      draft = some
        ? await applyReplacements(draft, block, some)
        : await applyBlock(draft, block, isAside(block, draft), blocks.length > 1);
    }
    return draft;
  };
  const draft = await applyAll((block) => hasReplacements || roleOf(block) !== "edit");
  // Words such as "example" or "original" above the only edit do not make it an aside.
  const isChanged = ({ edited, repo }: Draft): boolean =>
    edited.some((path) => repo.get(path)?.text !== start.repo.get(path)?.text);
  return isChanged(draft) || hasReplacements ? draft : applyAll((_, soFar) => isChanged(soFar));
}

async function checkParses({ path, text }: RepoFile, before: string): Promise<void> {
  const language = languageOf(path);
  if (!language) return;
  const problemsIn = (code: string, isLimited = false): Promise<SyntaxProblem[]> =>
    withTree(language, code, (root) => syntaxProblems(root, code, language), isLimited);
  const after = await problemsIn(text, text.length > 2 * before.length);
  const problem = after.length > 0 ? firstNewProblem(await problemsIn(before), after) : undefined;
  if (problem) throw doesNotParse(path, problem);
}

async function editOf(
  repo: Repo,
  reply: string,
  defaultPath: string | undefined,
  task: string,
): Promise<Edit> {
  if (reply.length > MAX_REPLY_LENGTH)
    throw new Refusal(`the reply is over ${MAX_REPLY_LENGTH.toLocaleString("en-US")} characters`);
  const text = withoutThinking(reply.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"));
  if (LONG_RUN.test(text)) throw new Refusal("the reply has a run of over 2,000 blanks");
  const blocks = editBlocksOf(text, defaultPath);
  const draft = await applyBlocks(
    {
      original: repo,
      repo,
      defaultPath,
      task,
      dropped: [],
      edited: [],
      hasStrayCode: false,
      parsedLength: 0,
    },
    blocks,
  );
  if (draft.edited.length === 0)
    throw new Refusal(
      draft.hasStrayCode ? "the reply does not say which file its code is for" : "the reply holds no edit",
    );
  const changed = [...draft.repo.values()].filter((file) => file.text !== repo.get(file.path)?.text);
  let counted = { ...draft, parsedLength: 0 };
  for (const file of changed) {
    counted = withParsed(counted, file.path, file.text.length);
    await checkParses(file, repo.get(file.path)?.text ?? "");
  }
  return { changed, dropped: draft.dropped };
}

/** Applies all of a reply's edits or none. What `task` names is never taken for an example. */
export async function applyReply(
  repo: Repo,
  reply: string,
  defaultPath: string | undefined,
  task = "",
): Promise<({ ok: true } & Edit) | { ok: false; reason: string }> {
  try {
    return { ok: true, ...(await editOf(repo, reply, defaultPath, task)) };
  } catch (error) {
    return {
      ok: false,
      reason: error instanceof Refusal ? error.message : `the reply could not be read: ${messageOf(error)}`,
    };
  }
}
