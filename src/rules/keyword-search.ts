import { codeUnitsOf, lowered } from "./skill/scripts.js";

/** Every place is looked up by three characters, and one that passes by up to this many. A keyword may be shorter. */
const START_LENGTH = 6;
const GOES_ON = 1;
const SLOTS = 1 << 16;
/** A pattern is read as groups, classes, escapes, counts and single characters. */
const TOKEN = /\(\?:|\[[^\]]*\]|\\.|\{\d+,?\d*\}|./gsu;
/** This stands for a character that is not known, after which nothing more is. */
const UNKNOWN = "\0";

/**
 * Finds a pattern of many alternative keywords, in any letter case. A regular expression tries every alternative at every
 * place. This tries the expression only where a table says that a keyword can start, which is several times faster.
 */
export class KeywordSearch {
  readonly #pattern: RegExp;
  /** Bit `n` of a slot is set if a keyword starts with `n` characters that hash to that slot. `GOES_ON` marks the first three of more. */
  readonly #starts = new Uint8Array(SLOTS);

  constructor(source: string) {
    this.#pattern = new RegExp(source, "iy");
    for (const start of startsOf(source)) {
      if (!start) throw new Error(`Every alternative of ${source} must start with a known character`);
      this.#mark(start, 1 << start.length);
      if (start.length > 3) this.#mark(start.slice(0, 3), GOES_ON);
    }
  }

  /** Returns each match, with its place in the text. */
  matchesIn(text: string): RegExpExecArray[] {
    const units = codeUnitsOf(text);
    const starts = this.#starts;
    const matches: RegExpExecArray[] = [];
    let second = lowered(units[0] as number);
    let third = lowered(units[1] ?? 0);
    for (let at = 0; at < text.length; at++) {
      const one = second;
      second = third;
      third = at + 2 < units.length ? lowered(units[at + 2] as number) : 0;
      const two = next(one, second);
      const three = next(two, third);
      const found =
        ((starts[one] as number) & 2) | ((starts[two] as number) & 4) | ((starts[three] as number) & (8 | GOES_ON));
      if (found === 0 || (found === GOES_ON && !this.#goesOn(three, units, at))) continue;

      this.#pattern.lastIndex = at;
      const match = this.#pattern.exec(text);
      if (match) matches.push(match);
    }
    return matches;
  }

  #mark(start: string, bit: number): void {
    const slot = [...start].reduce((hash, character) => next(hash, lowered(character.charCodeAt(0))), 0);
    this.#starts[slot] = (this.#starts[slot] ?? 0) | bit;
  }

  #goesOn(hashOfThree: number, units: Uint16Array, at: number): boolean {
    let hash = hashOfThree;
    for (let length = 4; length <= START_LENGTH && at + length < units.length; length++) {
      hash = next(hash, lowered(units[at + length - 1] as number));
      if ((this.#starts[hash] as number) & (1 << length)) return true;
    }
    return false;
  }
}

function next(hash: number, unit: number): number {
  return (hash * 61 + unit) & (SLOTS - 1);
}

/** Returns the first few characters of everything that a pattern can match. */
function startsOf(source: string): string[] {
  const tokens = source.match(TOKEN) ?? [];
  let at = 0;
  const alternatives = (): string[] => {
    const all: string[] = [];
    do all.push(...sequence());
    while (tokens[at++] === "|");
    return all;
  };
  const sequence = (): string[] => {
    let starts = [""];
    while (at < tokens.length && tokens[at] !== "|" && tokens[at] !== ")") {
      const token = tokens[at++] ?? "";
      const options = token === "(?:" ? alternatives() : charactersOf(token);
      const count = /^[?*+{]/.test(tokens[at] ?? "") ? tokens[at++] : undefined;
      starts = joined(starts, counted(options, count));
    }
    return starts;
  };
  return alternatives().map((start) => start.split(UNKNOWN)[0] ?? "");
}

function charactersOf(token: string): string[] {
  if (/^\[[^^\\-]+\]$/.test(token)) return [...token.slice(1, -1)];
  if (/^\\\W$/.test(token)) return [token.slice(1)];
  return token.length === 1 && !"().^$".includes(token) ? [token] : [UNKNOWN];
}

function counted(options: string[], count: string | undefined): string[] {
  if (count === undefined) return options;
  return count === "?" ? ["", ...options] : [UNKNOWN];
}

function joined(starts: string[], options: string[]): string[] {
  return [...new Set(starts.flatMap((start) => options.map((option) => (start + option).slice(0, START_LENGTH))))];
}
