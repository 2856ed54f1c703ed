import { oncePerObject, Tally } from "../../support/collections.js";
import { type Lexicon, WordFinder } from "./lexicon.js";
import { codePointIn, codeUnitsOf, NO_LETTER, SCRIPTS, type Script, scriptNumber } from "./scripts.js";

/** The part of a document that is written in one script. */
export interface ScriptPart {
  passages: string[];
  /** Length in Latin letters, or the like amount of another script. */
  weight: number;
  words: number;
  functionWords: Tally<string>;
  /** The weight of the passages whose function words point to each language. */
  weightByLanguage: Tally<string>;
}

export interface Survey {
  letters: Tally<Script>;
  words: number;
  functionWords: Tally<string>;
  /** Chinese characters, kana and Hangul share the part `cjk`. */
  parts: Map<Script, ScriptPart>;
}

/** One such character says about as much as this many Latin letters. */
const LETTER_WEIGHT: Partial<Record<Script, number>> = { cjk: 3, kana: 2, hangul: 2 };
/** Other scripts borrow Latin terms far more than the reverse, so this much of one claims the passage. */
const CLAIMING_SHARE = 0.25;

const [LATIN, CJK] = [SCRIPTS.indexOf("latin"), SCRIPTS.indexOf("cjk")];
const PART_OF = SCRIPTS.map((script, number) => (script === "kana" || script === "hangul" ? CJK : number));
const WEIGHT_OF = SCRIPTS.map((script) => LETTER_WEIGHT[script] ?? 1);
const finderFor = oncePerObject((lexicon: Lexicon) => new WordFinder(lexicon));

/** Counts by number, in the order first seen. It does a Tally's job several times faster, for the innermost loop. */
class Counter {
  readonly seen: number[] = [];
  readonly #counts: number[] = [];
  total = 0;

  constructor(size: number) {
    for (let key = 0; key < size; key++) this.#counts.push(0);
  }

  count(key: number): number {
    return this.#counts[key] as number;
  }

  add(key: number, amount: number): void {
    if (this.#counts[key] === 0) this.seen.push(key);
    this.#counts[key] = this.count(key) + amount;
    this.total += amount;
  }

  clear(): void {
    while (this.seen.length > 0) this.#counts[this.seen.pop() as number] = 0;
    this.total = 0;
  }

  named<Name>(names: readonly Name[]): Tally<Name> {
    return new Tally(this.seen.map((key) => [names[key] as Name, this.count(key)]));
  }
}

/** Counts letters and function words, and sorts passages by script. It decides nothing. */
export function survey(passages: string[], lexicon: Lexicon): Survey {
  const finder = finderFor(lexicon);
  const { languages } = finder;
  const byScript = (): Counter => new Counter(SCRIPTS.length);
  const byLanguage = (): Counter => new Counter(languages.length);
  const whole = { letters: byScript(), words: 0, hits: byLanguage() };
  const parts = new Map<number, { passages: string[]; weight: number; words: number; hits: Counter; led: Counter }>();
  const [weights, words, hits] = [byScript(), byScript(), byLanguage()];

  const counters = { letters: whole.letters, weights, words, hits };
  const units = codeUnitsOf(passages.join("\n"));
  let start = 0;

  for (const passage of passages) {
    countWords(units, start, start + passage.length, finder, counters);
    start += passage.length + 1;
    if (weights.total === 0) continue;

    const owner = claimant(weights);
    const part = parts.get(owner) ?? { passages: [], weight: 0, words: 0, hits: byLanguage(), led: byLanguage() };
    parts.set(owner, part);
    whole.words += words.total;
    part.passages.push(passage);
    part.weight += weights.total;
    part.words += words.count(owner);
    for (const language of hits.seen) {
      part.hits.add(language, hits.count(language));
      whole.hits.add(language, hits.count(language));
    }
    const leader = soleLeader(hits);
    if (leader !== null) part.led.add(leader, weights.total);
    weights.clear();
    words.clear();
    hits.clear();
  }

  const named = [...parts].map(([script, { hits: own, led, ...rest }]): [Script, ScriptPart] => [
    SCRIPTS[script] as Script,
    { ...rest, functionWords: own.named(languages), weightByLanguage: led.named(languages) },
  ]);
  return {
    letters: whole.letters.named(SCRIPTS),
    words: whole.words,
    functionWords: whole.hits.named(languages),
    parts: new Map(named),
  };
}

/** Counts one passage, which lies in `units` from `from` to `to`. */
function countWords(
  units: Uint16Array,
  from: number,
  to: number,
  finder: WordFinder,
  { letters, weights, words, hits }: Record<"letters" | "weights" | "words" | "hits", Counter>,
): void {
  for (let at = from; at < to; ) {
    const start = at;
    const script = scriptNumber(codePointIn(units, at));
    at = endOfRun(units, at, to, script);
    if (script === NO_LETTER) continue;
    letters.add(script, at - start);
    weights.add(PART_OF[script] as number, (at - start) * (WEIGHT_OF[script] as number));
    words.add(PART_OF[script] as number, 1);
    const languages = finder.find(units, start, at);
    for (let each = 0; each < languages.length; each++) hits.add(languages[each] as number, 1);
  }
}

function endOfRun(units: Uint16Array, from: number, to: number, script: number): number {
  let at = from;
  while (at < to) {
    const codePoint = codePointIn(units, at);
    if (scriptNumber(codePoint) !== script) break;
    at += codePoint > 0xffff ? 2 : 1;
  }
  return at;
}

function claimant(weights: Counter): number {
  let best = LATIN;
  let most = 0;
  for (const script of weights.seen) {
    if (script === LATIN || weights.count(script) <= most) continue;
    best = script;
    most = weights.count(script);
  }
  return most >= CLAIMING_SHARE * weights.total || weights.count(LATIN) === 0 ? best : LATIN;
}

function soleLeader(hits: Counter): number | null {
  let leader: number | null = null;
  let most = 0;
  for (const language of hits.seen) {
    const count = hits.count(language);
    if (count >= most) leader = count > most ? language : null;
    most = Math.max(most, count);
  }
  return leader;
}
