import type { RootContent } from "mdast";
import { dataTable, type Html, section } from "./html.js";
import { heading, paragraph, table } from "./markdown.js";

/** What a Markdown page and an HTML page both show. */
export interface Table {
  title: string;
  note: string;
  header: string[];
  rows: string[][];
}

export function tableBlocks(depth: 2 | 3, { title, note, header, rows }: Table): RootContent[] {
  return [heading(depth, title), paragraph(note), ...(rows.length > 0 ? [table(header, rows)] : [])];
}

export function tableSection({ title, note, header, rows }: Table): Html {
  return section(title, note, rows.length > 0 ? dataTable(header, rows, "words") : null);
}
