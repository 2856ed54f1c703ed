import type { Removals } from "../../format/removals/store.js";
import { type Holder, type Holding, holderBefore } from "../../rules/provenance/first-holder.js";
import type { RemovalRequest } from "../../rules/removal/request.js";
import { identitiesOf } from "../../rules/sighting.js";
import { skillRef } from "../../rules/target.js";
import { groupBy } from "../../support/collections.js";
import { type RunOptions, warn } from "../../support/progress.js";
import type { RunDb } from "../database/run/run-db.js";
import { provenanceAt } from "../database/run/stage.js";
import type { Blobs } from "../database/state/blobs.js";
import type { Grouping } from "../group/group.js";
import type { Classifier } from "./classifier.js";
import type { DecisionWriter } from "./decision-writer.js";

interface ReleaseDeps extends RunOptions {
  blobs: Blobs;
  removals: Removals;
  grouping: Grouping;
  classifier: Classifier;
  writer: DecisionWriter;
}

/** A released text is read from this many of its holders, in case one of them is gone. */
const HOLDERS_READ = 2;

/**
 * A removal request reaches other people's copies only of the requester's own work. This releases every text that
 * someone else turns out to have had first; the requester's own copy stays removed. Those texts were left unread, so
 * it returns the repositories that must be pinned to read them.
 */
export async function releaseOthersTexts(db: RunDb, deps: ReleaseDeps): Promise<number[]> {
  const { removals, grouping } = deps;
  const groups = new Set<number>();
  for (const request of removals.policy.requests) {
    for (const blob of request.entries.keys()) {
      const text = db.candidates.textOf(blob);
      if (text === undefined) continue;
      const group = grouping.of(text);
      const earlier = earlierHolder(db, group, { request, blob }, deps);
      if (!earlier) continue;
      const duplicates = db.decisions.members(group).map(({ candidate }) => db.candidates.at(candidate).blob);
      deps.blobs.unmarkPurged(removals.release(request.key, blob, duplicates));
      groups.add(group);
      const place = `${earlier.repository}/${earlier.path}`;
      warn(deps, `${place} came before a removed copy of it, so that request does not reach it.`);
    }
  }
  if (groups.size === 0) return [];
  grouping.add([]);
  await deps.writer.decideAll();
  const holders = [...groups].flatMap((group) => db.decisions.members(group));
  const visible = holders.filter(({ candidate }) => db.decisions.of(candidate)?.hidden === null);
  const byBlob = groupBy(visible, ({ candidate }) => db.candidates.at(candidate).blob);
  return [...byBlob.values()].flatMap((own) => own.slice(0, HOLDERS_READ)).map(({ repository }) => repository);
}

function earlierHolder(
  db: RunDb,
  group: number,
  { request, blob }: { request: RemovalRequest; blob: string },
  { removals, classifier }: ReleaseDeps,
): Holder | undefined {
  const requesters: Holding[] = [{ dates: request.dates.get(blob) }];
  const others: Holder[] = [];
  for (const member of db.decisions.members(group)) {
    const candidate = db.candidates.at(member.candidate);
    const repository = db.repositories.at(member.repository);
    const holder = classifier.holderOf(candidate, repository);
    const naming = identitiesOf(repository).flatMap((each) =>
      removals.policy.requestsNaming({ ...skillRef(each, holder.path), blob: holder.blob }),
    );
    const isVisible = ["public", "unchecked"].includes(repository.state) && !repository.fork;
    if (naming.some(({ key }) => key === request.key)) requesters.push(holder);
    else if (naming.length === 0 && isVisible && provenanceAt(candidate, repository.repository).kind === "own")
      others.push(holder);
  }
  return holderBefore(requesters, others);
}
