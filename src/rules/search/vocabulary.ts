import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as french } from "@orama/stemmers/french";
import { stemmer as german } from "@orama/stemmers/german";
import { stemmer as portuguese } from "@orama/stemmers/portuguese";
import { stemmer as russian } from "@orama/stemmers/russian";
import { stemmer as spanish } from "@orama/stemmers/spanish";
import { stemmer as ukrainian } from "@orama/stemmers/ukrainian";
import { stopWords } from "./stop-words.js";
import type { Vocabulary } from "./word-index.js";

/** The Snowball stemmers, by language code. Each name is that of its module. */
const STEMMERS: Record<string, Record<string, (word: string) => string>> = {
  en: { english },
  de: { german },
  ru: { russian },
  uk: { ukrainian },
  es: { spanish },
  fr: { french },
  pt: { portuguese },
};

/** Skills in every language have English names. */
export function stemmersFor(languages: string[]): Record<string, (word: string) => string> {
  return Object.assign({}, ...["en", ...languages].map((code) => STEMMERS[code]));
}

export function vocabularyOf(languages: string[]): Vocabulary {
  return { stemmers: Object.values(stemmersFor(languages)), stopWords: stopWords() };
}
