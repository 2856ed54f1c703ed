import { appendFileSync, closeSync, mkdirSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type FingerprintStore, LSH_BANDS, lshKey } from "../../../rules/select/groups.js";
import { FINGERPRINT_LENGTH, type Fingerprint } from "../../../rules/skill/fingerprint.js";

const BUFFERED = 4096;
/** The texts of one bucket are compared again and again, so this many of the prints last read are kept. */
const REMEMBERED = 4096;
const PRINT_BYTES = 2 * FINGERPRINT_LENGTH;

/** Fingerprints in scratch files: one of whole prints, and one of keys for each band. Millions do not fit in memory. */
export class FingerprintFiles implements FingerprintStore {
  readonly #file: number;
  #pending: (Fingerprint | null)[] = [];
  #size = 0;
  readonly #remembered = new Array<{ number: number; print: Fingerprint } | undefined>(REMEMBERED);

  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true });
    this.#file = openSync(join(folder, "prints"), "a+");
  }

  get size(): number {
    return this.#size;
  }

  /** Returns the text's number. */
  add(print: Fingerprint | null): number {
    if (this.#pending.push(print) >= BUFFERED) this.#flush();
    return this.#size++;
  }

  /** Only for a text that has a fingerprint, and after `keysOf`. */
  at(number: number): Fingerprint {
    const known = this.#remembered[number % REMEMBERED];
    if (known?.number === number) return known.print;
    const print = new Uint16Array(FINGERPRINT_LENGTH);
    readSync(this.#file, print, 0, PRINT_BYTES, number * PRINT_BYTES);
    this.#remembered[number % REMEMBERED] = { number, print };
    return print;
  }

  keysOf(band: number): Uint32Array {
    this.#flush();
    const bytes = readFileSync(join(this.folder, `band-${band}`));
    return new Uint32Array(bytes.buffer, bytes.byteOffset, this.#size);
  }

  close(): void {
    closeSync(this.#file);
  }

  #flush(): void {
    const pending = this.#pending.splice(0);
    if (pending.length === 0) return;
    const prints = new Uint16Array(pending.length * FINGERPRINT_LENGTH);
    for (const [at, print] of pending.entries()) if (print) prints.set(print, at * FINGERPRINT_LENGTH);
    writeFileSync(this.#file, prints);
    for (let band = 0; band < LSH_BANDS; band++) {
      const keys = new Uint32Array(pending.map((print) => lshKey(print, band)));
      appendFileSync(join(this.folder, `band-${band}`), new Uint8Array(keys.buffer));
    }
  }
}
