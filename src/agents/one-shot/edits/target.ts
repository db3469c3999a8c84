import { filesNamed, fileUnderInventedFolder, safePath } from "../../../repo/paths.ts";
import { Refusal } from "../../../repo/refusal.ts";
import type { Repo } from "../../../repo/snapshot.ts";
import { languageOf } from "../../../repo/syntax.ts";
import type { Block } from "./blocks.ts";
import { bareLabel, labelledPath, mentionedPaths, pathInInfo } from "./labels.ts";

/** What a block is for, as far as its own text can tell. */
export interface Clues {
  /** Whether a file holds what the block replaces. */
  readonly holds: (path: string) => Promise<boolean>;
  /** Whether a file is of a kind that the block can be meant for. */
  readonly suits: (path: string) => boolean;
  readonly defaultPath: string | undefined;
  /** Where the block before went. */
  readonly previousPath: string | undefined;
}

function pathOnLine(repo: Repo, line: string): string | undefined {
  const label = bareLabel(line);
  return repo.has(label) ? label : labelledPath(line);
}

/** The path that a block is labelled with, and the block without a label on its first line. */
export function readLabel(repo: Repo, block: Block): { path: string | undefined; block: Block } {
  const outer = pathInInfo(block.info) ?? pathOnLine(repo, block.lead.at(-1) ?? "");
  const first = block.lines.findIndex((line) => line.trim() !== "");
  const firstLine = block.lines[first] ?? "";
  const inner = /^\s*(?:#!|[-*+@]|\.\.\.$)/.test(firstLine) ? undefined : pathOnLine(repo, firstLine);
  // Under a label, a first line that is another path is content, as in .gitignore.
  const isLabel =
    inner !== undefined && (outer === undefined || outer.endsWith(inner) || inner.endsWith(outer));
  if (!isLabel) return { path: outer, block };
  const isInFile = repo.get(outer ?? inner)?.text.startsWith(`${firstLine}\n`);
  return {
    path: outer ?? inner,
    block: isInFile ? block : { ...block, lines: block.lines.slice(first + 1) },
  };
}

async function holders(paths: Iterable<string>, { holds, suits }: Clues): Promise<string[]> {
  const found: string[] = [];
  for (const path of new Set(paths)) if (suits(path) && (await holds(path))) found.push(path);
  return found;
}

function refuseSeveral(what: string, paths: readonly string[]): never {
  throw new Refusal(`${what} could be for ${paths.slice(0, 3).join(" or ")}`);
}

/** The file that a written path means, which may be a new one. */
export async function resolvePath(repo: Repo, written: string, clues: Clues): Promise<string> {
  const path = safePath(written);
  const named = filesNamed(repo, path);
  if (named.length > 1) {
    const holding = await holders(named, clues);
    const likely = holding.length > 0 ? holding : named;
    if (clues.defaultPath && likely.includes(clues.defaultPath)) return clues.defaultPath;
    return likely.length === 1 && likely[0] ? likely[0] : refuseSeveral(`the edit to ${path}`, likely);
  }
  const shorter = named.length === 0 ? fileUnderInventedFolder(repo, path) : undefined;
  if (shorter && (shorter === clues.defaultPath || (await clues.holds(shorter)))) return shorter;
  return named[0] ?? path;
}

/** The file for a block that has no label: the one its prose points to, the default, or the one that holds its names. */
export async function inferPath(repo: Repo, block: Block, clues: Clues): Promise<string | undefined> {
  const mentions = block.lead
    .slice(-6)
    .reverse()
    .flatMap((line, distance) => {
      const label = labelledPath(line);
      const found = label
        ? [{ path: label, isDestination: true, endsSentence: true }]
        : mentionedPaths(line).reverse();
      return found.map((mention) => ({ ...mention, isNear: distance === 0 || label !== undefined }));
    })
    .filter(
      ({ path, isDestination, endsSentence, isNear }) =>
        clues.suits(path) || (isDestination && endsSentence && isNear && !/\.\w+$/.test(path)),
    );
  const destinations = mentions.filter(({ isDestination }) => isDestination);
  const near = destinations.filter(({ isNear }) => isNear);
  const pointedTo: string[] = [];
  for (const { path } of near) pointedTo.push(await resolvePath(repo, path, clues));
  const existing = (some: typeof mentions): string[] => some.flatMap(({ path }) => filesNamed(repo, path));
  const fallbacks = [clues.defaultPath, clues.previousPath]
    .filter((path) => path !== undefined)
    .filter(clues.suits);

  // "This is for main.py:" above a function that only the default file defines is still for the default file.
  const [ending] = near[0]?.endsSentence ? pointedTo : [];
  const isOrder = /\b(?:add|put|move|create|save|new|goes)\b/i.test(block.lead.at(-1) ?? "");
  if (ending && (isOrder || !repo.has(ending))) return ending;
  const [holder] = await holders([...pointedTo, ...fallbacks, ...existing(mentions)], clues);
  const isNewFile = (path: string): boolean =>
    !repo.has(path) && /\b(?:creat|new|save|add|put|writ)/i.test(block.lead.at(-1) ?? "");
  const chosen = pointedTo.find(isNewFile) ?? holder ?? pointedTo.findLast((path) => repo.has(path));
  if (chosen) return chosen;
  if (clues.defaultPath && clues.suits(clues.defaultPath)) return clues.defaultPath;
  const holding = await holders(repo.keys(), clues);
  if (holding.length > 1) refuseSeveral("the reply names no file, and its code", holding);
  const suitable = [...repo.keys()].filter((path) => languageOf(path) && clues.suits(path));
  return (
    holding[0] ??
    existing(destinations)[0] ??
    fallbacks[0] ??
    (suitable.length === 1 ? suitable[0] : undefined)
  );
}
