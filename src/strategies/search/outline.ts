import type { Excerpt } from "../../conversation/transcript.ts";
import type { Repo } from "../../repo/snapshot.ts";
import { languageOf } from "../../repo/syntax.ts";
import { grant, represent, unitsByScore } from "./fill.ts";
import { createPacker } from "./packer.ts";
import { type Query, readQuery } from "./query.ts";
import { type Source, sourceOf, type Unit } from "./units.ts";

/** Signatures that each file shows before any file shows more, so that one big file cannot fill the map. */
const FIRST_SIGNATURES = 4;
/** After this many files in a row that do not fit, the budget counts as full. */
const MAX_MISFITS = 5;

/** The signatures of the repo's source files, best match first, inside the budget. */
export async function outlineRepo(repo: Repo, query: Query): Promise<readonly Excerpt[]> {
  const { ranking } = await readQuery(repo, query);
  const packer = createPacker(query);
  const shown: { source: Source; units: Unit[] }[] = [];
  let misfits = 0;
  for (const { file } of ranking.files) {
    if (misfits >= MAX_MISFITS) break;
    if (!languageOf(file.path)) continue;
    const source = await sourceOf(file);
    const definitions = source.units.filter(({ definition }) => definition);
    if (definitions.length === 0) continue;
    const units = unitsByScore(definitions, ranking.scoreUnit).map(({ unit }) => unit);
    const fits = [FIRST_SIGNATURES, 1].some((kept) => packer.addSignatures(source, units.slice(0, kept)));
    misfits = fits ? 0 : misfits + 1;
    if (fits) shown.push({ source, units });
  }
  for (const { source, units } of shown) {
    let kept = units.length;
    while (kept > FIRST_SIGNATURES && !packer.addSignatures(source, units.slice(0, kept))) kept >>= 1;
  }
  return packer.finish().map(({ excerpt }) => excerpt);
}

/** The named files, in their order: whole where they fit, else their best definitions. Unknown paths are passed over. */
export async function fitFiles(
  repo: Repo,
  paths: readonly string[],
  query: Query,
): Promise<readonly Excerpt[]> {
  const files = [...new Set(paths)].flatMap((path) => (query.skip.has(path) ? [] : (repo.get(path) ?? [])));
  const sources = await Promise.all(files.map(sourceOf));
  const inOrder = (a: { source: Source }, b: { source: Source }): number =>
    sources.indexOf(a.source) - sources.indexOf(b.source);
  const everything = createPacker(query);
  if (sources.every((source) => everything.addFile(source)))
    return everything.finish().map(({ excerpt }) => excerpt);

  const { scoreUnit } = (await readQuery(repo, query)).ranking;
  const packer = createPacker(query);
  const share = query.budgetTokens / sources.length;
  const tooBig = sources.filter((source) => !packer.addFile(source, share));
  const ranked = tooBig.map((source) => ({ source, units: unitsByScore(source.units, scoreUnit) }));
  ranked.forEach(({ source, units }, place) => {
    represent(
      packer,
      source,
      units.map(({ unit }) => unit),
      packer.freeTokens() / (ranked.length - place),
    );
  });
  const stillTooBig = ranked.filter(({ source }) => !packer.addFile(source));
  const wishes = stillTooBig.flatMap(({ units }) =>
    units.map(({ unit, score }) => ({ unit, score: score / (units[0]?.score || 1), whole: false })),
  );
  const skip = new Set([...repo.keys()].filter((path) => !files.some((file) => file.path === path)));
  await grant({ repo, packer, skip, scoreUnit }, wishes);
  return packer.finish(inOrder).map(({ excerpt }) => excerpt);
}
