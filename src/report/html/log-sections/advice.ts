import type { Advice, Analysis } from "../../../what-if/types.ts";
import { adviceIntro, noAdvice, savingSentence } from "../../analysis-words.ts";
import { command, folded, paragraph } from "../elements.ts";
import { type Content, type Html, html } from "../markup.ts";

/** The path of an example file names the user's folders, on a page that is made to be shared. */
const withoutFolders = (test: string): string =>
  test.replace(/'?agent=[^=]*[\\/]examples[\\/]agents[\\/]([\w.-]+)'?/, "agent=examples/agents/$1");

function adviceItem(advice: Advice): Html {
  const { change, setting, risk, test } = advice;
  return html`<li class="advice-item">
<p class="change">${change}</p>
<p><strong>${savingSentence(advice)}</strong></p>
${setting && command(setting)}
<p>Risk: ${risk}</p>
${test && folded("Test it on a live model", command(withoutFolders(test)))}
</li>`;
}

export function adviceList(analysis: Analysis): Content {
  if (analysis.advice.length === 0) return html`<p class="lead">${noAdvice(analysis)}</p>\n`;
  return [
    html`<h2>What to change</h2>\n<ol class="advice">${analysis.advice.map(adviceItem)}</ol>\n`,
    paragraph(`These savings are ${adviceIntro(analysis)}.`),
  ];
}
