import type { Analysis, Paste } from "../../../analysis/types.ts";
import { adviceCaveat, noAdvice, pasteVerb, savingSentence, subagentSentence } from "../../analysis-words.ts";
import { caveat, command, folded, paragraph, pasteBox, section } from "../elements.ts";
import { type Content, type Html, html } from "../markup.ts";

// A path names the user's folders, on a page that is made to be shared.
const withoutFolders = (test: string): string =>
  test.replace(/'?agent=[^=]*[\\/]examples[\\/]agents[\\/]([\w.-]+)'?/, "agent=examples/agents/$1");
const withoutLogs = (check: string): string =>
  check.replace(/ analyze .* --changed-on /s, " analyze --changed-on ");

const pasteBoxes = (paste: readonly Paste[]): Html[] =>
  paste.map((each, at) =>
    pasteBox([pasteVerb(each, at), each.file && html` <code>${each.file}</code>`], each.text),
  );

function adviceItem(advice: Analysis["advice"][number]): Html {
  const { change, paste, risk, test, check, checkWarning } = advice;
  return html`<li class="advice-item">
<p class="change">${change}</p>
<p><strong>${savingSentence(advice)}</strong></p>
<p>Risk: ${risk}</p>
${pasteBoxes(paste)}
${test && folded("Try it on a model first", command(withoutFolders(test)))}
${folded("Check in a week that it worked", [
  command(withoutLogs(check)),
  withoutLogs(check) !== check && paragraph("Add the same log folders as this time."),
  paragraph(checkWarning),
])}
</li>`;
}

export function adviceSection(analysis: Analysis): Html {
  const { advice } = analysis;
  return section(
    "advice",
    "What to change",
    advice.length === 0
      ? paragraph(noAdvice(analysis))
      : [html`<ol class="advice">${advice.map(adviceItem)}</ol>\n`, caveat(adviceCaveat(analysis))],
  );
}

export const subagentSection = ({ subagents }: Analysis): Content =>
  subagents.length > 0 &&
  section(
    "subagents",
    "Subagents",
    subagents.map((each) => [paragraph(subagentSentence(each)), pasteBoxes(each.cheaper?.paste ?? [])]),
  );
