import { win32 } from "node:path";
import type { Analysis } from "../../analysis/types.ts";
import { plural } from "../../core/text.ts";
import { writeWhole } from "../../journal/folders.ts";
import { addOnSentences, BILLED_STUDIES } from "../add-on-text.ts";
import { clientName, totalSentences } from "../analysis-words.ts";
import { changeSentences, NO_CONTROLLED_TRIAL } from "../change-text.ts";
import { passedOverLines } from "../shared-text.ts";
import { withoutFolders } from "../without-folders.ts";
import { renderDocument } from "./document.ts";
import { caveat, facts, folded, list, paragraph, section } from "./elements.ts";
import { adviceSection, subagentSection } from "./log-sections/advice.ts";
import { sessionsSection } from "./log-sections/sessions.ts";
import { spendingSection } from "./log-sections/spending.ts";
import { trendSection } from "./log-sections/trend.ts";
import { settingsSection, whatIfSection } from "./log-sections/what-if.ts";
import { type Content, type Html, html } from "./markup.ts";

function totalSection(analysis: Analysis): Html {
  const [headline, ...basis] =
    analysis.sessions.length > 0 ? totalSentences(analysis) : ["No request was found."];
  return html`<section id="answer" aria-label="The total"><p class="lead">${headline}</p>
${basis.map(paragraph)}${list(analysis.notes)}</section>\n`;
}

function changeSection({ change }: Analysis): Content {
  return (
    change &&
    section("change", "Did the change work?", [
      change.map((each) => [html`<h3>${clientName(each.client)}</h3>`, changeSentences(each).map(paragraph)]),
      caveat(NO_CONTROLLED_TRIAL),
    ])
  );
}

const addOnSection = ({ addOns }: Analysis): Content =>
  addOns &&
  section("add-ons", "Is the add-on worth it?", [
    addOns.map((each) => [html`<h3>${each.name}</h3>`, paragraph(addOnSentences(each).join(" "))]),
    caveat(BILLED_STUDIES),
  ]);

function methodSection(analysis: Analysis): Html {
  const passedOver = passedOverLines(analysis, false);
  // A log's folders name the user and their projects, on a page that is made to be shared.
  const unread = analysis.skipped.map(({ source, reason }) => `${win32.basename(source)}: ${reason}`);
  const listed = (summary: string, lines: readonly string[]): Content =>
    lines.length > 0 && folded(summary, list(lines));
  return section("method", "Method", [
    paragraph(
      "Costs are the provider's own token counts at the prices below, with each request counted once. " +
        "A saving comes from sending the logged messages again in simulation, under the provider's cache rules. " +
        "Its likely range is the middle 95% when the sessions are drawn again at random.",
    ),
    facts([
      ["Prices", list(analysis.prices)],
      ["For your own logs", html`<code>token-bench analyze --html analysis.html</code>`],
    ]),
    listed(`Skipped ${plural(unread.length, "file")}`, unread),
    listed(`Parts of ${plural(passedOver.length, "log")} were not read`, passedOver),
  ]);
}

/** Writes the advice and the figures of `analyze` as one page. It holds no text from a log unless the analysis does. */
export async function writeAnalysisPage(whole: Analysis, file: string): Promise<void> {
  const { whatIf, recommendation, byFormat, otherPrices, addOns, notes, fixedPrefixes } = whole;
  const typed = whatIf.map(({ strategy }) => strategy);
  const named = { whatIf, recommendation, byFormat, otherPrices, addOns, notes, fixedPrefixes };
  const advice = whole.advice.map((each) => (each.strategy ? withoutFolders(each, typed) : each));
  const analysis = { ...whole, ...withoutFolders(named, typed, whole.prices), advice };
  const answers = analysis.sessions.length > 0 && [
    changeSection(analysis),
    addOnSection(analysis),
    adviceSection(analysis),
    subagentSection(analysis),
    await trendSection(analysis),
    await spendingSection(analysis),
    sessionsSection(analysis),
    settingsSection(analysis),
    await whatIfSection(analysis),
  ];
  const page = renderDocument({
    title: "What your coding agents cost",
    subtitle: "From their own logs",
    body: [totalSection(analysis), answers, methodSection(analysis)],
  });
  writeWhole(file, page);
}
