import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { loadTokenizer } from "../src/conversation/tokenizer.ts";
import { renderExcerpt } from "../src/conversation/transcript.ts";
import { packagePath } from "../src/core/package-path.ts";
import type { Repo } from "../src/repo/snapshot.ts";
import { searchRepo } from "../src/strategies/search/search.ts";
import type { Comparison } from "./measure.ts";

export const REPORTS_FILE = "../shared/data/localisation/django-2.2.jsonl";
const BUDGET_TOKENS = 2000;

const reportSchema = z.object({ task: z.string(), file: z.string() });
export type Report = z.infer<typeof reportSchema>;

/** Real bug reports, each with the file that its fix changed. They are not part of the project. */
export function readReports(): Report[] | undefined {
  const path = packagePath(REPORTS_FILE);
  if (!existsSync(path)) return undefined;
  const lines = readFileSync(path, "utf8").trim().split("\n");
  return lines.map((line) => reportSchema.parse(JSON.parse(line)));
}

const splitWords = (text: string): string[] =>
  (text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());

/** Textbook BM25 over the Python files, with split identifiers. It shares no code with the search. */
function plainBm25(repo: Repo): (task: string) => string[] {
  const [k1, b] = [1.2, 0.75];
  const holders = new Map<string, number>();
  const documents = [...repo.values()]
    .filter(({ path }) => path.endsWith(".py"))
    .map(({ path, text }) => {
      const words = splitWords(text);
      const counts = new Map<string, number>();
      for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
      for (const word of counts.keys()) holders.set(word, (holders.get(word) ?? 0) + 1);
      return { path, counts, length: words.length };
    });
  const meanLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
  return (task) => {
    const words = [...new Set(splitWords(task))];
    const scored = documents.map(({ path, counts, length }) => {
      let score = 0;
      for (const word of words) {
        const [count, held] = [counts.get(word) ?? 0, holders.get(word) ?? 0];
        const rarity = Math.log(1 + (documents.length - held + 0.5) / (held + 0.5));
        score += (rarity * count * (k1 + 1)) / (count + k1 * (1 - b + (b * length) / meanLength));
      }
      return { path, score };
    });
    return scored.sort((x, y) => y.score - x.score).map(({ path }) => path);
  };
}

/** Judges the files that are really sent, in their order, not the ranking behind them. */
export async function compareAccuracy(repo: Repo, reports: readonly Report[]): Promise<Comparison[]> {
  const { count } = await loadTokenizer("o200k_base");
  const ours: string[][] = [];
  let mostTokens = 0;
  for (const { task } of reports) {
    const hits = await searchRepo(repo, {
      task,
      recent: [],
      budgetTokens: BUDGET_TOKENS,
      count,
      skip: new Set(),
    });
    ours.push(hits.map(({ excerpt }) => excerpt.path));
    mostTokens = Math.max(mostTokens, count(hits.map(({ excerpt }) => renderExcerpt(excerpt)).join("\n\n")));
  }
  const rankPlainly = plainBm25(repo);
  const plain = reports.map(({ task }) => rankPlainly(task));
  const accuracy = (name: string, places: number, targetPct: number): Comparison => {
    const pctOf = (rankings: readonly string[][]): number =>
      (100 * reports.filter(({ file }, at) => rankings[at]?.slice(0, places).includes(file)).length) /
      reports.length;
    return {
      name: `selection: ${name}, ${reports.length} reports`,
      ours: `${pctOf(ours).toFixed(1)}%`,
      peer: `plain BM25 ${pctOf(plain).toFixed(1)}%`,
      result: `${pctOf(ours).toFixed(1)}%`,
      target: `at least ${targetPct}%`,
      met: pctOf(ours) >= targetPct,
    };
  };
  return [
    accuracy("right file first", 1, 60),
    accuracy("right file in the top five", 5, 85),
    {
      name: "selection: largest choice",
      ours: `${mostTokens} tokens`,
      peer: `budget ${BUDGET_TOKENS}`,
      result: `${mostTokens} tokens`,
      target: "within the budget",
      met: mostTokens <= BUDGET_TOKENS,
    },
  ];
}
