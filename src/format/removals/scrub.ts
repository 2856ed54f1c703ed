import { skillId } from "../../rules/identity.js";
import type { SkillRef } from "../../rules/target.js";
import type { Entry, Manifest } from "../schema.js";

// Where a version can name a repository besides its entries and candidates. Builds and redactions both filter here.

/** An item without a `place` is from a release that kept only a sentence. */
export function withoutDropped(
  items: Manifest["missing"],
  isDropped: (place: SkillRef) => boolean,
): Manifest["missing"] {
  const placeIn = (sentence: string): SkillRef | undefined => {
    const [, repository, path] = /(?:^|\s)([\w.-]+\/[\w.-]+)(?:\/(.+))?/.exec(sentence) ?? [];
    return repository ? { host: "", repository, repositoryId: null, ownerId: null, path } : undefined;
  };
  return items.filter(({ what, place = placeIn(what) }) => {
    if (!place) return true;
    return !isDropped(place.path ? { ...place, id: skillId(place, place.path) } : place);
  });
}

export function withoutDroppedSource(entry: Entry, isDropped: (place: SkillRef) => boolean): Entry {
  const { installedFrom, host } = entry;
  const isNamed = !installedFrom || !isDropped({ host, repository: installedFrom, repositoryId: null, ownerId: null });
  return isNamed ? entry : { ...entry, installedFrom: undefined };
}
