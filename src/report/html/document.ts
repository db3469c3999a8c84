import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packagePath } from "../../core/package-path.ts";
import { type Content, type Html, html, trusted } from "./markup.ts";

/** With LF line ends, as a browser hashes a script after it has made them so. */
export const readAsset = (name: string): string =>
  readFileSync(packagePath(`src/report/html/${name}`), "utf8").replaceAll("\r\n", "\n");

export interface Page {
  readonly title: string;
  readonly subtitle?: string | undefined;
  readonly body: Content;
  readonly script?: string;
}

/** A link to each section, by its heading. */
function navigation({ markup }: Html): Content {
  const links = [...markup.matchAll(/<section id="([\w-]+)"><h2>([^<]+)<\/h2>/g)].map(
    ([, id, heading = ""]) => html`<a href="#${id}">${trusted(heading)}</a>`,
  );
  return links.length > 1 && html`<nav aria-label="Sections">${links}</nav>`;
}

/** One self-contained file. Its policy forbids every request, and every script but its own. */
export function renderDocument({ title, subtitle, body, script }: Page): string {
  const content = html`${body}`;
  const own = [readAsset("page.js"), ...(script ? [script] : [])];
  const scripts = own
    .map((text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`)
    .join(" ");
  const policy = `default-src 'none'; script-src ${scripts}; style-src 'unsafe-inline'; img-src data:; base-uri 'none'`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="token-bench">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${title} · token-bench</title>
<style>${trusted(readAsset("page.css"))}</style>
</head>
<body>
<main>
<header><p class="label">token-bench</p><h1>${title}</h1>${subtitle && html`<p class="subtitle">${subtitle}</p>`}${navigation(content)}</header>
${content}
</main>
${own.map((text) => html`<script type="module">${trusted(text)}</script>`)}
</body>
</html>
`.markup;
}
