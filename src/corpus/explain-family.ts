import { describeLink } from "../format/reasons.js";
import type { Candidate } from "../format/schema.js";
import { readCandidates, type Version } from "../format/version.js";
import { groupBy } from "../support/collections.js";

export interface ExplainedFamily {
  name: string;
  members: (Pick<Candidate, "id" | "repository" | "path" | "language" | "outcome"> & {
    relation?: string | undefined;
  })[];
  /** Exact and near duplicates need no link. */
  links: { from: string; to: string; evidence: string[]; reason: string }[];
}

/** Returns those of the named families that hold more than duplicates, by name. */
export async function explainFamilies(version: Version, names: Set<string>): Promise<Map<string, ExplainedFamily>> {
  const found: Candidate[] = [];
  for await (const each of names.size > 0 ? readCandidates(version) : [])
    if (names.has(each.family ?? "")) found.push(each);
  const places = new Map(found.map(({ id, repository, path }) => [id, `${repository}/${path}`]));
  const families = new Map<string, ExplainedFamily>();
  for (const [name = "", own] of groupBy(found, ({ family }) => family)) {
    const links = own.flatMap(({ id, links: all = [] }) =>
      all.map(({ to = "", place, evidence }) => ({
        from: places.get(id) ?? id,
        to: place ?? places.get(to) ?? to,
        evidence,
        reason: describeLink(evidence),
      })),
    );
    const members = own.map(({ id, repository, path, language, outcome, provenance }) => ({
      ...{ id, repository, path, language, outcome },
      relation: provenance?.relation,
    }));
    if (links.length > 0) families.set(name, { name, members, links });
  }
  return families;
}
