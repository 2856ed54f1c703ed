import { createHash } from "node:crypto";
import { readPackageFile } from "../package-files.js";
import { number, printable } from "../text.js";

/** Markup that is already safe. Only the `html` tag makes one, so anything else that reaches a page is escaped. */
class Markup {
  constructor(readonly source: string) {}
}

export type Html = Markup | string | number | null | Html[];

export function html(parts: TemplateStringsArray, ...values: Html[]): Html {
  return new Markup(parts.map((part, index) => part + render(values[index] ?? null)).join(""));
}

/** A whole page that works offline. Its policy lets nothing load, and no script run but its own. */
export function page(title: string, body: Html, scriptFile?: string): string {
  const script = scriptFile ? readPackageFile(scriptFile) : "";
  const allowed = script ? `; script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'` : "";
  return render(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'${allowed}">
<title>${title}</title>
<style>${new Markup(readPackageFile("data/page/page.css"))}</style>
</head>
<body>
<main>${body}</main>
${script ? html`<script>${new Markup(script)}</script>` : null}
</body>
</html>
`);
}

export function section(title: string, note: Html, ...content: Html[]): Html {
  return html`\n<section><h2>${title}</h2>${note ? html`<p class="note">${note}</p>` : null}${content}</section>`;
}

export function headline(figures: [value: number, label: string][]): Html {
  return html`<dl class="headline">${figures.map(([value, label]) => html`<div><dt>${label}</dt><dd>${number(value)}</dd></div>`)}</dl>`;
}

/** The first column names the row. Figures are set to the right and do not wrap. */
export function dataTable(header: string[], rows: Html[][], kind: "figures" | "words" = "figures"): Html {
  const body = rows.map(
    ([name = "", ...cells]) =>
      html`\n<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<div class="scroll" tabindex="0"><table class="${kind}"><thead><tr>${header.map((text) => html`<th scope="col">${text}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** Keeps the line breaks that escaping would spell out. */
export function preformatted(text: string): Html {
  return html`<pre>${text.split(/\r?\n/).map((line) => html`${line.split("\t").map((part, at) => (at ? html`\t${part}` : part))}\n`)}</pre>`;
}

export function render(value: Html): string {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(render).join("");
  return printable(String(value ?? "")).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
