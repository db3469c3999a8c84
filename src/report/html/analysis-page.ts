import { plural } from "../../core/text.ts";
import { writeWhole } from "../../journal/folders.ts";
import type { Analysis } from "../../what-if/types.ts";
import { TERMS } from "../analysis-words.ts";
import { passedOverLines } from "../shared-text.ts";
import { renderDocument } from "./document.ts";
import { caveat, facts, folded, list, paragraph, section } from "./elements.ts";
import { adviceList } from "./log-sections/advice.ts";
import { costSection, costSentence } from "./log-sections/cost.ts";
import { logName } from "./log-sections/log-name.ts";
import { spendingSection } from "./log-sections/spending.ts";
import { settingsSection, whatIfSection } from "./log-sections/what-if.ts";
import { type Content, type Html, html } from "./markup.ts";

function answerSection(analysis: Analysis): Html {
  const { sessions, whatIf, notes } = analysis;
  if (sessions.length === 0)
    return html`<section id="answer"><p class="lead">No request was found.</p></section>\n`;
  return html`<section id="answer" aria-label="The answer">
${adviceList(analysis)}
${whatIf.length > 0 && caveat(`${TERMS.blind} ${TERMS.range}`)}
${paragraph(costSentence(analysis))}
${list(notes)}
</section>\n`;
}

function methodSection(analysis: Analysis): Html {
  const { prices, sessions, skipped } = analysis;
  const passedOver = passedOverLines(analysis, logName);
  const unread = skipped.map(({ source, reason }) => `${logName(source)}: ${reason}`);
  const listed = (summary: string, lines: readonly string[]): Content =>
    lines.length > 0 && folded(summary, list(lines));
  return section("method", "Method", [
    paragraph(
      "Recorded figures are the provider's own token counts at the rates below, with each request counted once. " +
        "A what-if starts from that bill, and changes it by the logged messages and the provider's cache rules.",
    ),
    facts([
      ["Formats", [...new Set(sessions.map(({ format }) => format))].join(", ")],
      ["Prices", list(prices)],
      ["For your own logs", html`<code>token-bench analyze --html analysis.html</code>`],
    ]),
    listed(`Skipped ${plural(unread.length, "file")}`, unread),
    listed(`Passed over in ${plural(passedOver.length, "log")}`, passedOver),
  ]);
}

/** Writes the advice and the figures of `analyze` as one page. It holds no text from a log unless the analysis does. */
export async function writeAnalysisPage(analysis: Analysis, file: string): Promise<void> {
  const { requests, sessions } = analysis;
  const answers = sessions.length > 0 && [
    await costSection(analysis),
    await spendingSection(analysis),
    settingsSection(analysis),
    await whatIfSection(analysis),
  ];
  const page = renderDocument({
    title: "What the agent's logs cost",
    subtitle: `${plural(requests, "request")} in ${plural(sessions.length, "log")}`,
    body: [answerSection(analysis), answers, methodSection(analysis)],
  });
  writeWhole(file, page);
}
