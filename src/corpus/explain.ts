import { existsSync } from "node:fs";
import { join } from "node:path";
import { decisionsOn, describeLicense, describeOriginal, describeOutcome } from "../format/reasons.js";
import { shippedRemovals } from "../format/removals/shipped.js";
import { loadRulings } from "../format/rulings.js";
import type { Candidate, Entry } from "../format/schema.js";
import { DEFAULT_DIR, FILES, listVersions, readCandidates, readVersion, type Version } from "../format/version.js";
import type { RemovalMode } from "../rules/rulings/list.js";
import { Rulings } from "../rules/rulings/rulings.js";
import { keysOfSkill, keysOfTarget, requireTarget, type SkillRef, type Target } from "../rules/target.js";
import { UsageError } from "../support/errors.js";
import { type ExplainedFamily, explainFamilies } from "./explain-family.js";
import { resolveSkillName } from "./find-target.js";

export interface ExplainOptions {
  /** A corpus, or one version of it. */
  dir?: string | undefined;
  /** The default is the newest version. */
  name?: string | undefined;
}

export interface Explanation {
  version: string;
  /** Set if a removal request covers the target. */
  removal: RemovalMode | null;
  skills: ExplainedSkill[];
  /** The families of those skills that hold more than duplicates. */
  families: ExplainedFamily[];
  /** The corpus's other versions that hold entries of the target. */
  alsoIn: { version: string; entries: number; copies: number }[];
}

export interface ExplainedSkill
  extends Pick<
    Candidate,
    "id" | "repository" | "path" | "language" | "provisional" | "outcome" | "duplicateOf" | "family" | "template"
  > {
  reason: string;
  /** The member that stands for its group, and why. For an entry that has duplicates, that is the entry itself. */
  original?: { id: string; place: string; isEntry: boolean; reason: string } | undefined;
  /** For an entry. */
  storage?: Entry["storage"];
  storageReason?: string;
  /** What the curator decided of it, with the reasons. */
  decisions?: string[];
  license?: Entry["license"];
  provenance?: Entry["provenance"];
  /** Set if a request made after this version covers the skill. */
  removal?: RemovalMode | undefined;
}

/** Why each skill that a target names is in or out of a version, from that version's files. */
export async function explain(written: string, { dir = DEFAULT_DIR, name }: ExplainOptions = {}): Promise<Explanation> {
  const asked = requireTarget(written);
  const version = await chooseVersion(dir, name);
  const targets = await resolveSkillName(asked, async () => [version]);
  const [target = asked] = targets;
  const pending = dir.endsWith(".json") ? new Rulings() : await loadRulings(dir);
  const skills = (await Promise.all(targets.map((each) => explainSkills(version, each, pending)))).flat();
  const rulings = pending.including(await shippedRemovals(version.folder));
  const isRedacted = target.kind === "id" && version.manifest.tombstones.some(({ id }) => id === target.id);
  const removal = isRedacted
    ? "drop"
    : (rulings.modeForKeys(keysAbove(target)) ?? (await removalInOlder(dir, target, rulings)));
  const others = dir.endsWith(".json") ? [] : await listVersions(dir);
  const alsoIn = others.flatMap(({ manifest }) => {
    const own = manifest.name === version.manifest.name ? [] : manifest.entries.filter(coveredBy(target));
    const copies = own.filter(({ storage }) => storage === "copy").length;
    return own.length > 0 ? { version: manifest.name, entries: own.length, copies } : [];
  });
  const families = await explainFamilies(version, new Set(skills.flatMap(({ family }) => family ?? [])));
  return { version: version.manifest.name, removal: removal ?? null, skills, families: [...families.values()], alsoIn };
}

/** The entries come first. */
async function explainSkills(version: Version, target: Target, pending: Rulings): Promise<ExplainedSkill[]> {
  const entries = new Map(version.manifest.entries.map((entry) => [entry.id, entry]));
  const candidates = await candidatesNamed(version, target);
  const originals = candidates.map(({ id, original, originalBecause }) => {
    const because = originalBecause ?? entries.get(id)?.originalBecause;
    return because ? { id: original ?? id, reason: describeOriginal(because) } : undefined;
  });
  const places = await placesOf(version, new Set(originals.flatMap((original) => original?.id ?? [])));
  const skills = candidates.map((candidate, at): ExplainedSkill => {
    const { id, repository, path, language, provisional, outcome, duplicateOf, family, template } = candidate;
    const entry = entries.get(id);
    const original = originals[at];
    return {
      ...{ id, repository, path, language, provisional, outcome, duplicateOf, family, template },
      reason: describeOutcome(candidate),
      ...(entry && {
        storage: entry.storage,
        storageReason: describeLicense(entry),
        license: entry.license,
        decisions: decisionsOn(entry),
      }),
      provenance: entry?.provenance ?? candidate.provenance,
      removal: pending.modeFor(candidate),
      original: original && {
        ...original,
        place: places.get(original.id) ?? original.id,
        isEntry: entries.has(original.id),
      },
    };
  });
  return skills.sort((a, b) => Number(b.outcome === "selected") - Number(a.outcome === "selected"));
}

/** A manifest that stands alone has only its entries. */
async function candidatesNamed(version: Version, target: Target): Promise<Candidate[]> {
  const covers = coveredBy(target);
  const all = existsSync(join(version.folder, FILES.candidates))
    ? readCandidates(version)
    : version.manifest.entries.map((entry): Candidate => ({ ...entry, outcome: "selected" }));
  const named: Candidate[] = [];
  for await (const candidate of all) {
    const names = candidate.formerly ? [candidate.repository, candidate.formerly] : [candidate.repository];
    if (names.some((repository) => covers({ ...candidate, repository }))) named.push(candidate);
  }
  return named;
}

/** Only an original that is no entry takes a second pass over the candidates. */
async function placesOf(version: Version, ids: Set<string>): Promise<Map<string, string>> {
  const places = new Map<string, string>();
  const note = ({ id, repository, path }: Entry | Candidate): void => {
    if (ids.has(id)) places.set(id, `${repository}/${path}`);
  };
  version.manifest.entries.forEach(note);
  if (places.size < ids.size) for await (const candidate of readCandidates(version)) note(candidate);
  return places;
}

async function chooseVersion(dir: string, name: string | undefined): Promise<Version> {
  if (name !== undefined) return readVersion(join(dir, name));
  if (dir.endsWith(".json") || existsSync(join(dir, FILES.manifest))) return readVersion(dir);
  const [newest] = await listVersions(dir);
  if (!newest) throw new UsageError(`There is no corpus version in ${dir}. Give the corpus's folder with --dir.`);
  return newest;
}

function coveredBy(target: Target): (skill: SkillRef) => boolean {
  const keys = new Set(keysOfTarget(target));
  return (skill) => keysOfSkill(skill).some((key) => keys.has(key));
}

/** The keys of every request that would cover the whole of a target: its own, its repository's, its owner's. */
function keysAbove(target: Target): string[] {
  if (target.kind === "id") return keysOfTarget(target);
  const repository = target.kind === "owner" ? `${target.owner}/` : target.repository;
  const place: SkillRef = {
    host: target.host ?? "",
    repository,
    repositoryId: null,
    ownerId: null,
    path: target.kind === "owner" ? undefined : (target.path ?? undefined),
  };
  return keysOfSkill(place);
}

/** A skill that was removed by its id and is asked about by URL, or the reverse, is known only to an older version. */
async function removalInOlder(dir: string, target: Target, rulings: Rulings): Promise<RemovalMode | undefined> {
  if (target.kind === "owner" || (target.kind === "repository" && !target.path) || dir.endsWith(".json"))
    return undefined;
  const modes = (await listVersions(dir))
    .flatMap(({ manifest }) => manifest.entries)
    .filter(coveredBy(target))
    .map((entry) => rulings.modeFor(entry));
  return modes.every(Boolean) ? modes[0] : undefined;
}
