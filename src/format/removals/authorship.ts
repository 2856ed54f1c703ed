import { holderBefore } from "../../rules/provenance/first-holder.js";
import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { withDisowned } from "../../rules/removal/request.js";
import { DuplicateIndex } from "../../rules/select/groups.js";
import type { OriginalReason } from "../../rules/select/originals.js";
import type { Fingerprint } from "../../rules/skill/fingerprint.js";
import type { SkillRef } from "../../rules/target.js";
import { groupBy } from "../../support/collections.js";
import type { Entry } from "../schema.js";
import { readCandidates, type Version } from "../version.js";

// Which published texts a request reaches. It reaches other people's copies only of the requester's own work.

export interface PublishedText {
  entry: SkillRef & Pick<Entry, "id" | "blob" | "provenance" | "dates">;
  fingerprint: Fingerprint | null;
  outline?: string | undefined;
}

const SHOWS_AUTHORSHIP: string[] = [
  "preferred",
  "not-installed",
  "older",
  "not-a-collection",
] satisfies OriginalReason[];

/** The ids of requesters' skills that some version has, on evidence, as duplicates of a skill that no request names. */
export async function outrankedIn(versions: Version[], policy: RemovalPolicy): Promise<Set<string>> {
  const outranked = new Set<string>();
  for (const version of versions) {
    const originals = new Map<string, string>();
    const named = new Set<string>();
    for await (const candidate of readCandidates(version)) {
      const { id, original, originalBecause = "" } = candidate;
      if (policy.requestsNaming(candidate).length === 0) continue;
      named.add(id);
      if (original && SHOWS_AUTHORSHIP.includes(originalBecause)) originals.set(id, original);
    }
    for (const [id, original] of originals) if (!named.has(original)) outranked.add(id);
  }
  return outranked;
}

/** Makes a request for an entry that has moved reach the versions from before the move. */
export function withFormerIds(policy: RemovalPolicy, entries: Entry[]): RemovalPolicy {
  const moved = entries.filter(({ formerIds }) => formerIds);
  return policy.mapRequests((request) => {
    const ids = moved.flatMap((entry) =>
      policy.requestsNaming(entry).includes(request) ? (entry.formerIds ?? []) : [],
    );
    return { ...request, formerIds: new Set([...request.formerIds, ...ids]) };
  });
}

/** Makes each request cover the texts of its requester's own entries, and their duplicates. */
export function withPublished(
  policy: RemovalPolicy,
  published: PublishedText[],
  outranked: Set<string>,
): RemovalPolicy {
  const named = published.flatMap((text) => policy.requestsNaming(text.entry).map(({ key }) => ({ ...text, key })));
  const byRequest = groupBy(named, ({ key }) => key);
  const others = new DuplicateIndex<PublishedText["entry"]>();
  for (const { entry, fingerprint } of published)
    if (entry.provenance.kind === "own" && policy.requestsNaming(entry).length === 0) others.add(fingerprint, entry);
  const isBorrowed = ({ entry, fingerprint }: PublishedText): boolean =>
    entry.provenance.kind !== "own" ||
    outranked.has(entry.id) ||
    holderBefore([entry], others.matching(fingerprint)) !== undefined;
  const withEntries = policy.mapRequests((request) => {
    const own = byRequest.get(request.key) ?? [];
    const [entries, outlines, dates] = [new Map(request.entries), new Map(request.outlines), new Map(request.dates)];
    // A translation stays covered when its original is no longer there to show what it is.
    const derived = published.filter(({ entry }) => policy.requestsForOriginal(entry).includes(request));
    for (const { entry, fingerprint } of [...own, ...derived])
      entries.set(entry.blob, fingerprint ?? entries.get(entry.blob) ?? null);
    for (const { entry, outline } of own) {
      if (outline) outlines.set(entry.blob, outline);
      if (entry.dates) dates.set(entry.blob, entry.dates);
    }
    const borrowedBlobs = own.filter(isBorrowed).map(({ entry }) => entry.blob);
    return withDisowned({ ...request, entries, outlines, dates }, borrowedBlobs);
  });
  const texts = withEntries.requests.flatMap(({ key, entries }) =>
    [...entries].map(([blob, fingerprint]) => ({ blob, fingerprint, request: key })),
  );
  return withEntries
    .withTexts(texts)
    .withDuplicatesAmong(() => published.map(({ entry, fingerprint }) => [entry.blob, fingerprint]));
}
