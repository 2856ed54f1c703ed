import type { Rules } from "../../format/settings/rules.js";
import { ALONE, type Decision } from "../../rules/decide.js";
import { LicenseResolver, type Resolved } from "../../rules/license/resolve.js";
import type { Provenance } from "../../rules/provenance/provenance.js";
import type { CurrentPolicy } from "../../rules/removal/policy.js";
import { withoutRandomValues } from "../../rules/secrets/random.js";
import { DuplicateIndex } from "../../rules/select/groups.js";
import { measureAllInTime } from "../../rules/skill/deadline.js";
import { type Measurement, type MeasureRules, unread } from "../../rules/skill/measure.js";
import type { TreeFile } from "../../rules/tree-file.js";
import { unique } from "../../support/collections.js";
import { resolvedAt } from "../database/run/stage.js";
import { Classifier, type KnownCandidate, UNEXAMINED } from "../decide/classifier.js";
import type { Settings } from "../settings.js";
import type { SingleTexts, Text } from "../sources/source.js";
import { examine } from "./examine.js";
import type { Snapshot } from "./snapshot.js";

/** What a build would find and decide for one skill, if its repository were the only source. */
export interface Verdict {
  path: string;
  measurement: Measurement;
  resolved: Resolved;
  provenance: Provenance;
  decision: Decision;
}

/** Examines and decides some skills of a snapshot without a cache or a database, as `inspect` and the site need. */
export async function examineWithoutCorpus(
  snapshot: Snapshot,
  files: Pick<TreeFile, "path" | "blob">[],
  { settings, rules, removals }: { settings: Settings; rules: Rules; removals: CurrentPolicy },
): Promise<Verdict[]> {
  const { repository } = snapshot;
  const { license } = rules;
  const texts = new MemoryTexts(rules.measure);
  const classifier = new Classifier({ settings, license, removals });
  const examined = await examine(
    snapshot,
    files.map(({ path, blob }): KnownCandidate => ({ path, blob, ...UNEXAMINED })),
    { readsPackage: () => true, resolvesIneligible: true },
    { ...rules, texts, classifier, licenses: new LicenseResolver(license), limits: settings.limits, removals },
  );

  const closedTexts = new DuplicateIndex<true>();
  for (const each of examined.filter((one) => classifier.forbidsGroupCopy(one) || resolvedOf(one).isRestrictive))
    closedTexts.add(texts.measurement(each.blob)?.fingerprint ?? null, true);
  return examined.map((candidate) => {
    const measurement = texts.measurement(candidate.blob) ?? unread(0, "unreadable");
    const group = {
      ...ALONE,
      removal: removals.policy.requestForText(candidate.blob, measurement.fingerprint)?.as,
      isRestrictive: closedTexts.matching(measurement.fingerprint).length > 0,
    };
    const decision = classifier.decide(candidate, repository, group);
    const hasSecret = decision.reason === "holds-secret";
    return {
      path: candidate.path,
      measurement: hasSecret
        ? { ...measurement, name: measurement.name && withoutRandomValues(measurement.name) }
        : measurement,
      resolved: resolvedOf(candidate),
      provenance: classifier.provenanceOf(candidate, repository, group),
      decision,
    };
  });
}

function resolvedOf({ stage, path }: KnownCandidate): Resolved {
  if (!("licenses" in stage)) throw new Error(`${path} has no licence yet`);
  return resolvedAt(stage);
}

/** Measures in this thread, and keeps nothing on disk. */
class MemoryTexts implements SingleTexts {
  readonly #measurements = new Map<string, Measurement>();

  constructor(private readonly rules: MeasureRules) {}

  async lacking(blobs: string[]): Promise<string[]> {
    return unique(blobs).filter((blob) => !this.#measurements.has(blob));
  }

  async add(texts: Text[]): Promise<void> {
    const measured = measureAllInTime(
      texts.map(({ bytes }) => bytes),
      this.rules,
    );
    for (const [at, { blob }] of texts.entries()) this.#measurements.set(blob, measured[at] as Measurement);
  }

  addOversize(blob: string, size: number): void {
    this.#measurements.set(blob, unread(size, "too-large"));
  }

  measurement(blob: string): Measurement | undefined {
    return this.#measurements.get(blob);
  }
}
