import { lazy, unique } from "../../support/collections.js";
import { wording } from "../wording.js";
import { isPlainWord, namesAUse, restricts } from "./attribution.js";
import { idFor } from "./spdx.js";
import { bans } from "./statements.js";

// A note beside a standard text that says which licence covers what, as in "The skills are under CC-BY-4.0".

const SCOPE_WORD = wording("scopeWord");
const UNLESS_STATED = lazy(() => new RegExp(wording("unlessStated")(), "gi"));
const LICENSE_NAME =
  /Creative Commons(?: [A-Z][\w-]+){1,3} \d\.\d(?: International)?|\bCC[- ]?(?:0|BY(?:[- ][A-Z]{2}){0,2})(?:[- ]\d\.\d)?|\b(?:Apache(?: License)?,?|A?GPL|LGPL|MPL)[- ]?(?:[Vv](?:ersion )?)?\d(?:\.\d)?|\bMIT\b|\bBSD-\d-Clause/g;
const PATH_OR_ADDRESS = /https?:\/\/\S+|`[^`\n]{1,80}`|[\w.*-]{0,80}\/[\w./*-]{0,80}|\w{1,40}\.(?:md|txt)\b/g;
const MAX_NOTE_CHARACTERS = 1500;
const MAX_UNKNOWN_WORDS = 2;

/** The licences that a passage names, if that is all it does. Null if it may say anything more. */
export function licensesInNote(passage: string): string[] | null {
  if (passage.length > MAX_NOTE_CHARACTERS) return null;
  const flat = passage.replace(/\s+/g, " ");
  const ids = (flat.match(LICENSE_NAME) ?? []).map(idFor);
  const rest = flat.replace(PATH_OR_ADDRESS, " ").replace(LICENSE_NAME, " ").replace(UNLESS_STATED(), " ");
  if (ids.length === 0 || ids.includes(null) || restricts(rest) || bans(flat) || namesAUse(rest)) return null;
  const unknown = (rest.match(/\p{L}+/gu) ?? []).filter((word) => !isPlainWord(word) && !SCOPE_WORD().test(word));
  // An unknown word with a capital, or in a script with no spaces, may be the name of another licence.
  const isPlain = unknown.length <= MAX_UNKNOWN_WORDS && unknown.every((word) => /^\p{Ll}+$/u.test(word));
  return isPlain ? unique(ids.filter((id) => id !== null)) : null;
}
