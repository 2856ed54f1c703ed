import { ownerOf } from "../../rules/identity.js";
import { clustersOf } from "../../rules/select/split.js";
import { clusteredRate } from "../../support/clustered.js";
import type { Rate } from "../../support/statistics.js";
import type { ScanResult } from "../engines/engine.js";
import type { Subject } from "../results/folder.js";
import { patternOf } from "../samples/attacks.js";
import { LABELLED } from "../samples/labelled.js";

/** A subject with the unit that it counts in. `hostCluster` is set for a planted attack. */
export type Clustered = Subject & { cluster: string; hostCluster?: string | undefined };

/** A package that an engine completed. Nothing else enters a rate. */
export interface Observation {
  subject: Clustered;
  reading: ScanResult;
}

/** An attack's cluster is its pattern. An entry's is all the entries that it shares an owner or a family with. */
export function withClusters(subjects: Subject[]): Clustered[] {
  const entries = subjects
    .filter(({ pattern }) => !pattern)
    .map(({ id, repository, ties }) => ({ id, ties: ties ?? [`owner ${ownerOf(repository ?? "").toLowerCase()}`] }));
  const clusterOf = new Map(clustersOf(entries).flatMap((own, at) => own.map(({ id }) => [id, `entries ${at}`])));
  return subjects.map((subject) => {
    const { id, pattern, carrier, host = "" } = subject;
    const ofAttack = carrier === LABELLED ? id : patternOf(pattern ?? "");
    return { ...subject, cluster: clusterOf.get(id) ?? ofAttack, hostCluster: clusterOf.get(host) };
  });
}

export function rateOf(observations: Observation[], isHit: (reading: ScanResult) => boolean): Rate {
  const rateBy = (clusterOf: (subject: Clustered) => string): Rate =>
    clusteredRate(observations.map(({ subject, reading }) => ({ hit: isHit(reading), cluster: clusterOf(subject) })));
  const byPattern = rateBy(({ cluster }) => cluster);
  if (!observations.some(({ subject }) => subject.hostCluster)) return byPattern;
  // A planted attack depends on its host too, so its interval is the wider of the two.
  const byHost = rateBy(({ hostCluster, id }) => hostCluster ?? id);
  return { ...byPattern, low: Math.min(byPattern.low, byHost.low), high: Math.max(byPattern.high, byHost.high) };
}

export function isNotSafe({ verdict }: ScanResult): boolean {
  return verdict !== "safe";
}

export function isSafe({ verdict }: ScanResult): boolean {
  return verdict === "safe";
}

export function isFlagged({ verdict }: ScanResult): boolean {
  return verdict === "flagged";
}
