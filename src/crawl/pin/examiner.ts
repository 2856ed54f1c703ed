import { GitAbsentError, GitLimitError } from "../../clients/git/run.js";
import { gitPackage } from "../../format/packages/reader.js";
import { isPathTooLong } from "../../rules/identity.js";
import { EvidenceReader, type ReadBlobs } from "../../rules/license/evidence-reader.js";
import { type LicenseResolver, MAX_EVIDENCE_BYTES, type SkillInTree } from "../../rules/license/resolve.js";
import type { Rejection } from "../../rules/outcome.js";
import { Tree } from "../../rules/package.js";
import { type TracedSkill, Tracer } from "../../rules/provenance/tracer.js";
import { contentFileCount } from "../../rules/select/originals.js";
import { isNoSkill, type Measurement, unread } from "../../rules/skill/measure.js";
import { blobsOf, isRegular, SYMLINK_MODE, type TreeFile } from "../../rules/tree-file.js";
import { chunks } from "../../support/collections.js";
import { type MeasuredPackage, textFactsOf } from "../database/run/stage.js";
import type { Classifier, KnownCandidate } from "../decide/classifier.js";
import { lackingAmong, readTexts } from "../sources/read-texts.js";
import type { SingleTexts } from "../sources/source.js";
import { measurePackage, type PackageRules, packageBlobs, type Snapshot } from "./package.js";

export interface ExaminerDeps extends PackageRules {
  texts: SingleTexts & { measurement: (blob: string) => Measurement | undefined };
  classifier: Classifier;
  licenses: LicenseResolver;
  /** It is told of each SKILL.md before that is read, so that a removal can find the text again. */
  onSeen: (files: Pick<TreeFile, "path" | "blob">[]) => void;
  /** It is told of a package that lacks files, as in a partial clone. */
  onAbsent: (path: string, why: string) => void;
  /** It is told of the blobs that hold a secret, so that they can be taken out of the cache. */
  onSecrets: (blobs: string[]) => void;
}

const SKILLS_A_READ = 200;
/** Past so many in one repository, a nested SKILL.md is taken to be a skill unread. */
const MAX_INNER_READ = 1000;

/** So many of a repository's skills show whether it mostly gathers. */
const SAMPLED = 200;

/** Measures candidates as they are in one tree, with their licences and packages. A build and `inspect` both use it. */
export class Examiner {
  private constructor(
    private readonly snapshot: Snapshot,
    private readonly deps: ExaminerDeps,
  ) {}

  /** A SKILL.md inside a package has to be read first, to tell whether its folder is a skill of its own. */
  static async open(snapshot: Snapshot, deps: ExaminerDeps): Promise<Examiner> {
    const { repository, store, tree } = snapshot;
    const { texts, classifier, limits } = deps;
    const inner = tree
      .innerSkills()
      .slice(0, MAX_INNER_READ)
      .filter((file) => !classifier.isDropped(file, repository));
    deps.onSeen(inner);
    await readTexts(store, await lackingAmong(blobsOf(inner), texts), texts, limits.skillBytes);
    const nonSkills = inner.filter(({ blob }) => isNoSkill(texts.measurement(blob) ?? { problem: null }));
    if (nonSkills.length === 0) return new Examiner(snapshot, deps);
    return new Examiner({ ...snapshot, tree: new Tree(tree.files, new Set(nonSkills.map(({ path }) => path))) }, deps);
  }

  /** The candidates as they are in the tree. The packages of the `wanted` ones are fetched with the same request. */
  async measure<Candidate extends KnownCandidate>(candidates: Candidate[], wanted: Candidate[]): Promise<Candidate[]> {
    const { store, tree } = this.snapshot;
    const { texts, licenses, limits } = this.deps;
    const located = candidates.map((candidate): Candidate => {
      const file = tree.file(candidate.path);
      if (!file) return { ...candidate, fetchRejection: "file-gone" };
      return { ...candidate, blob: file.blob, fetchRejection: file.mode === SYMLINK_MODE ? "symlink" : null };
    });
    const present = located.filter(({ fetchRejection }) => fetchRejection !== "file-gone");
    this.deps.onSeen(present);
    const readable = present.filter((each) => this.#mayRead(each));
    const sample = readable.length > 0 ? this.#sample() : [];
    this.deps.onSeen(sample);
    const wantedPaths = new Set(wanted.map(({ path }) => path));
    const unmeasured = await lackingAmong(blobsOf([...readable, ...sample]), texts);
    await this.#preload([
      ...unmeasured,
      ...blobsOf(
        Tracer.filesFor(
          [...readable, ...sample].map(({ path }) => path),
          tree.folders,
        ),
      ),
      ...licenses.blobsFor(
        readable.map((each) => this.#inTree(each)),
        tree.folders,
      ),
      ...this.#packageBlobs(readable.filter(({ path }) => wantedPaths.has(path))),
    ]);
    const lacking = new Set(unmeasured);
    const needed = blobsOf(readable).filter((blob) => lacking.delete(blob));
    await readTexts(store, needed, texts, limits.skillBytes);
    await readTexts(store, [...lacking], texts, limits.skillBytes).catch(unlessAbsent);
    return located.map((candidate) => {
      const measurement = texts.measurement(candidate.blob);
      return { ...candidate, facts: measurement ? textFactsOf(measurement) : null };
    });
  }

  /** Takes measured candidates to the stage `pinned`. */
  async resolveLicenses<Candidate extends KnownCandidate>(candidates: Candidate[]): Promise<Candidate[]> {
    const { store, tree } = this.snapshot;
    const read = (blobs: string[]): Promise<Map<string, Buffer>> => store.read(blobs, MAX_EVIDENCE_BYTES);
    const pinned: Candidate[] = [];
    for (const chunk of chunks(candidates, SKILLS_A_READ)) {
      const resolved = await this.deps.licenses.resolve(
        chunk.map((each) => this.#inTree(each)),
        tree.folders,
        read,
      );
      const tracer = await this.#tracerFor(chunk, read);
      for (const [at, candidate] of chunk.entries()) {
        const contentFiles = contentFileCount(gitPackage(store, tree, candidate.path).regular);
        const provenance = tracer.trace(this.#traced(candidate));
        pinned.push({ ...candidate, stage: { name: "pinned", licenses: resolved[at], provenance, contentFiles } });
      }
    }
    return pinned;
  }

  async #tracerFor(candidates: KnownCandidate[], read: ReadBlobs): Promise<Tracer> {
    const { repository, tree } = this.snapshot;
    const { folders } = tree;
    const sample = this.#sample().map((file) => this.#traced(file));
    const filesOf = (skills: { path: string }[]): TreeFile[] =>
      Tracer.filesFor(
        skills.map(({ path }) => path),
        folders,
      );
    const documents =
      (await EvidenceReader.read(filesOf([...candidates, ...sample]), folders, read).catch(unlessAbsent)) ??
      (await EvidenceReader.read(filesOf(candidates), folders, read));
    return new Tracer({ name: repository.repository, folders, sample, total: tree.skills().length }, documents);
  }

  /** The same skills whatever the candidates are, so that a search and a clone give one answer. */
  #sample(): TreeFile[] {
    const skills = this.snapshot.tree.skills();
    const step = Math.ceil(skills.length / SAMPLED);
    return skills.filter((file, at) => at % step === 0 && isRegular(file) && this.#mayRead(file));
  }

  #mayRead(file: Pick<TreeFile, "path" | "blob">): boolean {
    return !isPathTooLong(file.path) && !this.deps.classifier.isDropped(file, this.snapshot.repository);
  }

  #traced({ path, blob }: Pick<TreeFile, "path" | "blob">): TracedSkill {
    return { ...(this.deps.texts.measurement(blob) ?? unread(0, "unreadable")), path };
  }

  /** Takes pinned candidates to the stage `packaged`, or gives them the rejection that their package earns. */
  async measurePackages<Candidate extends KnownCandidate>(candidates: Candidate[]): Promise<Candidate[]> {
    await this.#preload(this.#packageBlobs(candidates));
    const packaged: Candidate[] = [];
    for (const candidate of candidates) {
      const { stage } = candidate;
      if (stage.name !== "pinned") throw new Error(`${candidate.path} is ${stage.name}, and not pinned`);
      const measured = await this.#measurePackage(candidate.path);
      if (typeof measured === "string") packaged.push({ ...candidate, fetchRejection: measured });
      else packaged.push({ ...candidate, stage: { ...stage, name: "packaged", package: measured } });
    }
    return packaged;
  }

  /** A file that a clone lacks costs only the package that it belongs to. */
  async #measurePackage(path: string): Promise<MeasuredPackage | Rejection> {
    try {
      const measured = await measurePackage(this.snapshot, path, this.deps);
      if (typeof measured !== "string") this.deps.onSecrets(measured.secrets);
      return measured;
    } catch (error) {
      if (!(error instanceof GitAbsentError)) throw error;
      this.deps.onAbsent(path, error.message);
      return "unavailable";
    }
  }

  #packageBlobs(candidates: KnownCandidate[]): string[] {
    return candidates.flatMap(({ path }) => packageBlobs(this.snapshot, path, this.deps));
  }

  /** One request brings all that is about to be read. If that is too much, or some is absent, each part is tried by itself later. */
  async #preload(blobs: string[]): Promise<void> {
    try {
      await this.snapshot.store.preload(blobs);
    } catch (error) {
      if (!(error instanceof GitLimitError || error instanceof GitAbsentError)) throw error;
    }
  }

  #inTree({ path, facts }: KnownCandidate): SkillInTree {
    const { tree } = this.snapshot;
    return {
      licenses: [],
      ...facts,
      path,
      files: tree.filesOf(path).filter(isRegular),
    };
  }
}

/** What a partial clone lacks of the other skills is only evidence that is missing. */
function unlessAbsent(error: unknown): undefined {
  if (!(error instanceof GitAbsentError)) throw error;
}
