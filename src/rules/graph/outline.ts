import { slugOf } from "../provenance/names.js";
import type { SkillDocument } from "../skill/document.js";
import { mix, withoutRepeats } from "../skill/fingerprint.js";
import { fencesOf } from "../skill/markdown.js";
import { codeUnitsOf } from "../skill/scripts.js";

/** What is left of a skill when its prose is taken away, which is what a translation keeps. It holds only hashes. */
export interface Outline {
  language: string;
  /** The hash of its name, without an ending such as `-zh`. */
  name: number;
  /** The hash of the words of its headings, without the skill's name. Skills of one template share it. */
  headings: number;
  headingCount: number;
  /** Each byte stands for one block, such as a heading of level two or a list of five items. */
  blocks: Uint8Array;
  /** The least hashes of its anchors, in order. An anchor is a word of code, a number or an acronym. */
  anchors: Uint32Array;
  /** Release 0.4.0 lost the blocks after a fence of four backticks, and its outlines are still stored. */
  mayBeCut: boolean;
}

export const MAX_ANCHORS = 64;
const MAX_BLOCKS = 240;
const HEADER_BYTES = 16;
const LANGUAGE_BYTES = 5;
const ANCHOR_BYTES = 3;
const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

/** The blocks up to this number are so common that they tell little: a plain paragraph, a rule and the six headings. */
export const LAST_PLAIN_BLOCK = 7;
const [PARAGRAPH, RULE, LIST, NUMBERED_LIST, TABLE, QUOTE, FENCE] = [0, 7, 8, 9, 10, 11, 12];

const BLOCK_START = /^[ \t]*(?:(#{1,6})[ \t]|([-*_])(?: ?\2){2,}[ \t]*$|([-*+])[ \t]|(\d{1,3})[.)][ \t]|(\|)|(>))/;
const LANGUAGE_ENDING = /-(?:zh|cn|tw|zht|zh-(?:cn|tw|han[st])|ja|jp|ko|kr|ru|uk|de|fr|es|pt|pt-br|it|tr|vi|pl|en)$/;

export function outlineOf({ body, fenced }: SkillDocument, name: string, language: string): Outline {
  const reader = new ShapeReader();
  const { lines } = fenced();
  let next = 0;
  for (const { from, to, isClosed } of fencesOf(fenced())) {
    for (const line of lines.slice(next, from)) reader.read(line);
    reader.addFence(lines.slice(from + 1, isClosed ? to - 1 : to).filter(Boolean).length);
    next = to;
  }
  for (const line of lines.slice(next)) reader.read(line);
  const nameWords = slugOf(name).split("-");
  const headings = reader.headings.map((heading) => withoutName(heading, nameWords));
  return {
    language,
    name: nameHash(name),
    headings: hashOf(headings.join("\n")),
    headingCount: Math.min(255, headings.length),
    blocks: Uint8Array.from(reader.finish().slice(0, MAX_BLOCKS)),
    anchors: anchorsIn(body),
    mayBeCut: false,
  };
}

export function nameHash(name: string): number {
  return hashOf(slugOf(name).replace(LANGUAGE_ENDING, ""));
}

/** An identifier such as `--dry-run` or `run_tests.sh` tells more than a plain word of code. */
export function isIdentifier(anchor: number): boolean {
  return (anchor & 1) === 1;
}

function withoutName(heading: string, nameWords: string[]): string {
  const words = heading.toLowerCase().split(/[\s_:#()-]+/);
  return words.filter((word) => !nameWords.includes(word)).join("");
}

/** Sums up the lines between the fences as runs of one shape, each with its size and its marks of emphasis and code. */
class ShapeReader {
  /** The title is left out, since it names the skill. */
  readonly headings: string[] = [];
  readonly #blocks: number[] = [];
  #open: { kind: number; size: number; marks: number } | null = null;

  read(line: string): void {
    if (line.trim() === "") {
      // A list goes on after an empty line.
      if (this.#open?.kind !== LIST && this.#open?.kind !== NUMBERED_LIST) this.#close();
      return;
    }
    this.#readBlockLine(line);
  }

  #readBlockLine(line: string): void {
    const [, hashes, rule, bullet, digits, bar, quote] = BLOCK_START.exec(line) ?? [];
    if (hashes || rule) this.#addPlain(hashes?.length ?? RULE, line);
    else if (bullet || digits) this.#extend(bullet ? LIST : NUMBERED_LIST, line, 1);
    else if (bar) this.#extend(TABLE, line, 1);
    else this.#addText(line, quote ? QUOTE : PARAGRAPH);
  }

  finish(): number[] {
    this.#close();
    return this.#blocks;
  }

  addFence(size: number): void {
    this.#close();
    this.#open = { kind: FENCE, size, marks: 0 };
    this.#close();
  }

  #addPlain(block: number, line: string): void {
    this.#close();
    this.#blocks.push(block);
    if (block > 1 && block !== RULE) this.headings.push(line);
  }

  /** Where the lines of a paragraph break depends on the language, so they are not counted. */
  #addText(line: string, kind: number): void {
    const continuesBlock = this.#open && /^[ \t]/.test(line);
    this.#extend(continuesBlock ? (this.#open?.kind ?? kind) : kind, line, 0);
  }

  #extend(kind: number, line: string, size: number): void {
    if (this.#open?.kind !== kind) this.#close();
    this.#open ??= { kind, size: 0, marks: 0 };
    this.#open.size += size;
    this.#open.marks += countOf("**", line) + 16 * countOf("`", line);
  }

  #close(): void {
    if (!this.#open) return;
    const { kind, size, marks } = this.#open;
    const kinds = 255 - LAST_PLAIN_BLOCK;
    const isPlain = kind === PARAGRAPH && marks === 0;
    const mixed = mix(kind + 16 * size + 65_536 * marks) >>> 0;
    this.#blocks.push(isPlain ? PARAGRAPH : LAST_PLAIN_BLOCK + 1 + (mixed % kinds));
    this.#open = null;
  }
}

function countOf(part: string, line: string): number {
  let count = 0;
  for (let at = line.indexOf(part); at >= 0; at = line.indexOf(part, at + part.length)) count++;
  return count;
}

const [OTHER, SMALL, CAPITAL, DIGIT, HYPHEN, JOINER, BACKTICK] = [0, 1, 2, 4, 8, 16, 32];
const CLASS_OF = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[a-z]/.test(character)) return SMALL;
  if (/[A-Z]/.test(character)) return CAPITAL;
  if (/\d/.test(character)) return DIGIT;
  if (character === "-") return HYPHEN;
  if (/[_.]/.test(character)) return JOINER;
  return character === "`" ? BACKTICK : OTHER;
});

function anchorsIn(body: string): Uint32Array {
  const units = codeUnitsOf(body);
  const found: number[] = [];
  let isInCode = false;
  for (let at = 0; at < body.length; at++) {
    const first = classOf(units[at] as number);
    // Three backticks open a fence and three close it, so counting them works for fences too.
    if (first === BACKTICK) isInCode = !isInCode;
    if (first !== OTHER && first < HYPHEN) at = readWord(units, at, isInCode, found) - 1;
  }
  return withoutRepeats(new Uint32Array(found).sort()).subarray(0, MAX_ANCHORS);
}

/** Adds the word that begins at `start` if it is an anchor, and returns where it ends. */
function readWord(units: Uint16Array, start: number, isInCode: boolean, found: number[]): number {
  let hash = Math.imul(FNV_OFFSET ^ ((units[start] as number) | 0x20), FNV_PRIME);
  let inner = 0;
  let end = start + 1;
  for (let own = classOf(units[end] as number); own === SMALL || isInWord(own, classOf(units[end + 1] ?? 0)); ) {
    hash = Math.imul(hash ^ ((units[end] as number) | 0x20), FNV_PRIME);
    inner |= own;
    own = classOf(units[++end] as number);
  }
  const kind = anchorKind(classOf(units[start] as number), inner, end - start, isInCode);
  if (kind !== null) found.push(((mix(hash) >>> 9) << 1) | kind);
  return end;
}

function classOf(unit: number): number {
  return unit < CLASS_OF.length ? (CLASS_OF[unit] as number) : OTHER;
}

function isInWord(own: number, next: number): boolean {
  const letterOrDigit = own === HYPHEN || own === JOINER ? next : own;
  return letterOrDigit > OTHER && letterOrDigit < HYPHEN;
}

/** Returns 1 for an identifier, 0 for a lesser anchor, and null for a word of prose. */
function anchorKind(first: number, inner: number, length: number, isInCode: boolean): 0 | 1 | null {
  if (length < 2) return null;
  const isMixed = (inner & SMALL) !== 0 && (inner & (CAPITAL | DIGIT)) !== 0;
  if (length >= 5 && (isMixed || inner & JOINER || (isInCode && inner & HYPHEN))) return 1;
  const isNumberOrAcronym = first === DIGIT || (inner & (CAPITAL | DIGIT)) !== 0;
  return isNumberOrAcronym || (isInCode && length > 2) ? 0 : null;
}

function hashOf(text: string): number {
  let hash = FNV_OFFSET;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME);
  return mix(hash) >>> 0;
}

/** Versions and removal requests store outlines in this form, so it must stay readable. A last byte marks a whole one. */
export function encodeOutline({ language, name, headings, headingCount, blocks, anchors }: Outline): string {
  const bytes = Buffer.alloc(HEADER_BYTES + blocks.length + ANCHOR_BYTES * anchors.length + 1);
  bytes.writeUInt32LE(name, 0);
  bytes.writeUInt32LE(headings, 4);
  bytes.set([headingCount, blocks.length, anchors.length], 8);
  bytes.write(language, HEADER_BYTES - LANGUAGE_BYTES, LANGUAGE_BYTES, "latin1");
  bytes.set(blocks, HEADER_BYTES);
  for (const [at, anchor] of anchors.entries())
    bytes.writeUIntLE(anchor, HEADER_BYTES + blocks.length + ANCHOR_BYTES * at, ANCHOR_BYTES);
  return bytes.toString("base64");
}

/** Reads what `encodeOutline` wrote. */
export function parseOutline(stored: string | null | undefined): Outline | null {
  return stored ? decodeOutline(Buffer.from(stored, "base64")) : null;
}

/** Returns null for bytes that are no outline. */
export function decodeOutline(bytes: Buffer): Outline | null {
  const [headingCount = 0, blockCount = 0, anchorCount = 0] = bytes.subarray(8, 11);
  const anchorsAt = HEADER_BYTES + blockCount;
  const marks = bytes.length - anchorsAt - ANCHOR_BYTES * anchorCount;
  if (marks !== 0 && marks !== 1) return null;
  const anchors = new Uint32Array(anchorCount);
  for (let at = 0; at < anchorCount; at++) anchors[at] = bytes.readUIntLE(anchorsAt + ANCHOR_BYTES * at, ANCHOR_BYTES);
  return {
    language: bytes.toString("latin1", HEADER_BYTES - LANGUAGE_BYTES, HEADER_BYTES).replaceAll("\0", ""),
    name: bytes.readUInt32LE(0),
    headings: bytes.readUInt32LE(4),
    headingCount,
    blocks: bytes.subarray(HEADER_BYTES, anchorsAt),
    anchors,
    mayBeCut: marks === 0,
  };
}
