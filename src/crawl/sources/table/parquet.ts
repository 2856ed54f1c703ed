import { open, stat } from "node:fs/promises";
import { type AsyncBuffer, type FileMetaData, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { chunks, sum } from "../../../support/collections.js";
import type { TableFile, TableName, TableRow } from "./table-file.js";

/** A row group may unpack to hundreds of megabytes, so it is decoded a window of about this size at a time. */
const WINDOW_BYTES = 12 * 1024 * 1024;
const MAX_WINDOW_ROWS = 30_000;
const ROWS_A_STEP = 500;

export class ParquetTable implements TableFile {
  constructor(private readonly partsOf: (table: TableName) => string[]) {}

  async count(table: TableName): Promise<number> {
    const counts = [];
    for (const path of this.partsOf(table)) counts.push(Number((await metadataOf(path)).num_rows));
    return sum(counts);
  }

  async columnsOf(table: TableName): Promise<string[]> {
    const [first] = this.partsOf(table);
    return first ? (await metadataOf(first)).schema.map(({ name }) => name) : [];
  }

  async *rows(table: TableName, columns: string[]): AsyncGenerator<TableRow[]> {
    for (const path of this.partsOf(table)) {
      const metadata = await metadataOf(path);
      let groupStart = 0;
      for (const group of metadata.row_groups) {
        const file = await packedColumns(path);
        const groupEnd = groupStart + Number(group.num_rows);
        const windows = Math.ceil(Number(group.total_byte_size) / WINDOW_BYTES);
        const step = Math.min(Math.ceil(Number(group.num_rows) / Math.max(windows, 1)), MAX_WINDOW_ROWS);
        for (let rowStart = groupStart; rowStart < groupEnd; rowStart += step) {
          const rowEnd = Math.min(rowStart + step, groupEnd);
          const rows = await parquetReadObjects({
            file,
            metadata,
            columns,
            rowStart,
            rowEnd,
            compressors,
            parsers: PARSERS,
          });
          for (const chunk of chunks(rows, ROWS_A_STEP)) yield chunk.map(withTexts);
        }
        groupStart = groupEnd;
      }
    }
  }

  close(): void {}
}

/** Texts stay bytes, which is what is hashed and measured, and which keeps a leading byte order mark. */
const PARSERS = { stringFromBytes: (bytes: Uint8Array) => bytes };

function withTexts(row: TableRow): TableRow {
  const plain: TableRow = {};
  for (const [name, value] of Object.entries(row)) {
    const isBytes = value instanceof Uint8Array;
    plain[name] = isBytes && name !== "content" ? Buffer.from(value).toString() : value;
  }
  return plain;
}

async function metadataOf(path: string): Promise<FileMetaData> {
  return parquetMetadataAsync(await packedColumns(path));
}

/** A file that remembers the ranges read, since every window of a row group asks for the same ones. */
async function packedColumns(path: string): Promise<AsyncBuffer> {
  const { size } = await stat(path);
  const ranges = new Map<string, Promise<ArrayBuffer>>();
  const read = async (start: number, end: number): Promise<ArrayBuffer> => {
    const [bytes, file] = [new Uint8Array(end - start), await open(path)];
    await file.read(bytes, 0, bytes.length, start).finally(() => file.close());
    return bytes.buffer;
  };
  return {
    byteLength: size,
    slice(start, end = size) {
      const range = ranges.get(`${start} ${end}`) ?? read(start, Math.min(end, size));
      ranges.set(`${start} ${end}`, range);
      return range;
    },
  };
}
