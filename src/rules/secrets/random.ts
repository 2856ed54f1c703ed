import { wording } from "../wording.js";

// Tells a value that a generator made from a name, a path or a placeholder that a person typed.

const PLACEHOLDER = wording("secretPlaceholder");
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const SHORT_WORD = /^(?:api|key|my|id|get|set|the|new|env|url|app|for|to|of|in|is|db|dev|aws|jwt|pwd|src|var|v)$/i;
/** Nobody's real key holds one character, or the alphabet, or the digits, six in a row. */
const TYPED_RUN = /(.)\1{5}|123456|234567|654321|abcdef|qwerty|a1b2c3|abc123|xyz789|deadbeef/i;
const TIMESTAMP =
  /(?<!\d)(?:19|20)\d\d-?[01]\d-?[0-3]\d(?:[T_ -]\d\d[:-]?\d\d(?:[:-]?\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?(?![\da-z])/g;
const MIN_RANDOM_CHARACTERS = 12;
/** A value is a name if words make up this share of it, and its pieces are this long on average. */
const NAME = { wordShare: 0.5, pieceLength: 2.8 };
/** These eight letters make up 7 % of English, and 31 % of random letters. */
const MAX_RARE_SHARE = 0.15;
const MIN_DISTINCT_CHARACTERS = 7;
/** A placeholder's word can arise by chance in a long random value, so only its start is read for one. */
const READ_FOR_PLACEHOLDER = 100;

export function looksRandom(value: string): boolean {
  const pieces = value.replace(TIMESTAMP, "").match(PIECE) ?? [];
  const length = pieces.join("").length;
  if (length < MIN_RANDOM_CHARACTERS || new Set(value).size < MIN_DISTINCT_CHARACTERS) return false;
  // A long random part counts whatever words stand around it, as in `service_live_` and then the key.
  if (value.split(/[^A-Za-z0-9]+/).some((part) => part !== value && part.length >= 20 && looksRandom(part)))
    return true;
  // A slug such as `report-2026-v2` has words and numbers, and no long run of either.
  if (/^[a-z\d]{1,11}(?:[-_.][a-z\d]{1,11})+$/.test(value) && pieces.some((piece) => piece.length > 3 && isWord(piece)))
    return false;
  const inWords = pieces.filter(isWord).join("").length;
  const isName = inWords >= NAME.wordShare * length && length >= NAME.pieceLength * pieces.length;
  return /[A-Za-z]/.test(value) && (!isName || isScrambled(pieces));
}

export function isPlaceholder(value: string): boolean {
  const start = value.slice(0, READ_FOR_PLACEHOLDER);
  const isTyped = (text: string): boolean => PLACEHOLDER().test(text) || TYPED_RUN.test(text);
  // A vendor's prefix may hold a word such as "test" or "secret", and the random part after it is a key all the same.
  const isKey = (part: string): boolean => part.length >= 24 && looksRandom(part) && !isTyped(part);
  // Tutorials show "user:password" in Base64.
  const decoded = Buffer.from(start, "base64").toString("latin1");
  if (/^[ -~]{6,}$/.test(decoded) && isTyped(decoded)) return true;
  return isTyped(start) && !start.split(/[-_]/).some(isKey);
}

/** Random letters form syllables by chance, but they have far more rare letters and far more digits between them. */
function isScrambled(pieces: string[]): boolean {
  const letters = pieces
    .filter((piece) => !SHORT_WORD.test(piece))
    .join("")
    .replace(/\d/g, "");
  const rare = letters.match(/[jqxzvkwy]/gi)?.length ?? 0;
  const numbers = pieces.filter((piece) => /\d/.test(piece)).length;
  return rare + 1.5 * numbers >= MAX_RARE_SHARE * letters.length + 2;
}

function isWord(piece: string): boolean {
  if (piece.length < 4) return SHORT_WORD.test(piece);
  const vowels = piece.match(/[aeiouy]/gi)?.length ?? 0;
  const rare = piece.match(/[jqxz]/gi)?.length ?? 0;
  return (
    vowels >= 0.14 * piece.length && rare <= 1 && !/[^aeiouy]{5}/i.test(piece.replace(/sch|[cst]h|ck|tt|st/gi, "s"))
  );
}
