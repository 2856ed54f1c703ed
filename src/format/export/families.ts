import { groupBy } from "../../support/collections.js";
import { percent } from "../../support/text.js";
import type { Entry, Manifest } from "../schema.js";
import { languageName } from "./facts.js";

export const FAMILIES_NOTE =
  "A family is one text with its copies, older versions, revisions and translations. A template is a list of headings " +
  "that many different skills share. A translation or a revision is counted where another owner wrote the original.";

export const KINDS_OF_WORK = {
  own: "Evidence ties it to its repository's owner",
  unknown: "Nothing shows who wrote it, and nothing shows that it came from elsewhere",
  derived: "It is a translation or a revision of another owner's skill",
  borrowed: "Evidence names another source, or another owner had the text first",
  collected: "Its repository mostly gathers other people's skills",
};

/** Returns the share of translations and templates in each language, or null for a version that records no families. */
export function familyShares({ entries }: Manifest): { header: string[]; rows: string[][] } | null {
  if (!entries.some(({ family }) => family)) return null;
  const measures: [title: string, holds: (entry: Entry) => unknown][] = [
    ["Translations", ({ provenance }) => provenance.relation === "translation"],
    ["Revisions", ({ provenance }) => provenance.relation === "revision"],
    ["From a template", ({ template }) => template],
    [
      "Description in another language",
      ({ language, descriptionLanguage }) => (descriptionLanguage ?? language) !== language,
    ],
  ];
  const rows = [...groupBy(entries, ({ language }) => language)].map(([language, own]) => {
    const counts = measures.map(([, holds]) => own.filter(holds).length);
    return [
      languageName(language),
      String(own.length),
      ...counts.map((count) => `${count} (${percent(count / own.length)})`),
    ];
  });
  return { header: ["Language", "Entries", ...measures.map(([title]) => title)], rows };
}
