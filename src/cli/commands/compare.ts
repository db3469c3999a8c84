import { type Command, Option } from "commander";
import { DEFAULT_SETTINGS } from "../../core/defaults.ts";
import { decimal, jsonFlag } from "../flags.ts";
import { outputWidth, print, printJson } from "../print.ts";
import { addVerdictFlags } from "../run-flags.ts";

const EXAMPLES = `Examples:
  token-bench compare main-results pr-results
  token-bench compare main-results pr-results --max-cost-increase 10 --markdown

Exit codes: 0 pass, 1 fail, 2 bad input, 4 cannot tell.
`;

const EXIT_CODES = { pass: 0, fail: 1, inconclusive: 4 } as const;

interface Flags {
  readonly maxCostIncrease: number;
  readonly margin?: number;
  readonly alpha?: number;
  readonly markdown?: boolean;
  readonly json?: boolean;
}

async function run(basePath: string, newPath: string, flags: Flags): Promise<void> {
  const [{ findRun }, { readJournal }, { loadTokenizer }, { compareRuns }, text] = await Promise.all([
    import("../../journal/folders.ts"),
    import("../../journal/read.ts"),
    import("../../conversation/tokenizer.ts"),
    import("../../accounting/results/compare.ts"),
    import("../../report/comparison-text.ts"),
  ]);
  const [base, next] = [readJournal(findRun(basePath)), readJournal(findRun(newPath))];
  const {
    maxCostIncrease: maxCostIncreasePct,
    margin = DEFAULT_SETTINGS.margin,
    alpha = DEFAULT_SETTINGS.alpha,
  } = flags;
  const comparison = await compareRuns(
    base,
    next,
    { maxCostIncreasePct, margin, alpha },
    await loadTokenizer(base.header.settings.encoding),
  );
  process.exitCode = EXIT_CODES[comparison.verdict];
  if (flags.json) printJson(comparison);
  else
    print(
      flags.markdown ? text.comparisonMarkdown(comparison) : text.renderComparison(comparison, outputWidth()),
    );
}

export function addCompareCommand(program: Command): void {
  const percent = (text: string): number => decimal(0, 1e6)(text.replace(/%$/, ""));
  const command = program
    .command("compare")
    .description("gate a change in CI, from two saved runs")
    .argument("<base>", "the run to measure against")
    .argument("<new>", "the run to judge")
    .option("--max-cost-increase <percent>", "the rise in cost that is allowed", percent, 5)
    .addHelpText("before", EXAMPLES)
    .action(run);
  addVerdictFlags(command)
    .addOption(new Option("--markdown", "print Markdown for a pull request").conflicts("json"))
    .addOption(jsonFlag());
}
