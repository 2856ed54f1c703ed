import { isGitFailure } from "../../clients/git/run.js";
import { bindToPublished } from "../../format/bindings.js";
import type { Removals } from "../../format/removals/store.js";
import { readCandidates, type Version } from "../../format/version.js";
import { identityOf, skillId } from "../../rules/identity.js";
import type { Limits } from "../../rules/limits.js";
import { keysOfRequest } from "../../rules/removal/request.js";
import {
  type Binding,
  namesOneSkill,
  ownerHash,
  type SeenText,
  UNBOUND,
  withMoves,
  withSeen,
} from "../../rules/select/binding.js";
import { identitiesOf } from "../../rules/sighting.js";
import { parseSkill } from "../../rules/skill/document.js";
import { type Fingerprint, fingerprintOf } from "../../rules/skill/fingerprint.js";
import { keysOfTarget, skillRef, type Target, TargetIndex } from "../../rules/target.js";
import { append } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { Repository } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Blobs } from "../database/state/blobs.js";
import type { Open } from "../sources/plan.js";
import type { Texts } from "../sources/source.js";
import type { Corrections } from "./corrections.js";

interface FollowDeps {
  removals: Removals;
  corrections: Corrections;
  blobs: Blobs;
  texts: Texts;
  open: Open;
  limits: Limits;
  /** These come newest first. */
  versions: Version[];
}

/** A removal request, an exclusion or a correction, as far as following its work goes. */
interface Followed {
  target: Target;
  keys: string[];
  binding: Binding;
  record: (binding: Binding) => void;
}

interface Placed {
  candidate: CandidateRow;
  repository: Repository;
}

/** Ties the curator's rules to their works, by the lock file or else by the versions that she had before her. */
export async function bindCorrections(
  corrections: Corrections,
  stored: Map<string, Binding>,
  { versions, blobs }: Pick<FollowDeps, "versions" | "blobs">,
): Promise<void> {
  const rules = corrections.followed();
  const unbound = rules.filter(({ key }) => !stored.has(key));
  const found = await bindToPublished(
    unbound.map(({ target, madeFor }) => ({ target, keys: keysOfTarget(target), blob: madeFor })),
    versions,
    (blob) => blobs.fingerprintOf(blob),
  );
  for (const rule of rules) corrections.bind(rule.key, stored.get(rule.key) ?? found[unbound.indexOf(rule)] ?? UNBOUND);
}

/**
 * Finds where the works that decisions were made for lie now, and which skills at their old paths are unrelated.
 * A removed text is read only to compare it, and is not kept.
 */
export async function followDecisions(db: RunDb, deps: FollowDeps): Promise<void> {
  const { removals, corrections } = deps;
  const all: Followed[] = [
    ...removals.policy.requests.map((request) => ({
      ...request,
      keys: keysOfRequest(request),
      record: (binding: Binding) => removals.learnBinding(request.key, binding),
    })),
    ...corrections.followed().map(({ key, target }) => ({
      target,
      keys: corrections.keysOf(key, target),
      binding: corrections.bindings.get(key) ?? UNBOUND,
      record: (binding: Binding) => corrections.bind(key, binding),
    })),
  ];
  const decisions = all.filter(({ target }) => target.kind === "id" || (target.kind === "repository" && target.path));
  if (decisions.length === 0) return;
  const { named, byOwner } = locate(db, decisions);
  const known = await idsIn(deps.versions[0]);
  for (const decision of decisions) {
    const here = named.get(decision) ?? [];
    const seen: (SeenText & { bytes?: Uint8Array | undefined })[] = [];
    for (const each of here) seen.push({ ...seenText(each, deps), ...(await readIfUnknown(each, deps)) });
    const binding = withSeen(decision.binding, seen);
    const others = (byOwner.get(binding.owner ?? "") ?? []).filter((each) => !here.includes(each));
    const hasLeft = !seen.some(({ blob }) => binding.texts.has(blob));
    decision.record(
      withMoves(
        binding,
        others.map((each) => seenText(each, deps)),
        { hasLeft, wasThere: (id) => known.has(id) },
      ),
    );
    await deps.texts.add(seen.flatMap(({ blob, bytes }) => (bytes && binding.spared.has(blob) ? { blob, bytes } : [])));
  }
}

/** Returns the candidates that each decision names, and all those of the owners whose works are followed. */
function locate(db: RunDb, decisions: Followed[]): { named: Map<Followed, Placed[]>; byOwner: Map<string, Placed[]> } {
  const index = new TargetIndex<Followed>();
  for (const decision of decisions) index.add(decision.keys, decision);
  const owners = new Set(decisions.map(({ binding }) => binding.owner));
  const [named, byOwner] = [new Map<Followed, Placed[]>(), new Map<string, Placed[]>()];
  for (const repository of db.repositories.all()) {
    const owner = ownerHash(repository);
    for (const candidate of db.candidates.of(repository.row)) {
      const placed = { candidate, repository };
      const places = identitiesOf(repository).map((each) => ({
        ...skillRef(each, candidate.path),
        ...candidate.lineage,
      }));
      const naming = new Set(
        places.flatMap((place) =>
          index
            .covering(place)
            .filter((each) => namesOneSkill(each.target, place) || each.keys.includes(`id ${place.id}`)),
        ),
      );
      for (const decision of naming) append(named, decision, placed);
      if (owners.has(owner)) append(byOwner, owner, placed);
    }
  }
  return { named, byOwner };
}

function seenText({ candidate: { path, blob }, repository }: Placed, { blobs, texts }: FollowDeps): SeenText {
  const fingerprint = texts.measurement(blob)?.fingerprint ?? blobs.fingerprintOf(blob);
  return { ...identityOf(repository), id: skillId(repository, path), path, blob, fingerprint };
}

/** A text that cannot be read counts as the work, which is the safe side for a removal. */
async function readIfUnknown(
  { candidate: { blob }, repository }: Placed,
  deps: FollowDeps,
): Promise<{ bytes?: Uint8Array | undefined; fingerprint?: Fingerprint | null }> {
  const { limits, texts, open, removals } = deps;
  const isKnown = texts.measurement(blob) || removals.policy.dropsText(blob);
  if (isKnown || repository.state !== "public" || removals.policy.drops(repository)) return {};
  try {
    const bytes = (await open(repository).read([blob], limits.skillBytes)).get(blob);
    if (!bytes) return {};
    const { body } = parseSkill(decode(bytes).text, limits);
    return { bytes, fingerprint: fingerprintOf(body) };
  } catch (error) {
    if (!isGitFailure(error)) throw error;
    return {};
  }
}

async function idsIn(version: Version | undefined): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { id } of version ? readCandidates(version) : []) ids.add(id);
  return ids;
}
