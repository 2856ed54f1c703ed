import { sum, Tally } from "../../support/collections.js";
import { wording } from "../wording.js";

// Finds keys that have no vendor's form for secretlint to know, and tells any key from a placeholder.

const PLACEHOLDER = wording("secretPlaceholder");

/** The first group of each is the value. */
const FORMS = [
  /(?<![\w-])sk[-_](?:[a-z]{2,8}[-_]){0,2}([\w-]{28,200})/g,
  /(?<![\w-])(?:AIza|hf_|gsk_|xai-|glpat-|tvly-|pplx-)([\w-]{20,200})/g,
  // Of a JSON Web Token, only the last part is secret.
  /\bBearer +(?:eyJ[\w-]{1,400}\.[\w-]{1,1000}\.|(?!eyJ))([\w.~+/-]{24,600})/g,
  /(?:api[-_]?key|access[-_]?key|private[-_]?key|secret(?:[-_]?key)?|token|passw(?:or)?d|_key)["']? {0,4}[:=] {0,4}["']?([\w+/=-]{24,200})(?![\w.(-])/gi,
];

/** These keys are made to be shown to every visitor of a page, and the start of a JSON Web Token is the same for all. */
const PUBLISHABLE = /^(?:eyJ|pk[-_]|phc_|sb_publishable|0x[0-9a-f]{40}$)/i;
const MIN_BITS_A_CHARACTER = 3;
/** A random value changes between digits, capitals and small letters far more often than words do. */
const MIN_CHANGES = 0.3;

export function holdsToken(text: string): boolean {
  return FORMS.some((form) => [...text.matchAll(form)].some(([, value = ""]) => looksLive(value)));
}

export function looksLive(value: string): boolean {
  if (PUBLISHABLE.test(value) || isPlaceholder(value)) return false;
  const runs = value.match(/\d+|[a-z]+|[A-Z]+/g) ?? [];
  return runs.length >= MIN_CHANGES * value.length && bitsACharacter(value) >= MIN_BITS_A_CHARACTER;
}

/** A private key is so long that its random part spells short words by chance, so only its start is read for them. */
function isPlaceholder(value: string): boolean {
  return PLACEHOLDER().test(value.slice(0, 100));
}

function bitsACharacter(value: string): number {
  const shares = [...Tally.of([...value], String).values()].map((count) => count / value.length);
  return -sum(shares.map((share) => share * Math.log2(share)));
}
