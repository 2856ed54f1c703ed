import { fileWriter, ParquetWriter, schemaFromColumnData } from "hyparquet-writer";
import { replaceFile } from "../../support/files.js";

export interface Column<Row> {
  name: string;
  type: "STRING" | "INT64" | "DOUBLE" | "BOOLEAN";
  description: string;
  of: (row: Row) => string | number | boolean | null;
}

const GROUP = { rows: 50_000, characters: 16 * 1024 * 1024 };

export function column<Row>(
  name: string,
  type: Column<Row>["type"],
  description: string,
  of: Column<Row>["of"],
): Column<Row> {
  return { name, type, description, of };
}

/** Streams rows into a Parquet file, one row group in memory at a time. */
export function writeParquet<Row>(
  path: string,
  columns: Column<Row>[],
  rows: Iterable<Row> | AsyncIterable<Row>,
): Promise<void> {
  return replaceFile(path, (draft) => writeRows(draft, columns, rows));
}

async function writeRows<Row>(
  draft: string,
  columns: Column<Row>[],
  rows: Iterable<Row> | AsyncIterable<Row>,
): Promise<void> {
  const emptyGroup = () => columns.map(({ name, type }) => ({ name, type, data: [] as unknown[] }));
  const writer = new ParquetWriter({
    writer: fileWriter(draft),
    schema: schemaFromColumnData({ columnData: emptyGroup() }),
  });
  let columnData = emptyGroup();
  let count = 0;
  let characters = 0;
  const flush = async (): Promise<void> => {
    if (count > 0) await writer.write({ columnData, rowGroupSize: count });
    columnData = emptyGroup();
    count = 0;
    characters = 0;
  };
  for await (const row of rows) {
    for (const [index, { type, of }] of columns.entries()) {
      const value = of(row);
      columnData[index]?.data.push(type === "INT64" && value !== null ? BigInt(value) : value);
      if (typeof value === "string") characters += value.length;
    }
    if (++count >= GROUP.rows || characters >= GROUP.characters) await flush();
  }
  await flush();
  await writer.finish();
}
