import { codeUnitsOf, lowered } from "./skill/scripts.js";

/** A place is looked up by this many characters. A keyword may be shorter. */
const START_LENGTH = 3;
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
  /** Bit `n` of a slot is set if a keyword starts with `n` characters that hash to that slot. */
  readonly #starts = new Uint8Array(SLOTS);

  constructor(source: string) {
    this.#pattern = new RegExp(source, "iy");
    for (const start of startsOf(source)) {
      if (!start) throw new Error(`Every alternative of ${source} must start with a known character`);
      const slot = [...start].reduce((hash, character) => next(hash, lowered(character.charCodeAt(0))), 0);
      this.#starts[slot] = (this.#starts[slot] ?? 0) | (1 << start.length);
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
      if (!(((starts[one] as number) & 2) | ((starts[two] as number) & 4) | ((starts[three] as number) & 8))) continue;
      this.#pattern.lastIndex = at;
      const match = this.#pattern.exec(text);
      if (match) matches.push(match);
    }
    return matches;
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
