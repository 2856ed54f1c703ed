import { languageName } from "../format/export/facts.js";
import type { Entry, Manifest } from "../format/schema.js";
import { readVersion } from "../format/version.js";
import { CAPABILITIES } from "../rules/profile/capabilities.js";
import { SKILL_TOPICS } from "../rules/profile/topics.js";
import { vocabularyOf } from "../rules/search/vocabulary.js";
import { fieldsOfEntry, WordIndex } from "../rules/search/word-index.js";
import { UsageError } from "../support/errors.js";
import { type RunOptions, warn } from "../support/progress.js";
import { number, plural } from "../support/text.js";

export interface SearchOptions extends RunOptions {
  /** An entry may be in any of these languages, and have any of these topics. */
  language?: string[] | undefined;
  topic?: string[] | undefined;
  /** An entry must have all of these capabilities. */
  does?: string[] | undefined;
}

/** Finds a version's entries by words, language, topic and capability, best first. It reads only the manifest. */
export async function search(path: string, words: string, options: SearchOptions = {}): Promise<{ entries: Entry[] }> {
  const { manifest } = await readVersion(path);
  const languages = (options.language ?? []).map((written) => languageIn(manifest, written));
  const topics = (options.topic ?? []).map((written) => oneOf(SKILL_TOPICS, written, "topic"));
  const capabilities = (options.does ?? []).map((written) => oneOf(CAPABILITIES, written, "capability"));
  const renew = `Run \`skillcorpus build --base ${manifest.name}\` to get a version that has them.`;
  if (words.trim() || capabilities.length > 0)
    requireField(manifest, "keywords", `keywords or capabilities. ${renew}`, capabilities.length > 0, options);
  if (topics.length > 0) requireField(manifest, "topic", "topic. Run `skillcorpus describe` first.", true, options);
  const isWanted = (entry: Entry): boolean =>
    (languages.length === 0 || languages.includes(entry.language)) &&
    (topics.length === 0 || topics.includes(entry.topic ?? "")) &&
    capabilities.every((each) => entry.capabilities?.includes(each));
  const vocabulary = vocabularyOf(manifest.settings.languages);
  return { entries: new WordIndex(manifest.entries, fieldsOfEntry, vocabulary).search(words, isWanted) };
}

/** An entry that lacks a field cannot be found by it, which must not pass for an answer. */
function requireField(
  { entries, name }: Manifest,
  field: keyof Entry,
  lack: string,
  isNeeded: boolean,
  options: RunOptions,
): void {
  const lacking = entries.filter((entry) => entry[field] === undefined).length;
  if (isNeeded && lacking === entries.length) throw new UsageError(`The entries of ${name} have no ${lack}`);
  if (lacking > 0) warn(options, `Of ${plural(entries.length, "entry", "entries")}, ${number(lacking)} had no ${lack}`);
}

function languageIn({ settings: { languages } }: Manifest, written: string): string {
  const named = languages.find((code) => languageName(code).toLowerCase() === written.toLowerCase());
  return named ?? oneOf(languages, written, "language of this version");
}

function oneOf(known: string[], written: string, what: string): string {
  if (known.includes(written.toLowerCase())) return written.toLowerCase();
  throw new UsageError(`"${written}" is no ${what}. Give one of ${known.join(", ")}.`);
}
