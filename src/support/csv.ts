import { parse } from "csv-parse/sync";

const DELIMITERS = [",", ";", "\t", "|"];
/** Spreadsheets put a title, a note or `sep=;` above the header. */
const MAX_ROWS_ABOVE_HEADER = 20;

export interface CsvTable {
  /** Trimmed, and in lower case. */
  header: string[];
  rows: { line: number; cells: string[] }[];
}

/** Reads a table as a spreadsheet saved it, from the first row that `isHeader` accepts. Null if there is no such row. */
export function readCsv(text: string, isHeader: (cells: string[]) => boolean): CsvTable | null {
  for (const delimiter of DELIMITERS) {
    const rows = rowsOf(text, delimiter);
    const named = rows.slice(0, MAX_ROWS_ABOVE_HEADER).map(({ cells }) => cells.map((cell) => cell.toLowerCase()));
    const at = named.findIndex(isHeader);
    if (at >= 0) return { header: named[at] ?? [], rows: rows.slice(at + 1) };
  }
  return null;
}

function rowsOf(text: string, delimiter: string): CsvTable["rows"] {
  const rows: CsvTable["rows"] = [];
  try {
    parse(text, {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      ltrim: delimiter !== "\t",
      on_record: (record: string[], { lines }) => {
        const cells = record.map((cell) => cell.trim());
        if (cells.some(Boolean)) rows.push({ line: lines, cells });
        return null;
      },
    });
  } catch {
    return [];
  }
  return rows;
}
