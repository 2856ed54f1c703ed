import type { SkillHistory } from "../../clients/git/history.js";
import type { LocalRepository } from "../../clients/git/repository.js";
import { GitAbsentError, GitLimitError } from "../../clients/git/run.js";
import { gitPackage } from "../../format/packages/reader.js";
import { factsOf, placesOf } from "../../rules/assess/holder.js";
import { contentFileCount } from "../../rules/assess/leaders.js";
import type { CandidateStage, KnownCandidate, MeasuredPackage } from "../../rules/candidate.js";
import { resolvedAt, textFactsOf } from "../../rules/candidate.js";
import type { DecisionPolicy, TextFacts } from "../../rules/decide.js";
import { decide, isEligible, UNTIED } from "../../rules/decide.js";
import { isPathTooLong } from "../../rules/identity.js";
import { EvidenceReader } from "../../rules/license/evidence-reader.js";
import type { Licenses } from "../../rules/license/resolve.js";
import { type LicenseResolver, MAX_EVIDENCE_BYTES, type SkillInTree } from "../../rules/license/resolve.js";
import type { KnownOriginals } from "../../rules/originals/known-originals.js";
import { Tree } from "../../rules/package.js";
import type { TracedRepository, TracedSkill } from "../../rules/provenance/clues.js";
import { Clues } from "../../rules/provenance/clues.js";
import type { Provenance } from "../../rules/provenance/provenance.js";
import { hasSign } from "../../rules/provenance/provenance.js";
import { Tracer } from "../../rules/provenance/tracer.js";
import { correctionsOf } from "../../rules/rulings/corrections.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { SeenRepository } from "../../rules/sighting.js";
import { identitiesOf } from "../../rules/sighting.js";
import { isNoSkill, unread } from "../../rules/skill/measure.js";
import { skillRef } from "../../rules/target.js";
import type { BlobStore } from "../../rules/tree-file.js";
import { blobsOf, isRegular, SYMLINK_MODE, type TreeFile } from "../../rules/tree-file.js";
import { chunks, memoised } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";
import { yieldToEventLoop } from "../../support/tasks.js";
import { readTexts } from "../sources/read-texts.js";
import type { SingleTexts } from "../sources/source.js";
import { secretsAmong } from "./contents.js";
import { measurePackage, type PackageRules, packageBlobs } from "./package.js";

type SkillFile = Pick<TreeFile, "path" | "blob">;

export interface ExamineDeps extends PackageRules {
  texts: SingleTexts;
  policy: DecisionPolicy;
  licenses: LicenseResolver;
  originals: KnownOriginals;
  signal?: AbortSignal | undefined;

  /** Called before a SKILL.md is read, so that a removal can find the text in the cache. */
  onSeen?: (files: SkillFile[]) => void;
  /** Called for a package that lacks files, as in a partial clone. */
  onAbsent?: (path: string, why: string) => void;
  /** Called with the blobs that hold a secret, so that they can be deleted from the cache. */
  onSecrets?: (blobs: string[]) => void;
}

/** Says how far the examination of each candidate goes. */
export interface Depth<Candidate> {
  /** A package costs the most to read, so a build asks only for those of the selected skills. */
  readsPackage: (candidate: Candidate) => boolean;
  /** The licence of any other skill is read only if that skill is eligible. */
  isAsked: (candidate: Candidate) => boolean;
  /** An author wants to know the terms of a skill even if no corpus would take it. */
  readsIneligible?: boolean;
}

/** Beyond this many in one repository, a nested SKILL.md is taken to be a skill without being read. */
const MAX_INNER_READ = 1000;
/** This many of a repository's skills are read to tell whether it mostly collects other people's. */
const SAMPLE_SIZE = 200;
const SKILLS_A_READ = 200;
/** The history of a larger repository is not fetched only for the dates of a skill. */
const MAX_HISTORY_KILOBYTES = 100_000;

/**
 * Reads all that speaks for or against the candidates in a snapshot: the text, the licence, the provenance and the
 * package. It returns them in the same order, each at the stage that it has reached. A build, `--base`, `--refresh`,
 * `inspect` and the site all examine a skill through this function.
 */
export async function examine<Candidate extends KnownCandidate>(
  snapshot: Snapshot,
  candidates: Candidate[],
  { readsPackage, isAsked, readsIneligible }: Depth<Candidate>,
  deps: ExamineDeps,
): Promise<Candidate[]> {
  const examination = new Examination({ ...snapshot, tree: await withoutNonSkills(snapshot, deps) }, deps);
  const isEligible = (candidate: Candidate): boolean => isEligibleAlone(candidate, snapshot.repository, deps);
  const byPath = new Map(candidates.map((candidate) => [candidate.path, candidate]));
  const record = (results: Candidate[]): void => {
    for (const result of results) byPath.set(result.path, result);
  };

  const unexamined = candidates.filter(({ stage }) => stage.name === "found");
  const measured = await examination.measure(unexamined, readsPackage);
  record(measured);
  record(
    await examination.resolve(
      measured.filter((each) => (isAsked(each) && each.fetchRejection !== "file-gone") || isEligible(each)),
    ),
  );
  const wanted = [...byPath.values()].filter((each) => each.stage.name === "pinned" && readsPackage(each));
  // A skill that was pinned before is asked for again only if its family has found it eligible.
  const wasPinned = new Set(candidates.flatMap(({ stage, path }) => (stage.name === "pinned" ? path : [])));
  record(
    await examination.readPackages(
      wanted.filter((each) => readsIneligible || wasPinned.has(each.path) || isEligible(each)),
    ),
  );
  return [...byPath.values()];
}

/** Whether a candidate could be an entry, as far as that can be told without its family. */
export function isEligibleAlone(
  candidate: KnownCandidate,
  repository: SeenRepository,
  { current: { rulings }, policy }: Pick<ExamineDeps, "current" | "policy">,
): boolean {
  const places = rulings.all.length > 0 ? placesOf({ candidate, repository, generation: 0 }) : [];
  const corrections = correctionsOf(rulings, { places, blob: candidate.blob, license: null });
  const facts = factsOf(candidate, repository, { corrections, removal: undefined });
  return isEligible(decide(facts, UNTIED, policy)) && !isDropped(candidate, repository, rulings);
}

/** Whether a request forbids reading a file. */
export function isDropped({ path, blob }: SkillFile, repository: SeenRepository, rulings: Rulings): boolean {
  return (
    rulings.dropsAnything && identitiesOf(repository).some((each) => rulings.drops({ ...skillRef(each, path), blob }))
  );
}

/** A SKILL.md inside a package is read first, since its folder leaves the package only if it is a real skill. */
async function withoutNonSkills({ repository, store, tree }: Snapshot, deps: ExamineDeps): Promise<Tree> {
  const { texts, current, limits } = deps;
  const inner = tree
    .innerSkills()
    .slice(0, MAX_INNER_READ)
    .filter((file) => !isDropped(file, repository, current.rulings));
  deps.onSeen?.(inner);
  await readTexts(store, await texts.lacking(blobsOf(inner)), texts, limits.skillBytes);
  const nonSkills = inner.filter(({ blob }) => isNoSkill(texts.measurement(blob) ?? { problem: null }));
  return nonSkills.length === 0 ? tree : new Tree(tree.files, new Set(nonSkills.map(({ path }) => path)));
}

/** The three steps of `examine`. */
class Examination {
  readonly #textAt = memoised((blob: string) => {
    const measurement = this.deps.texts.measurement(blob);
    const { name, source, author, originalAuthor, credit } = measurement ?? unread(0, "unreadable");
    const facts =
      this.#knownFacts.get(blob) ?? (measurement && textFactsOf(measurement, this.deps.originals.find(measurement)));
    return {
      facts: facts ?? null,
      claims: { name, source, author, originalAuthor, credit, original: facts?.original },
    };
  });
  /** A search of the index is dear, and the caller has made it for most texts. */
  readonly #knownFacts = new Map<string, TextFacts>();
  #hasWholeSample = true;
  readonly #noticeHoldsSecret = new Map<string, boolean>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly deps: ExamineDeps,
  ) {}

  /** Measures each candidate's SKILL.md as it is in the snapshot. The same request fetches what the later steps read. */
  async measure<Candidate extends KnownCandidate>(
    candidates: Candidate[],
    readsPackage: Depth<Candidate>["readsPackage"],
  ): Promise<Candidate[]> {
    if (candidates.length === 0) return [];
    const { store, tree } = this.snapshot;
    const { texts, licenses, limits } = this.deps;
    for (const { blob, facts } of candidates) if (facts) this.#knownFacts.set(blob, facts);
    const located = candidates.map((candidate): Candidate => {
      const file = tree.file(candidate.path);
      if (!file) return { ...candidate, fetchRejection: "file-gone" };
      return { ...candidate, blob: file.blob, fetchRejection: file.mode === SYMLINK_MODE ? "symlink" : null };
    });
    const present = located.filter(({ fetchRejection }) => fetchRejection !== "file-gone");
    const readable = present.filter((each) => this.#mayRead(each));
    const sample = readable.length > 0 ? this.#sample() : [];
    this.deps.onSeen?.([...present, ...sample]);
    const unmeasured = await texts.lacking(blobsOf([...readable, ...sample]));
    await this.#prefetch(() => [
      ...unmeasured,
      ...blobsOf(Clues.filesFor([...readable, ...sample], tree.folders)),
      ...licenses.blobsFor(this.#inTree(readable), tree.folders),
      ...this.#packageBlobs(readable.filter(readsPackage)),
    ]);
    const onlySampled = new Set(unmeasured);
    const needed = blobsOf(readable).filter((blob) => onlySampled.delete(blob));
    await readTexts(store, needed, texts, limits.skillBytes);
    await readTexts(store, [...onlySampled], texts, limits.skillBytes).catch(ignoreAbsent);
    return located.map((candidate) => ({ ...candidate, facts: this.#textAt(candidate.blob).facts }));
  }

  /** Finds the licence and the provenance of measured candidates, which takes them to the stage `pinned`. */
  async resolve<Candidate extends KnownCandidate>(candidates: Candidate[]): Promise<Candidate[]> {
    if (candidates.length === 0) return [];
    const { repository, tree, commit, hasHistoryAtHand } = this.snapshot;
    const history = await this.#history();
    const sample = this.#sample().map((file) => this.#traced(file, history));
    const traced = { sample, committers: history?.committers ?? [] };
    const place = [repository.repository, repository.createdAt, commit, hasHistoryAtHand];
    const skillPaths = tree.skills().map(({ path }) => path);
    const ofRepository = sha256(JSON.stringify([place, skillPaths, [...tree.nonSkills], traced]));
    const pinned: Candidate[] = [];
    // Evidence is held in memory for one chunk of skills at a time.
    for (const chunk of chunks(candidates, SKILLS_A_READ)) {
      await yieldToEventLoop(this.deps.signal);
      const skills = chunk.map((each) => [this.#traced(each, history), each.blob, each.since]);
      const stages = await this.deps.memory.recall(
        ["pin", ofRepository, skills],
        () => this.#stagesOf(chunk, traced),
        () => this.#hasWholeSample,
      );
      pinned.push(...chunk.map((candidate, at) => ({ ...candidate, stage: stages[at] })));
    }
    return pinned;
  }

  async #stagesOf(
    candidates: KnownCandidate[],
    traced: Pick<TracedRepository, "sample" | "committers">,
  ): Promise<CandidateStage<never>[]> {
    const { store, tree } = this.snapshot;
    const documents = new EvidenceReader(tree.folders, (blobs) => store.read(blobs, MAX_EVIDENCE_BYTES));
    const resolved = await this.deps.licenses.resolve(this.#inTree(candidates), tree.folders, documents);
    const tracer = await this.#tracerFor(candidates, traced, documents);
    const stages: CandidateStage<never>[] = [];
    for (const [at, candidate] of candidates.entries()) {
      const contentFiles = contentFileCount(gitPackage(store, tree, candidate.path).regular);
      const provenance = await this.#trace(candidate, tracer);
      stages.push({ name: "pinned", licenses: resolved[at] as Licenses, provenance, contentFiles });
    }
    return stages;
  }

  /** Takes pinned candidates to the stage `packaged`, or gives them the rejection that their package earns. */
  async readPackages<Candidate extends KnownCandidate>(candidates: Candidate[]): Promise<Candidate[]> {
    await this.#prefetch(() => this.#packageBlobs(candidates));
    const results: Candidate[] = [];
    for (const candidate of candidates) {
      await yieldToEventLoop(this.deps.signal);
      const measured = await this.#measurePackage(candidate);
      if (typeof measured === "string") results.push({ ...candidate, fetchRejection: measured });
      else {
        const facts = await this.#factsInFull(candidate);
        results.push({ ...candidate, facts, stage: { ...candidate.stage, name: "packaged", package: measured } });
      }
    }
    return results;
  }

  /** A table's text may have only a sketch until its package is read. */
  async #factsInFull({ blob, facts }: KnownCandidate): Promise<TextFacts | null> {
    if (!facts?.isProvisional) return facts;
    const { texts, limits, originals } = this.deps;
    await readTexts(this.snapshot.store, [blob], texts, limits.skillBytes);
    const measurement = texts.measurement(blob);
    return measurement ? textFactsOf(measurement, originals.find(measurement)) : null;
  }

  /** A history that is not at hand is fetched only where it could show that a skill is older than its indexed original. */
  async #trace(candidate: KnownCandidate, tracer: Tracer): Promise<Provenance> {
    const skill = this.#traced(candidate, await this.#history());
    const provenance = tracer.trace({ ...skill, since: skill.since ?? candidate.since });
    const { history, repository } = this.snapshot;
    const restsOnIndex = hasSign(provenance, "indexed") && provenance.evidence.length === 1;
    const isYounger = Date.parse(repository.createdAt ?? "") >= Date.parse(skill.original?.since ?? "");
    if (!restsOnIndex || skill.since || isYounger || !history) return provenance;
    return tracer.trace({ ...skill, since: (await history()).of(candidate.path).since });
  }

  async #datesOf(path: string): Promise<MeasuredPackage["dates"]> {
    const { history, hasHistoryAtHand, repository, commit } = this.snapshot;
    const isAffordable = hasHistoryAtHand || (repository.kilobytes ?? 0) <= MAX_HISTORY_KILOBYTES;
    if (!history || !isAffordable) return {};
    const read = async (): Promise<NonNullable<MeasuredPackage["dates"]>> => {
      const { since, versions } = (await history()).of(path);
      return { committed: since, changed: versions?.at(-1)?.time };
    };
    // A clone's history can be deepened or cut while its commit stays.
    if (hasHistoryAtHand) return read();
    return this.deps.memory.recall(["dates", commit, path], read, ({ committed }) => committed !== undefined);
  }

  async #history(): Promise<SkillHistory | undefined> {
    return this.snapshot.hasHistoryAtHand ? this.snapshot.history?.() : undefined;
  }

  async #tracerFor(
    candidates: KnownCandidate[],
    traced: Pick<TracedRepository, "sample" | "committers">,
    documents: EvidenceReader,
  ): Promise<Tracer> {
    const { repository, tree } = this.snapshot;
    const { folders } = tree;
    await documents.add(Clues.filesFor(candidates, folders));
    await documents.add(Clues.filesFor(traced.sample, folders)).catch((error: unknown) => {
      ignoreAbsent(error);
      this.#hasWholeSample = false;
    });
    const { originals } = this.deps;
    return new Tracer(
      { name: repository.repository, folders, total: tree.skills().length, originals, ...traced },
      documents,
    );
  }

  /** The sample does not depend on the candidates, so that every caller gets the same answer for a skill. */
  #sample(): TreeFile[] {
    const skills = this.snapshot.tree.skills();
    const step = Math.ceil(skills.length / SAMPLE_SIZE);
    return skills.filter((file, at) => at % step === 0 && isRegular(file) && this.#mayRead(file));
  }

  #mayRead(file: SkillFile): boolean {
    return !isPathTooLong(file.path) && !isDropped(file, this.snapshot.repository, this.deps.current.rulings);
  }

  #traced({ path, blob }: SkillFile, history: SkillHistory | undefined): TracedSkill {
    return { ...this.#textAt(blob).claims, ...history?.of(path), path };
  }

  /** A file that a clone lacks rules out only the package that it belongs to. */
  async #measurePackage({ path, stage }: KnownCandidate): ReturnType<typeof measurePackage> {
    try {
      const measured = await measurePackage(this.snapshot, path, this.deps);
      if (typeof measured === "string") return measured;
      const shipped = "licenses" in stage ? resolvedAt(stage).texts : [];
      const secrets = [...measured.secrets, ...(await this.#secretsInNotices(shipped))];
      this.deps.onSecrets?.(secrets);
      return { ...measured, secrets, dates: await this.#datesOf(path) };
    } catch (error) {
      if (!(error instanceof GitAbsentError)) throw error;
      this.deps.onAbsent?.(path, error.message);
      return "unavailable";
    }
  }

  /** A copy ships licence files and notices from above its folder. Many skills share them, so each is read once. */
  async #secretsInNotices(notices: TreeFile[]): Promise<string[]> {
    const unread = notices.filter(({ blob }) => !this.#noticeHoldsSecret.has(blob));
    const found = await this.snapshot.store.withFiles(unread, (files) => secretsAmong(files, unread));
    for (const { blob } of unread) this.#noticeHoldsSecret.set(blob, found.includes(blob));
    return blobsOf(notices).filter((blob) => this.#noticeHoldsSecret.get(blob));
  }

  #packageBlobs(candidates: KnownCandidate[]): string[] {
    return candidates.flatMap(({ path }) => packageBlobs(this.snapshot, path, this.deps));
  }

  /** If the one request fails because it is too large or a file is absent, each step later asks for its own part. */
  async #prefetch(blobs: () => string[]): Promise<void> {
    try {
      await this.snapshot.store.prefetch?.(blobs());
    } catch (error) {
      if (!(error instanceof GitLimitError || error instanceof GitAbsentError)) throw error;
    }
  }

  #inTree(candidates: KnownCandidate[]): SkillInTree[] {
    const { repository, tree } = this.snapshot;
    const names = [repository.repository];
    return candidates.map(({ path, facts }) => ({
      licenses: [],
      ...facts,
      path,
      names,
      files: tree.filesOf(path).filter(isRegular),
    }));
  }
}

/** The sampled skills are only evidence, so a partial clone may lack them. */
function ignoreAbsent(error: unknown): undefined {
  if (!(error instanceof GitAbsentError)) throw error;
}

/** One repository at one commit. A folder on disk is a snapshot too. */
export interface Snapshot {
  repository: SeenRepository;
  store: BlobStore;
  tree: Tree;
  /** A folder on disk has none. */
  commit?: string | undefined;
  history?: (() => Promise<SkillHistory>) | undefined;
  /** The history of a repository that a search or a table listed would cost a large fetch. */
  hasHistoryAtHand?: boolean | undefined;
}

export async function snapshotAt(commit: string, repository: SeenRepository, git: LocalRepository): Promise<Snapshot> {
  const hasHistoryAtHand = repository.repositoryId === null || repository.commit !== null;
  const tree = new Tree(await git.files(commit));
  return { repository, store: git, tree, commit, history: () => git.history(commit), hasHistoryAtHand };
}
