import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { TextStore } from "../../../rules/graph/duplicates.js";
import { LSH_BANDS, lshKey } from "../../../rules/graph/duplicates.js";
import type { Outline } from "../../../rules/graph/outline.js";
import { decodeOutline } from "../../../rules/graph/outline.js";
import type { KnownText } from "../../../rules/known-text.js";
import type { Fingerprint } from "../../../rules/skill/fingerprint.js";
import { FINGERPRINT_LENGTH } from "../../../rules/skill/fingerprint.js";
import { append, lazy, Recent, sum } from "../../../support/collections.js";

/** A run with fewer texts than this keeps them all in memory. */
const BUFFERED = 4096;
/** A text is mostly read several times in a row. More are not kept, since they would outlive the young heap. */
const REMEMBERED = 64;
/** The texts that stand for a crowd are glanced at again and again. */
const GLANCES_KEPT = 16_384;
const PRINT_BYTES = 2 * FINGERPRINT_LENGTH;
/** A record holds the fingerprint, whether there is one, the length of the outline and the outline. */
const RECORD_BYTES = 1024;
const OUTLINE_AT = PRINT_BYTES + 3;

interface Stored {
  fingerprint: Fingerprint | null;
  outlineBytes: Buffer;
  outline?: Outline | null;
}

/** Fingerprints, outlines and their keys, in scratch files. */
export class TextFiles implements TextStore {
  #file: number | undefined;
  #written = 0;
  #pending: Stored[] = [];
  readonly #remembered = new Recent<Stored>(REMEMBERED);
  readonly #glances = lazy(() => ({
    texts: new Int32Array(GLANCES_KEPT).fill(-1),
    records: new Uint16Array(GLANCES_KEPT * (FINGERPRINT_LENGTH + 1)),
  }));
  readonly #unwrittenKeys = new Map<number, Uint32Array[]>();

  constructor(private readonly folder: string) {}

  get size(): number {
    return this.#written + this.#pending.length;
  }

  /** Returns the text's number. */
  add({ fingerprint, outline = "" }: Pick<KnownText, "fingerprint" | "outline">): number {
    const number = this.size;
    const outlineBytes = Buffer.from(outline, "base64").subarray(0, RECORD_BYTES - OUTLINE_AT);
    if (this.#pending.push({ fingerprint, outlineBytes }) >= BUFFERED) this.#flush();
    return number;
  }

  fingerprintAt(text: number): Fingerprint | null {
    return this.#at(text).fingerprint;
  }

  glanceAt(text: number): Fingerprint | null {
    if (text >= this.#written) return this.fingerprintAt(text);
    const { texts, records } = this.#glances();
    const slot = text % GLANCES_KEPT;
    const start = slot * (FINGERPRINT_LENGTH + 1);
    if (texts[slot] !== text) readSync(this.#file as number, records, 2 * start, PRINT_BYTES + 1, text * RECORD_BYTES);
    texts[slot] = text;
    return records[start + FINGERPRINT_LENGTH] ? records.subarray(start, start + FINGERPRINT_LENGTH) : null;
  }

  outlineAt(text: number): Outline | null {
    const stored = this.#at(text);
    stored.outline ??= decodeOutline(stored.outlineBytes);
    return stored.outline;
  }

  keysIn(column: number): Uint32Array {
    const path = this.#pathOf(column);
    const written = this.#file !== undefined && existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
    const rest = column < LSH_BANDS ? [bandOf(this.#pending, column)] : (this.#unwrittenKeys.get(column) ?? []);
    const keys = new Uint32Array(written.length / 4 + sum(rest.map(({ length }) => length)));
    Buffer.from(keys.buffer).set(written);
    let at = written.length / 4;
    for (const some of rest) {
      keys.set(some, at);
      at += some.length;
    }
    return keys;
  }

  appendKeys(column: number, keys: Uint32Array): void {
    append(this.#unwrittenKeys, column, keys);
    if (this.#file === undefined) return;
    for (const some of this.#unwrittenKeys.get(column)?.splice(0) ?? []) this.#write(column, some);
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }

  #at(number: number): Stored {
    if (number >= this.#written) return this.#pending[number - this.#written] as Stored;
    return this.#remembered.of(number, () => this.#read(number));
  }

  #read(number: number): Stored {
    const record = Buffer.allocUnsafe(RECORD_BYTES);
    readSync(this.#file as number, record, 0, RECORD_BYTES, number * RECORD_BYTES);
    const fingerprint = record[PRINT_BYTES]
      ? new Uint16Array(record.buffer, record.byteOffset, FINGERPRINT_LENGTH)
      : null;
    const outlineBytes = record.subarray(OUTLINE_AT, OUTLINE_AT + record.readUInt16LE(PRINT_BYTES + 1));
    return { fingerprint, outlineBytes };
  }

  #flush(): void {
    mkdirSync(this.folder, { recursive: true });
    this.#file ??= openSync(join(this.folder, "records"), "a+");
    const pending = this.#pending.splice(0);
    const records = Buffer.alloc(pending.length * RECORD_BYTES);
    for (const [at, { fingerprint, outlineBytes }] of pending.entries()) {
      const start = at * RECORD_BYTES;
      if (fingerprint) new Uint16Array(records.buffer, start, FINGERPRINT_LENGTH).set(fingerprint);
      records[start + PRINT_BYTES] = Number(fingerprint !== null);
      records.writeUInt16LE(outlineBytes.length, start + PRINT_BYTES + 1);
      records.set(outlineBytes, start + OUTLINE_AT);
    }
    writeFileSync(this.#file, records);
    this.#written += pending.length;
    for (let band = 0; band < LSH_BANDS; band++) this.#write(band, bandOf(pending, band));
  }

  #write(column: number, keys: Uint32Array): void {
    appendFileSync(this.#pathOf(column), new Uint8Array(keys.buffer));
  }

  #pathOf(column: number): string {
    return join(this.folder, `keys-${column}`);
  }
}

function bandOf(texts: Stored[], band: number): Uint32Array {
  return new Uint32Array(texts.map(({ fingerprint }) => lshKey(fingerprint, band)));
}
