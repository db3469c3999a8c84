import type { Results } from "../../accounting/results/types.ts";
import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { countedTrials, type RunRecord } from "../../journal/record.ts";
import { printPage } from "../document/page.ts";
import { armsOf } from "../html/arms.ts";
import { gridBlocks } from "../html/cells/grid.ts";
import { readAsset } from "../html/document.ts";
import { type RunExtras, runDocument } from "./report.ts";

export interface RunPage extends Pick<RunExtras, "sweep"> {
  readonly results: Results;
  /** The journal that the results came from, which holds what the cells open to. */
  readonly record: RunRecord;
  readonly tokenizer: Tokenizer;
  /** Whether the page holds prompts, replies, code, addresses and paths. */
  readonly content: boolean;
}

export function renderRunPage({ results, sweep, record, tokenizer, content }: RunPage): Promise<string> {
  const sources = { results, header: record.header, trials: countedTrials(record), tokenizer, content };
  const viewer = results.variants.length > 0 && gridBlocks(armsOf(results), sources);
  return printPage(
    runDocument(results, { sweep, content, viewer }),
    viewer ? readAsset("viewer.js") : undefined,
  );
}
