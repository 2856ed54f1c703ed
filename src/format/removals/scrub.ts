import type { Rulings } from "../../rules/rulings/rulings.js";
import { type SkillRef, skillRef } from "../../rules/target.js";
import type { Candidate, Manifest } from "../schema.js";

// Where a version can name a repository besides its entries and candidates. Builds and redactions both filter here.

/** An item without a `place` is from a release that kept only a sentence. */
export function withoutDropped(items: Manifest["missing"], rulings: Rulings): Manifest["missing"] {
  return items.filter(({ what, place = placeIn(what) }) => {
    if (!place) return true;
    return !rulings.drops(place.path ? skillRef(place, place.path) : place);
  });
}

function placeIn(sentence: string): SkillRef | undefined {
  const [, repository, path] = /(?:^|\s)([\w.-]+\/[\w.-]+)(?:\/(.+))?/.exec(sentence) ?? [];
  return repository ? { host: "", repository, repositoryId: null, ownerId: null, path } : undefined;
}

/** An entry that only credits a requester stays, and no longer names them. */
export function withoutDroppedSource<Skill extends Pick<Candidate, "host" | "provenance">>(
  entry: Skill,
  rulings: Rulings,
): Skill {
  const { provenance, host } = entry;
  if (!provenance) return entry;
  const isDropped = (repository: string | undefined): boolean =>
    repository !== undefined && rulings.drops({ host, repository, repositoryId: null, ownerId: null });
  const names = [provenance.upstream, provenance.author && `${provenance.author}/`];
  if (!names.some(isDropped)) return entry;
  return { ...entry, provenance: { kind: provenance.kind, evidence: provenance.evidence } };
}
