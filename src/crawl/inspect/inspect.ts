import { lstatSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { describeLicense } from "../../format/reasons.js";
import { Removals } from "../../format/removals/store.js";
import { loadRules } from "../../format/settings/rules.js";
import { ALONE, type Decision, type Storage } from "../../rules/decide.js";
import { isSkillFile } from "../../rules/identity.js";
import { type License, LicenseResolver, licenseUnder, type Resolved } from "../../rules/license/resolve.js";
import { OUTCOMES, type Rejection } from "../../rules/outcome.js";
import type { Provenance } from "../../rules/provenance/provenance.js";
import { DuplicateIndex } from "../../rules/select/groups.js";
import { measureInTime } from "../../rules/skill/deadline.js";
import { type Measurement, type MeasureRules, unread } from "../../rules/skill/measure.js";
import { UsageError } from "../../support/errors.js";
import { isFolder } from "../../support/files.js";
import { Classifier, type KnownCandidate, UNEXAMINED } from "../decide/classifier.js";
import { Examiner } from "../pin/examiner.js";
import { type BuildOptions, resolveSettings } from "../settings.js";
import type { SingleTexts } from "../sources/source.js";
import { LocalTree } from "./local-tree.js";

/** `dir` is a corpus whose settings and languages apply. */
export type InspectOptions = Pick<BuildOptions, "dir" | "languages" | "profile" | "licensePolicy" | "limits">;

export interface Inspection
  extends Pick<Measurement, "name" | "bytes" | "language" | "shares" | "hasCodeBlocks" | "warnings"> {
  path: string;
  eligible: boolean;
  /** The rule that it breaks, as a code and in words. */
  rejection: Rejection | null;
  reason: string | null;
  languageEvidence: Measurement["evidence"];
  provenance: Provenance;
  license: License;
  /** The words that speak against a copy, and those in which a licence differs from its standard text. */
  licenseRemarks: string[];
  storage: Storage;
  storageReason: string;
}

/** What a build would make of one local file, or of every skill below a folder. It takes the same steps as a pin. */
export async function inspect(path: string, options: InspectOptions = {}): Promise<Inspection[]> {
  if (!lstatSync(path, { throwIfNoEntry: false }))
    throw new UsageError(`${path} does not exist. Give a SKILL.md or a folder of skills.`);
  const settings = await resolveSettings(options);
  const { limits } = settings;
  const rules = loadRules(settings);
  const git = { ...limits, env: process.env };
  const folder = resolve(isFolder(path) ? path : dirname(path));
  const local = await LocalTree.around(folder, isFolder(path) || isSkillFile(basename(path)), git);
  const candidates = candidatesAt(path, local);
  const repository = await local.repository(git);

  const removals = await Removals.load(settings.dir);
  const texts = new MemoryTexts(rules.measure);
  const classifier = new Classifier({ settings, license: rules.license, removals });
  const licenses = new LicenseResolver(rules.license);
  const unheard = { onSeen() {}, onAbsent() {}, onSecrets() {} };
  const deps = { texts, classifier, licenses, license: rules.license, limits, removals, ...unheard };
  const examiner = await Examiner.open({ repository, store: local, tree: local.tree }, deps);
  const pinned = await examiner.resolveLicenses(await examiner.measure(candidates, []));
  const packaged = await examiner.measurePackages(pinned.filter((each) => classifier.isEligible(each, repository)));
  const examined = [...new Map([...pinned, ...packaged].map((each) => [each.path, each])).values()];

  const restrictive = new DuplicateIndex<true>();
  for (const each of examined.filter((one) => classifier.forbidsGroupCopy(one) || resolvedOf(one).isRestrictive))
    restrictive.add(texts.measurement(each.blob)?.fingerprint ?? null, true);
  return examined.map((candidate) => {
    const measurement = texts.measurement(candidate.blob) ?? unread(0, "unreadable");
    const group = {
      ...ALONE,
      removal: removals.policy.requestForText(candidate.blob, measurement.fingerprint)?.as,
      isRestrictive: restrictive.matching(measurement.fingerprint).length > 0,
    };
    const shownPath = isFolder(path) ? join(path, relative(folder, join(local.root, candidate.path))) : path;
    const decision = classifier.decide(candidate, repository, group);
    const provenance = classifier.provenanceOf(candidate, repository, group);
    return { ...inspectionOf(shownPath, measurement, resolvedOf(candidate), decision), provenance };
  });
}

function candidatesAt(path: string, { root, tree }: LocalTree): KnownCandidate[] {
  const inTree = relative(root, resolve(path)).split(sep).join("/");
  const files = isFolder(path)
    ? tree.skills().filter((file) => !inTree || file.path.startsWith(`${inTree}/`))
    : tree.files.filter((file) => file.path === inTree);
  if (files.length === 0)
    throw new UsageError(`There is no SKILL.md in ${path}. Give a skill's folder, or a folder above some.`);

  return files.map((file) => ({ path: file.path, blob: file.blob, ...UNEXAMINED }));
}

function resolvedOf({ stage, path }: KnownCandidate): Resolved {
  if (!("licenses" in stage)) throw new Error(`${path} has no licence yet`);
  return licenseUnder(stage.provenance, stage.licenses);
}

function inspectionOf(
  path: string,
  measurement: Measurement,
  resolved: Resolved,
  decision: Decision,
): Omit<Inspection, "provenance"> {
  const { name, bytes, shares, evidence, hasCodeBlocks, warnings } = measurement;
  const rejection = decision.hidden ? "removed" : decision.rejection;
  const license = { ...resolved.license, reason: decision.reason };
  return {
    path,
    name,
    bytes,
    eligible: rejection === null,
    rejection,
    reason: rejection && OUTCOMES[rejection],
    language: decision.language,
    shares,
    languageEvidence: evidence,
    hasCodeBlocks,
    warnings,
    license,
    licenseRemarks: resolved.remarks,
    storage: decision.storage,
    storageReason: describeLicense({ license }),
  };
}

/** Measures in this thread, and keeps nothing on disk. */
class MemoryTexts implements SingleTexts {
  readonly #measurements = new Map<string, Measurement>();

  constructor(private readonly rules: MeasureRules) {}

  async lacks(blob: string): Promise<boolean> {
    return !this.#measurements.has(blob);
  }

  async add(blob: string, bytes: Uint8Array): Promise<void> {
    this.#measurements.set(blob, measureInTime(bytes, this.rules));
  }

  addOversize(blob: string, size: number): void {
    this.#measurements.set(blob, unread(size, "too-large"));
  }

  measurement(blob: string): Measurement | undefined {
    return this.#measurements.get(blob);
  }
}
