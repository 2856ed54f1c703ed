import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { firstBytes, isFolder } from "../../../support/files.js";

export type TableRow = Record<string, unknown>;

/** GitSkills in either of its forms. Columns that a table lacks are left out of its rows. */
export interface TableFile {
  count: (table: TableName) => Promise<number>;
  columnsOf: (table: TableName) => Promise<string[]>;
  /** The column `content` comes as bytes. */
  rows: (table: TableName, columns: string[]) => AsyncIterable<TableRow[]>;
  close: () => void;
}

export type TableName = "artifacts" | "repos";

/** Which form of the table a path holds, if any. */
export function tableFormOf(path: string): "sqlite" | "parquet" | null {
  if (!existsSync(path)) return null;
  if (isFolder(path)) return parquetParts(path, "artifacts").length > 0 ? "parquet" : null;
  if (!statSync(path).isFile()) return null;
  const start = firstBytes(path, 16).toString();
  if (start === "SQLite format 3\0") return "sqlite";
  return start.startsWith("PAR1") ? "parquet" : null;
}

/** `path` is the data set's folder, its `data` or `artifacts` folder, or one part of the artifacts. */
function parquetParts(path: string, table: TableName): string[] {
  if (!isFolder(path)) return table === "artifacts" ? [path] : parquetParts(dirname(path), table);
  const roots = [path, join(path, "data"), ...(basename(path) === "artifacts" ? [dirname(path)] : [])];
  for (const root of roots) {
    if (existsSync(join(root, `${table}.parquet`))) return [join(root, `${table}.parquet`)];
    const names = isFolder(join(root, table))
      ? readdirSync(join(root, table)).filter((name) => /^[^.].*\.parquet$/.test(name))
      : [];
    if (names.length > 0) return names.sort().map((name) => join(root, table, name));
  }
  return [];
}

export async function openTable(path: string): Promise<TableFile> {
  if (tableFormOf(path) === "sqlite") {
    const { SqliteTable } = await import("./sqlite.js");
    return new SqliteTable(path);
  }
  const { ParquetTable } = await import("./parquet.js");
  return new ParquetTable((table) => parquetParts(path, table));
}
