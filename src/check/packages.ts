// The findings that need a skill's whole folder, or the files above it. They come from the rules that a build applies.

import { posix, relative, sep } from "node:path";
import type { GitOptions } from "../clients/git/run.js";
import { openPackage, readContents } from "../crawl/examine/contents.js";
import { LocalTree } from "../crawl/inspect/local-tree.js";
import { gitPackage, readPackage } from "../format/packages/reader.js";
import { unpackArchives } from "../format/packages/unpack.js";
import { withPackageTerms } from "../rules/candidate.js";
import { type CheckFinding, finding } from "../rules/check/finding.js";
import { nonSkillFindings, portabilityFindings, secretFindings, termsFindings } from "../rules/check/package.js";
import { EvidenceReader } from "../rules/license/evidence-reader.js";
import { foldersUpFrom } from "../rules/license/files.js";
import { loadLicenseRules } from "../rules/license/policy.js";
import { LicenseResolver, MAX_EVIDENCE_BYTES, type Resolved } from "../rules/license/resolve.js";
import { DEFAULT_LIMITS } from "../rules/limits.js";
import { isWindowsPath } from "../rules/package.js";
import { problemOf, standInKind, statedTermsOf } from "../rules/skill/content.js";
import type { SkillDocument } from "../rules/skill/document.js";
import { isRegular, type TreeFile } from "../rules/tree-file.js";
import { groupBy, lazy } from "../support/collections.js";
import type { ReadSkill } from "./read.js";

/** The evidence on terms is held in memory for this many skills at a time. */
const SKILLS_A_READ = 200;
const license = lazy(() => loadLicenseRules("open"));

interface Repository {
  local: LocalTree;
  name: string;
  documents: EvidenceReader;
  uses: number;
}

export class PackageChecker {
  readonly #licenses = new LicenseResolver(license());
  readonly #repositories = new Map<string, Repository>();
  readonly #byRoot: Map<string, ReadSkill[]>;

  constructor(
    skills: ReadSkill[],
    private readonly git: GitOptions,
  ) {
    this.#byRoot = groupBy(skills, ({ root }) => root);
  }

  async findingsOf(skill: ReadSkill, document: SkillDocument): Promise<CheckFinding[]> {
    const repository = await this.#repositoryAt(skill.root);
    const { local } = repository;
    const path = pathInTree(skill);
    const name = posix.basename(path);
    const source = gitPackage(local, local.tree, path);
    const read = source.regular.every((file) => isWindowsPath(file.path))
      ? await readPackage(source, DEFAULT_LIMITS, async ({ files }) =>
          readContents(await openPackage(files, source.regular, DEFAULT_LIMITS), path, license()),
        )
      : { rejection: "unsafe-path" as const };
    const facts = "value" in read ? read.value.facts : null;
    const terms = await this.#termsOf(path, document, repository);
    return [
      // A package that a corpus refuses has not been searched for secrets yet.
      ...(await secretsIn(
        local,
        source.regular.filter((file) => facts?.secrets.includes(file.blob) ?? true),
      )),
      ...unreadableFor(path, local),
      ...nonSkillFindings(standInKind(document.text) ?? problemOf(document), name),
      ...portabilityFindings("value" in read ? read.value.facts : read.rejection, name),
      ...termsFindings(facts ? withPackageTerms(terms, facts) : terms, { path, text: document.text }),
    ];
  }

  #termsOf(path: string, document: SkillDocument, { local: { tree }, name, documents }: Repository): Promise<Resolved> {
    const own = tree.file(path);
    if (own) documents.skill(own, document);
    const skill = { path, names: [name], ...statedTermsOf(document), files: tree.filesOf(path).filter(isRegular) };
    return this.#licenses.resolveAsOwn(skill, tree.folders, documents);
  }

  /** The skills of one repository share its tree, so that naming each of them costs no more than naming its root. */
  async #repositoryAt(root: string): Promise<Repository> {
    const known = this.#repositories.get(root);
    if (known && ++known.uses < SKILLS_A_READ) return known;
    const local =
      known?.local ?? (await LocalTree.holding(root, (this.#byRoot.get(root) ?? []).map(pathInTree), this.git));
    const name = known?.name ?? (await local.repository(this.git)).repository;
    const documents = new EvidenceReader(local.tree.folders, (blobs) => local.read(blobs, MAX_EVIDENCE_BYTES));
    const repository = { local, name, documents, uses: 0 };
    this.#repositories.set(root, repository);
    return repository;
  }
}

function pathInTree({ root, real }: ReadSkill): string {
  return relative(root, real).replaceAll(sep, "/");
}

function secretsIn(local: LocalTree, suspect: TreeFile[]): Promise<CheckFinding[]> {
  return local.withFiles(suspect, async (files) => {
    const { members } = await unpackArchives(files, DEFAULT_LIMITS);
    return secretFindings([...files, ...members]);
  });
}

/** A path bears on a skill if it lies inside it, or in a folder above it. */
function unreadableFor(skillPath: string, { unreadable }: LocalTree): CheckFinding[] {
  const folder = posix.dirname(skillPath);
  const bearsOnIt = (path: string): boolean =>
    folder === "." || path.startsWith(`${folder}/`) || foldersUpFrom(folder).includes(posix.dirname(path));
  return unreadable.filter(bearsOnIt).map((path) =>
    finding("unreadable", 1, "It cannot be read, so it was not checked.", {
      file: posix.relative(`/${folder}`, `/${path}`),
    }),
  );
}
