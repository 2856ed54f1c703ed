import { placesOf } from "../../rules/assess/holder.js";
import { identityOf, ownerHash, skillId } from "../../rules/identity.js";
import type { KnownText } from "../../rules/known-text.js";
import type { Ruling } from "../../rules/rulings/ruling.js";
import { isFollowed, keysOfRuling, namesByName, namesOneSkill } from "../../rules/rulings/ruling.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { SeenText, Work } from "../../rules/rulings/work.js";
import { adopting, follow, withPlaces } from "../../rules/rulings/work.js";
import { parseSkill } from "../../rules/skill/document.js";
import { fingerprintOf } from "../../rules/skill/fingerprint.js";
import { TargetIndex } from "../../rules/target.js";
import { append, groupBy, unique } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { Repository } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Blobs } from "../database/state/blobs.js";
import type { Text, Texts } from "../sources/source.js";
import type { RelateDeps } from "./relate.js";

interface FollowDeps {
  blobs: Pick<Blobs, "fingerprintOf">;
  texts: Pick<Texts, "measurement">;
  readBlobs: RelateDeps["readBlobs"];
  /** Gives the ids of the candidates that the newest version had. */
  earlierIds: () => Promise<Set<string>>;
}

interface Placed {
  candidate: CandidateRow;
  repository: Repository;
}

/**
 * Finds where the works that rulings were made for lie now, and which skills at their old paths are unrelated.
 * A removed text is read only to compare it. Those that turn out unrelated are returned, so that they can be measured.
 */
export async function followRulings(
  db: RunDb,
  rulings: Rulings,
  deps: FollowDeps,
): Promise<{ rulings: Rulings; spared: Text[] }> {
  const followed = rulings.all.filter(isFollowed);
  const spared: Text[] = [];
  if (followed.length === 0) return { rulings, spared };
  const { covered, byName, byOwner } = locate(db, followed, deps);
  const earlierIds = await deps.earlierIds();
  const works = new Map<Ruling, Work>();
  for (const ruling of followed) {
    const namesakes =
      covered.has(ruling) || ruling.work.owner ? [] : (byName.get(ruling) ?? []).map((each) => seenText(each, deps));
    const here = (covered.get(ruling) ?? []).filter(({ isOneSkill }) => isOneSkill);
    const seen: (SeenText & { read?: Uint8Array | undefined })[] = [];
    for (const each of here) seen.push({ ...seenText(each, deps), ...(await readIfUnknown(each, rulings, deps)) });
    const rows = new Set(here.map(({ candidate }) => candidate.row));
    const elsewhere = (byOwner.get(ruling.work.owner ?? "") ?? []).filter(({ candidate }) => !rows.has(candidate.row));
    const named = withPlaces(
      adopting(ruling.work, namesakes),
      namesakes.map(({ id }) => id),
    );
    const work = follow(
      named,
      seen,
      elsewhere.map((each) => seenText(each, deps)),
      (id) => earlierIds.has(id),
    );
    works.set(ruling, work);
    spared.push(...seen.flatMap(({ blob, read }) => (read && work.spared.has(blob) ? { blob, bytes: read } : [])));
  }
  return { rulings: rulings.map((ruling) => ({ ...ruling, work: works.get(ruling) ?? ruling.work })), spared };
}

/** Returns the candidates that each ruling covers or may mean by name, and all those of the owners whose works are followed. */
function locate(
  db: RunDb,
  followed: Ruling[],
  { texts }: FollowDeps,
): {
  covered: Map<Ruling, (Placed & { isOneSkill: boolean })[]>;
  byName: Map<Ruling, Placed[]>;
  byOwner: Map<string, Placed[]>;
} {
  const index = new TargetIndex<Ruling>();
  for (const ruling of followed) index.add(keysOfRuling(ruling), ruling);
  const owners = new Set(followed.map(({ work }) => work.owner));
  const unseen = groupBy(
    followed.filter(({ work }) => !work.owner),
    ({ target }) => (target.kind === "repository" ? target.repository.toLowerCase() : ""),
  );
  const found: ReturnType<typeof locate> = { covered: new Map(), byName: new Map(), byOwner: new Map() };
  const note = (placed: Placed, owner: string): void => {
    const { candidate, repository } = placed;
    const places = placesOf({ ...placed, generation: 0 });
    for (const ruling of unique(places.flatMap((place) => index.covering(place))))
      append(found.covered, ruling, { ...placed, isOneSkill: places.some((place) => namesOneSkill(ruling, place)) });
    for (const ruling of unseen.get(repository.repository.toLowerCase()) ?? [])
      if (
        namesByName(ruling.target, {
          ...repository,
          path: candidate.path,
          name: texts.measurement(candidate.blob)?.name,
        })
      )
        append(found.byName, ruling, placed);
    if (owners.has(owner)) append(found.byOwner, owner, placed);
  };
  for (const repository of db.repositories.all()) {
    const owner = ownerHash(repository);
    for (const candidate of db.candidates.of(repository.row)) note({ candidate, repository }, owner);
  }
  return found;
}

function seenText({ candidate: { path, blob }, repository }: Placed, { blobs, texts }: FollowDeps): SeenText {
  const { fingerprint = blobs.fingerprintOf(blob), bytes } = texts.measurement(blob) ?? {};
  return { ...identityOf(repository), id: skillId(repository, path), path, blob, fingerprint, bytes };
}

/** A text that cannot be read counts as the work, which is the safe side for a removal. */
async function readIfUnknown(
  { candidate: { blob }, repository }: Placed,
  rulings: Rulings,
  { texts, readBlobs }: FollowDeps,
): Promise<Partial<KnownText> & { read?: Uint8Array }> {
  const isKnown = texts.measurement(blob) || rulings.dropsText(blob);
  if (isKnown || repository.state !== "public" || rulings.drops(repository)) return {};
  const read = (await readBlobs(repository, [blob])).get(blob);
  return read ? { read, bytes: read.length, fingerprint: fingerprintOf(parseSkill(decode(read).text).body) } : {};
}
