import { createHash } from "node:crypto";
import { sum } from "../collections.js";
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
export function page(title: string, body: Html, script = ""): string {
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
${script ? html`<script type="module">${new Markup(script)}</script>` : null}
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

/** Adds data for a page's script, a block at a time, since all of it may be too long for one string. No text can end its block. */
export function* withData(whole: string, blocks: Iterable<[id: string, value: unknown]>): Generator<string> {
  const end = whole.indexOf("</main>");
  yield whole.slice(0, end);
  for (const [id, value] of blocks)
    yield `\n<script type="application/json" id="${id}">${JSON.stringify(value).replaceAll("<", "\\u003c")}</script>`;
  yield whole.slice(end);
}

/** The widths in pixels below which page.css can stack a table's rows. */
const STACKING_WIDTHS = [320, 480, 640, 800, 1000, 9999];
const PIXELS = { character: 8, gap: 14 };
/** A longer word, such as a path or a hash, may be broken. */
const LONGEST_WORD = 24;

/** The first column names the row. Where the columns have no room side by side, each row becomes a labelled list. */
export function dataTable(header: string[], rows: Html[][], kind: "figures" | "words" = "figures"): Html {
  const widths = header.map((title, at) =>
    rows.reduce((most, row) => Math.max(most, longestWordIn(row[at] ?? "")), longestWordIn(title)),
  );
  const needed = sum(widths.map((characters) => PIXELS.character * characters + PIXELS.gap));
  const width = STACKING_WIDTHS.find((each) => needed <= each) ?? STACKING_WIDTHS.at(-1);
  const body = rows.map(
    ([name = "", ...cells]) =>
      html`\n<tr><th scope="row">${name}</th>${cells.map((cell, at) => html`<td data-title="${header[at + 1] ?? ""}"><span>${cell}</span></td>`)}</tr>`,
  );
  return html`<div class="table"><table class="${kind} needs-${width ?? 0}"><thead><tr>${header.map((text) => html`<th scope="col">${text}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function longestWordIn(cell: Html): number {
  const words = render(cell)
    .replace(/<[^>]*>/g, "")
    .replace(/&#\d+;/g, "x")
    .split(/ (?!%)/);
  return Math.min(
    LONGEST_WORD,
    words.reduce((most, { length }) => Math.max(most, length), 0),
  );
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
