import { type Dates, precedes } from "../../rules/provenance/dates.js";
import type { Holder } from "../../rules/provenance/duplicates.js";
import type { RemovalRequest } from "../../rules/removal/request.js";
import { identitiesOf } from "../../rules/sighting.js";
import { skillRef } from "../../rules/target.js";
import { warn } from "../../support/progress.js";
import type { BuildContext } from "../context.js";
import { provenanceAt } from "../database/run/stage.js";

type Deps = Pick<BuildContext, "db" | "cache" | "removals" | "grouping" | "classifier" | "onProgress">;

/**
 * Ends a request's reach over any text that another owner turns out to have had before the requester.
 * The requester's own copy stays removed. Returns whether any request now covers less.
 */
export function disownBorrowed(deps: Deps): boolean {
  const { db, cache, removals, grouping } = deps;
  const before = removals.policy;
  for (const request of before.requests) {
    for (const blob of request.entries.keys()) {
      const text = db.candidates.textOf(blob);
      const earlier = text === undefined ? undefined : earlierHolder(grouping.of(text), request, blob, deps);
      if (!earlier) continue;
      removals.disown(request.key, blob);
      cache.blobs.unmarkPurged(request.key);
      warn(
        deps,
        `${earlier.repository}/${earlier.path} came before a removed copy of it, so that request does not reach it.`,
      );
    }
  }
  return removals.policy !== before;
}

function earlierHolder(group: number, request: RemovalRequest, blob: string, deps: Deps): Holder | undefined {
  const { db, removals, classifier } = deps;
  const requesters: Dates[] = [request.dates.get(blob) ?? {}];
  const others: Holder[] = [];
  for (const member of db.decisions.members(group)) {
    const [candidate, repository] = [db.candidates.at(member.candidate), db.repositories.at(member.repository)];
    const holder = classifier.holderOf(candidate, repository);
    const naming = identitiesOf(repository).flatMap((each) =>
      removals.policy.requestsNaming(skillRef(each, holder.path)),
    );
    const isVisible = ["public", "unchecked"].includes(repository.state) && !repository.fork;
    if (naming.some(({ key }) => key === request.key)) requesters.push(holder.dates);
    else if (naming.length === 0 && isVisible && provenanceAt(candidate, repository.repository).kind === "own")
      others.push(holder);
  }
  const isEarlier = ({ dates }: Holder): boolean =>
    requesters.some((theirs) => precedes(dates, theirs)) && !requesters.some((theirs) => precedes(theirs, dates));
  return others.find(isEarlier);
}
