import { ownerOf } from "../../rules/identity.js";
import type { Provenance } from "../../rules/provenance/provenance.js";
import { isPresumed, mayBeOwn } from "../../rules/provenance/provenance.js";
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

/** Returns a row for each entry whose family has several. It says of each what the entry's own provenance does. */
export function familyRows(entries: Entry[]): string[][] {
  const families = [
    ...groupBy(
      entries.filter(({ family }) => family),
      ({ family }) => family,
    ).values(),
  ];
  return families.flatMap((members) => {
    const owners = new Set(
      members.filter(({ provenance }) => mayBeOwn(provenance)).map(({ repository }) => ownerOf(repository)),
    );
    const isOwn = ({ provenance }: Entry): number => Number(mayBeOwn(provenance));
    return (members.length > 1 ? members.toSorted((a, b) => isOwn(b) - isOwn(a)) : []).map(
      ({ family = "", name, language, repository, provenance }, at) => [
        at === 0 ? family : "",
        name,
        languageName(language),
        repository,
        placeInFamily(provenance, owners.size),
      ],
    );
  });
}

function placeInFamily(provenance: Provenance, ownOwners: number): string {
  const { kind, relation, upstream } = provenance;
  if (mayBeOwn(provenance))
    return ownOwners > 1 || kind === "unknown" ? "not known to be made from another member" : "its owner's own";
  const source = `${relation ? "of" : "from"} ${upstream ?? "a source that is not named"}`;
  return `${isPresumed(provenance) ? "presumably a " : ""}${relation ?? kind} ${source}`;
}
