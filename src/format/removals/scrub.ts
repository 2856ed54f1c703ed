import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { type SkillRef, skillRef } from "../../rules/target.js";
import type { Entry, Manifest } from "../schema.js";

// Where a version can name a repository besides its entries and candidates. Builds and redactions both filter here.

/** An item without a `place` is from a release that kept only a sentence. */
export function withoutDropped(items: Manifest["missing"], policy: RemovalPolicy): Manifest["missing"] {
  return items.filter(({ what, place = placeIn(what) }) => {
    if (!place) return true;
    return !policy.drops(place.path ? skillRef(place, place.path) : place);
  });
}

function placeIn(sentence: string): SkillRef | undefined {
  const [, repository, path] = /(?:^|\s)([\w.-]+\/[\w.-]+)(?:\/(.+))?/.exec(sentence) ?? [];
  return repository ? { host: "", repository, repositoryId: null, ownerId: null, path } : undefined;
}

export function withoutDroppedSource(entry: Entry, policy: RemovalPolicy): Entry {
  const { installedFrom, host } = entry;
  const isNamed =
    !installedFrom || !policy.drops({ host, repository: installedFrom, repositoryId: null, ownerId: null });
  return isNamed ? entry : { ...entry, installedFrom: undefined };
}
