import { groupBy } from "../../support/collections.js";

interface Listed {
  id: string;
  language: string;
  family?: string | undefined;
  possibleTranslations?: string[] | undefined;
}

/** Gives each entry the ids of its family's entries in other languages. An entry without a family keeps those that are left. */
export function withTranslations<Entry extends Listed>(entries: Entry[]): Entry[] {
  const ids = new Set(entries.map(({ id }) => id));
  const byFamily = groupBy(entries, ({ family }) => family);
  return entries.map((entry) => {
    const relatives = (byFamily.get(entry.family) ?? []).filter(({ language }) => language !== entry.language);
    const others = entry.family
      ? relatives.map(({ id }) => id)
      : (entry.possibleTranslations ?? []).filter((id) => ids.has(id));
    return { ...entry, possibleTranslations: others.length > 0 ? others : undefined };
  });
}
