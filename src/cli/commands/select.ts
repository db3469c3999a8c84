import { type Command, Option } from "commander";
import { ENCODINGS, type Encoding } from "../../conversation/encodings.ts";
import { jsonFlag, wholeNumber } from "../flags.ts";
import { outputWidth, print, printJson } from "../print.ts";

interface SelectFlags {
  readonly repo: string;
  readonly task?: string;
  readonly taskFile?: string;
  readonly budget: number;
  readonly encoding: Encoding;
  readonly excerpts?: boolean;
  readonly notSecret?: readonly string[];
  readonly json?: boolean;
}

const EXAMPLES = `Examples:
  token-bench select --repo . --task-file bug-report.txt --budget 4000
  token-bench select --repo ./shop --task "Fix total() in cart.py" --excerpts
`;

export function addSelectCommand(program: Command): void {
  program
    .command("select")
    .description("show what automatic selection would send for a task, and why")
    .addHelpText("before", EXAMPLES)
    .option("--repo <dir>", "folder to search", ".")
    .option("--task-file <file>", "file that holds the task")
    .addOption(new Option("--task <text>", "the task itself").conflicts("taskFile"))
    .option("--budget <tokens>", "most tokens to send", wholeNumber(1), 2000)
    .addOption(new Option("--encoding <name>", "tokenizer").choices(ENCODINGS).default("o200k_base"))
    .option("--excerpts", "also print the text that would be sent")
    .option("--not-secret <patterns...>", "files that hold no real secret, and are sent as they are")
    .addOption(jsonFlag())
    .action(select);
}

async function readTask({ task, taskFile }: SelectFlags): Promise<string> {
  const { InputError } = await import("../../core/errors.ts");
  const { readTextFile } = await import("../../core/read-text-file.ts");
  const text = taskFile === undefined ? task : readTextFile(taskFile, "task file");
  if (text === undefined) throw new InputError("No task was given. Pass --task-file FILE or --task TEXT.");
  if (text.trim() !== "") return text;
  throw new InputError(
    `The task${taskFile ? ` in ${taskFile}` : ""} is empty. Describe the change or question.`,
  );
}

async function select(flags: SelectFlags): Promise<void> {
  const task = await readTask(flags);
  const { resolve } = await import("node:path");
  const { countByReason, describeLeftOut, loadMasked, secretPathsIn } = await import("../../repo/load.ts");
  const { describeSecrets, openSecrets } = await import("../../repo/secrets.ts");
  const secrets = openSecrets(flags.notSecret);
  // A task file inside the repo would be its own best match.
  const { repo, leftOut } = loadMasked(flags.repo, flags.taskFile ? [resolve(flags.taskFile)] : [], secrets);
  const { loadTokenizer } = await import("../../conversation/tokenizer.ts");
  const { searchRepo } = await import("../../strategies/search/search.ts");
  const { renderExcerpt } = await import("../../conversation/transcript.ts");
  const { count } = await loadTokenizer(flags.encoding);
  const hits = await searchRepo(repo, {
    task: secrets.masked(task),
    recent: [],
    budgetTokens: flags.budget,
    count,
    skip: new Set(),
  });
  const totalTokens = hits.reduce((sum, { tokens }) => sum + tokens, 0);

  if (flags.json) {
    return printJson({
      files: hits.map(({ excerpt: { path, scope, text }, tokens, reason }) => ({
        path,
        tokens,
        scope,
        reason,
        ...(flags.excerpts ? { text } : {}),
      })),
      totalTokens,
      budgetTokens: flags.budget,
      encoding: flags.encoding,
      filesSearched: repo.size,
      leftOut: Object.fromEntries(countByReason(leftOut)),
      masked: [...secrets.maskedPaths],
    });
  }

  const { renderTable, wrapText } = await import("../../report/table.ts");
  const { plural } = await import("../../core/text.ts");
  if (flags.excerpts) for (const { excerpt } of hits) print(`${renderExcerpt(excerpt)}\n`);
  const columns = [
    { header: "file", align: "left" },
    { header: "tokens" },
    { header: "sent", align: "left" },
    { header: "why", align: "left" },
  ] as const;
  const rows = hits.map(({ excerpt, tokens, reason }) => [
    excerpt.path,
    tokens.toLocaleString("en-US"),
    excerpt.scope,
    reason,
  ]);
  if (hits.length > 0) print(`${renderTable(columns, rows, outputWidth())}\n`);
  const searched = plural(repo.size, "file");
  const outcome =
    hits.length > 0
      ? `Chose ${hits.length} of ${searched}: ${totalTokens.toLocaleString("en-US")} of ${plural(flags.budget, "token")}.`
      : `Nothing in ${searched} both matches the task and fits ${plural(flags.budget, "token")}. ` +
        "Name a file or definition in the task, or raise --budget.";
  const kept = describeSecrets(secrets, secretPathsIn(leftOut), "To let a file in, give --not-secret PATH.");
  print(wrapText([outcome, describeLeftOut(leftOut), kept].filter(Boolean).join("\n"), outputWidth()));
}
