import { posix } from "node:path";
import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { languageOf } from "../../repo/syntax.ts";
import { definersOf, indexOf } from "./file-index.ts";
import { filesImportedBy } from "./modules.ts";
import { namesOf, type Source, sourceOf, type Unit } from "./units.ts";

/** Follows names, not types: enough to bring along what a definition calls, reads and extends. */

/** A member name that more files define than this could be any of them. */
const MAX_DEFINERS = 2;
const SELF = new Set(["self", "Self", "cls", "this"]);
const CONSTRUCTORS = new Set(["__init__", "__post_init__", "constructor", "new"]);

interface Uses {
  readonly bare: Set<string>;
  /** Names after a dot or `::`, each with what stands before it. */
  readonly qualified: Map<string, Set<string>>;
}

/** Docstrings and comment lines. Other strings stay, as they can interpolate names. */
const PROSE = /^[ \t]{0,40}(?:r?"""[\s\S]*?"""|(?:# |\/\/|\/\*\*|\* ).*)/gm;

function usesIn(code: string): Uses {
  const uses: Uses = { bare: new Set(), qualified: new Map() };
  let previous = "";
  for (const [, dot, name = ""] of code.replace(PROSE, "").matchAll(/((?<!\.)\.|::)?(\w+)/g)) {
    if (dot) uses.qualified.set(name, (uses.qualified.get(name) ?? new Set()).add(previous));
    else uses.bare.add(name);
    previous = name;
  }
  return uses;
}

const isMember = (unit: Unit, name: string): boolean =>
  unit.parent !== undefined || !unit.definition?.names.includes(name) || unit.label.includes(".");

const definitionsNamed = (source: Source, name: string): Unit[] =>
  source.units.filter((unit) => namesOf(unit).includes(name));

export function constructorsOf(unit: Unit): Unit[] {
  const isConstructor = (name = ""): boolean => CONSTRUCTORS.has(name) || name === unit.definition?.name;
  return unit.source.units.filter(
    (member) => member.parent === unit && isConstructor(member.definition?.name),
  );
}

/** The definitions that `code`, a part of `source`, refers to, in that file and in others. */
export async function referencesOf(repo: Repo, source: Source, code: string): Promise<Unit[]> {
  const { path } = source.file;
  const language = languageOf(path);
  if (!language) return [];
  const { bare, qualified } = usesIn(code);
  const all = [...repo.values()].filter((file) => languageOf(file.path)).map(indexOf);
  const found: Unit[] = [];
  const take = async (
    files: readonly RepoFile[],
    name: string,
    accept: (unit: Unit) => boolean,
  ): Promise<boolean> => {
    const sources = await Promise.all(definersOf(name, files.map(indexOf)).map(({ file }) => sourceOf(file)));
    const units = sources.flatMap((other) => definitionsNamed(other, name)).filter(accept);
    found.push(...units);
    return units.length > 0;
  };
  const fewDefiners = (name: string): RepoFile[] => {
    const definers = definersOf(name, all).filter(({ role }) => role === "source");
    return definers.length <= MAX_DEFINERS ? definers.map(({ file }) => file) : [];
  };
  const imports = source.imports.map(({ definition }) => ({
    ...definition,
    files: filesImportedBy(repo, path, definition.name),
  }));
  const importedFiles = [...new Set(imports.flatMap(({ files }) => files))];
  const importOf = (name: string) => imports.find(({ names }) => names.includes(name));
  // Go and Java see their own package without an import, and a `*` import opens a module in the same way.
  const sharesPackage = language === "go" || language === "java";
  const open = [
    ...(sharesPackage
      ? all.map(({ file }) => file).filter((file) => posix.dirname(file.path) === posix.dirname(path))
      : []),
    ...imports.flatMap(({ name, files }) => (/[ .:]\*;?$/.test(name) ? files : [])),
  ];

  for (const name of bare) {
    const local = definitionsNamed(source, name).filter(
      (unit) => language === "java" || !isMember(unit, name),
    );
    found.push(...local);
    if (local.length > 0) continue;
    const imported = importOf(name);
    const original = (imported && new RegExp(`\\b(\\w+) as ${name}\\b`).exec(imported.name)?.[1]) ?? name;
    const topLevel = (unit: Unit): boolean => !isMember(unit, original);
    const isFound = await take(imported?.files ?? open, original, topLevel);
    // The imported module may only pass the name on, as an `__init__.py` or `index.ts` does.
    if (!isFound && imported && imported.files.length > 0)
      await take(fewDefiners(original), original, topLevel);
  }
  for (const [name, owners] of qualified) {
    const modules = [...owners].map(importOf);
    if (
      await take(
        modules.flatMap((module) => module?.files ?? []),
        name,
        () => true,
      )
    )
      continue;
    if (modules.every((module) => module?.files.length === 0)) continue;
    const member = (unit: Unit): boolean => isMember(unit, name);
    const local = definitionsNamed(source, name).filter(member);
    found.push(...local);
    if (local.length > 0 && [...owners].every((owner) => SELF.has(owner))) continue;
    // The owner's type is unknown. It is likelier to be one that this file imports.
    if (!(await take(importedFiles, name, member))) await take(fewDefiners(name), name, member);
  }
  return [...new Set(found)];
}
