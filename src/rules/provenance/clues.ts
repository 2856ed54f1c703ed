import { posix } from "node:path";
import { lazy, unique } from "../../support/collections.js";
import { isBorrowedFolder, isCreditsPage, isPlainLicense, isReadme } from "../file-kinds.js";
import type { EvidenceReader } from "../license/evidence-reader.js";
import { fileAt, foldersUpFrom } from "../license/files.js";
import type { KnownOriginal, KnownOriginals } from "../originals/known-originals.js";
import type { SkillVersion } from "../sighting.js";
import type { SkillDocument } from "../skill/document.js";
import type { Measurement } from "../skill/measure.js";
import { type Folders, oncePerFolder, type TreeFile } from "../tree-file.js";
import { wording } from "../wording.js";
import { isDocumentation, sourcesInFrontmatter } from "./addresses.js";
import { creditedIn, creditsIn } from "./credits.js";
import { LOCK_FILES, ORIGIN_FILES, sourceInOriginFile, sourcesInLock } from "./installers.js";
import {
  holdersIn,
  isCompany,
  isName,
  isRepository,
  isSameParty,
  nameOnly,
  repositoriesIn,
  slugOf,
  upstreamNamed,
} from "./names.js";
import type { Clue } from "./provenance.js";
import { filesAt, filesNamed, KNOWN_PUBLISHER, MANIFESTS, type Publisher } from "./publisher.js";
import { recordFilesIn, sourcesInOwnRecord, sourcesInRecord } from "./records.js";

/** A skill of the repository, with what its own text, the indexes and the history say of its origin. */
export interface TracedSkill extends Pick<Measurement, "name" | "source" | "author" | "originalAuthor" | "credit"> {
  path: string;
  original?: KnownOriginal | undefined;
  since?: string | null | undefined;
  versions?: SkillVersion[] | undefined;
}

export interface TracedRepository {
  name: string;
  folders: Folders;
  /** Some or all of its `total` skills, which show what the repository is like. */
  sample: TracedSkill[];
  total: number;
  /** Everyone who has made a commit, in the order in which they came, if that is known. */
  committers: string[];
  originals: KnownOriginals;
}

interface Notice {
  path: string;
  holders: string[];
}

const NO_AUTHOR = wording("noAuthor");
/** A name on fewer skills than this says nothing of who owns the repository. */
const MIN_NAMED_AS_OWNER = 3;
const MIN_SLUGS = 5;

/** Finds what the files of one repository say about where its skills came from. It weighs nothing. */
export class Clues {
  constructor(
    private readonly repository: TracedRepository,
    private readonly documents: EvidenceReader,
    private readonly publisher: Publisher,
  ) {}

  /** The files that `documents` must have read, for the skills at these paths. */
  static filesFor(skills: { path: string }[], folders: Folders): TreeFile[] {
    const own = skills.map(({ path }) => posix.dirname(path));
    const above = unique([".", ...own.flatMap(foldersUpFrom)]);
    return unique([
      ...above.flatMap((folder) => [
        ...locksIn(folder, folders),
        ...recordsIn(folder, folders),
        ...pagesIn(folder, folders),
      ]),
      ...skills.flatMap(({ path }) => fileAt(path, folders) ?? []),
      ...own.flatMap((folder) => originFilesIn(folder, folders)),
      ...above.flatMap((folder) => filesNamed(folder, isPlainLicense, folders)),
      ...filesAt(".", MANIFESTS, folders),
    ]);
  }

  of(skill: TracedSkill): Clue[] {
    const installed = [...this.inLocks(skill), ...this.#inOriginFiles(skill), ...this.#inRecords(skill)];
    const stated: Clue[] = [
      {
        sign: "source-key",
        path: skill.path,
        upstream: skill.source && !isDocumentation(skill.source) ? skill.source : undefined,
      },
      ...this.#inFrontmatter(skill),
      { sign: "credit-line", path: skill.path, upstream: skill.credit ?? undefined },
    ];
    const sourced = [...installed, ...stated, ...this.#inPages(skill)];
    return [
      ...sourced
        .filter(({ upstream }) => upstream && this.publisher.isForeign(upstream))
        .map((clue) => this.#named(clue)),
      ...this.#byAuthor(skill),
      ...this.#byCopyright(skill),
      ...byFolder(skill),
    ];
  }

  /** A borrowed skill's frontmatter names its author, unless the host has written its own name there. */
  namedAuthor(skill: TracedSkill, [first]: Clue[]): Clue[] {
    const author = authorOf(skill);
    if (!first || !author || this.publisher.isHost(author) || repositoriesIn(author).length > 0) return [];
    return first.author ? [] : [{ ...first, author }];
  }

  inSkillFile<Reading>(
    { path }: TracedSkill,
    purpose: string,
    read: (document: SkillDocument) => Reading,
  ): Reading | undefined {
    const file = fileAt(path, this.repository.folders);
    return file && this.documents.once(file, purpose, () => read(this.documents.skill(file)));
  }

  /** Where many skills give `x/their-own-name` as their source, those are folders or names in a registry. */
  readonly #namesSlugs = lazy(() => {
    const isSlug = (skill: TracedSkill): boolean =>
      this.#inFrontmatter(skill).some(
        ({ upstream = "" }) => namesOf(skill).includes(posix.basename(upstream)) && !this.#isLinked(skill, upstream),
      );
    return this.repository.sample.filter(isSlug).length >= MIN_SLUGS;
  });

  #isLinked({ path }: Pick<Clue, "path">, upstream: string): boolean {
    const file = fileAt(path ?? "", this.repository.folders);
    return file !== undefined && this.documents.text(file).includes(`.com/${upstream}`);
  }

  #named(clue: Clue): Clue {
    const upstream = upstreamNamed(clue.upstream);
    const isSlug = isRepository(upstream) && this.#namesSlugs() && !this.#isLinked(clue, upstream);
    return { ...clue, upstream: isSlug ? `registry:${upstream}` : upstream };
  }

  inLocks(skill: TracedSkill): Clue[] {
    const { folders } = this.repository;
    const locks = foldersUpFrom(posix.dirname(skill.path)).flatMap((folder) => locksIn(folder, folders));
    // A repository that is one skill may keep a lock file of the others that it uses.
    const names = skill.path.includes("/") ? namesOf(skill) : [];
    return locks.map((file) => {
      const sources = this.documents.once(file, "lock", sourcesInLock);
      return { sign: "lock-file", path: file.path, upstream: names.map((name) => sources.get(name)).find(Boolean) };
    });
  }

  #inOriginFiles({ path }: TracedSkill): Clue[] {
    return originFilesIn(posix.dirname(path), this.repository.folders).map((file) => ({
      sign: "origin-file",
      path: file.path,
      upstream: sourceInOriginFile(this.documents.text(file), posix.basename(posix.dirname(path))) ?? undefined,
    }));
  }

  /** Any record counts that names the skill together with a repository, whichever tool wrote it. */
  #inRecords(skill: TracedSkill): Clue[] {
    const { folders } = this.repository;
    const [own = ".", ...above] = foldersUpFrom(posix.dirname(skill.path));
    // The records of a repository that is one skill are the repository's own.
    if (above.length === 0) return [];
    const inOwn = recordsIn(own, folders).flatMap((file) => {
      const sources = this.documents.once(file, "own record", (text) => sourcesInOwnRecord(file.path, text, folders));
      return sources.map((upstream): Clue => ({ sign: "origin-file", path: file.path, upstream }));
    });
    const inOthers = above
      .flatMap((folder) => recordsIn(folder, folders))
      .flatMap((file) => {
        const sources = this.documents.once(file, "record", (text) => sourcesInRecord(file.path, text, folders));
        const named = namesOf(skill).flatMap((name) => sources.get(name) ?? []);
        return named.map((upstream): Clue => ({ sign: "lock-file", path: file.path, upstream }));
      });
    return [...inOwn, ...inOthers];
  }

  #inFrontmatter(skill: TracedSkill): Clue[] {
    const read = (document: SkillDocument): string[] =>
      sourcesInFrontmatter(document, namesOf(skill), this.repository.folders);
    const sources = this.inSkillFile(skill, "sources", read) ?? [];
    return sources.map((upstream) => ({ sign: "source-key", path: skill.path, upstream }));
  }

  /** A page in the skill's folder is about the skill. One further up must name it. */
  #inPages(skill: TracedSkill): Clue[] {
    const { folders } = this.repository;
    const [own = ".", ...above] = foldersUpFrom(posix.dirname(skill.path));
    const names = namesOf(skill);
    const inOwn = pagesIn(own, folders).map((file) => ({ file, upstream: creditedIn(this.documents.text(file)) }));
    const inOthers = above
      .flatMap((folder) => pagesIn(folder, folders))
      .map((file) => {
        const isNotice = isCreditsPage(file.path);
        const credits = this.documents.once(file, "credits", (text) => creditsIn(text, isNotice));
        const credit = credits.find((each) => names.some((name) => each.names.has(name)));
        return { file, upstream: credit?.upstreams.find((name) => this.publisher.isForeign(name)) };
      });
    return [...inOwn, ...inOthers].map(({ file, upstream }) => ({
      sign: "credit-line",
      path: file.path,
      upstream: upstream ?? undefined,
    }));
  }

  /** Whoever is named on most of a repository's skills is taken to be its owner under another name. */
  #byAuthor(skill: TracedSkill): Clue[] {
    const author = authorOf(skill);
    if (!author || this.isHosts(skill, author)) return [];
    const [upstream] = repositoriesIn(author);
    const { sample } = this.repository;
    const named = sample.filter((each) => each.author === author).length;
    const isMain = named >= MIN_NAMED_AS_OWNER && named > sample.length / 2;
    if (isMain && !upstream && !KNOWN_PUBLISHER().test(author)) return [];

    return [
      {
        sign: "author-key",
        path: skill.path,
        upstream: upstreamNamed(upstream),
        author: upstream ? undefined : author,
      },
    ];
  }

  /** An author who has committed her skill herself has put it under the repository's licence. */
  isHosts({ versions }: TracedSkill, author: string): boolean {
    const committer = nameOnly(versions?.[0]?.by ?? "");
    return (
      this.publisher.isHost(author) ||
      (isName(committer) && !KNOWN_PUBLISHER().test(author) && isSameParty(committer, author))
    );
  }

  /** With only an account's name to go by, the owner's real name would look like a stranger's. A company's would not. */
  #byCopyright(skill: TracedSkill): Clue[] {
    const isTelling = (holder: string): boolean =>
      this.publisher.names().length > 1 || isCompany(holder) || KNOWN_PUBLISHER().test(holder);
    return this.ownNotices(skill)
      .filter(({ holders }) => holders.some(isTelling) && !holders.some((holder) => this.publisher.isHost(holder)))
      .map(({ path, holders }) => ({ sign: "copyright-line", path, author: holders[0] }));
  }

  /** A skill may lie inside another's package, whose licence then names its author. */
  nearestHolder({ path }: TracedSkill): string | undefined {
    const notices = foldersUpFrom(posix.dirname(path)).flatMap((folder) => this.#noticesIn(folder));
    return notices[0]?.holders[0];
  }

  ownNotices({ path }: TracedSkill): Notice[] {
    return this.#noticesIn(posix.dirname(path));
  }

  /** Returns the licences that name a holder. Those at the root are the host's. */
  #noticesIn(folder: string): Notice[] {
    const files = folder === "." ? [] : filesNamed(folder, isPlainLicense, this.repository.folders);
    const notices = files.map((file) => ({
      path: file.path,
      holders: this.documents.once(file, "holders", holdersIn),
    }));
    return notices.filter(({ holders }) => holders.length > 0);
  }
}

export function authorOf({ author, originalAuthor }: TracedSkill): string | undefined {
  return [originalAuthor, author].find((name) => name && isName(name) && !NO_AUTHOR().test(name)) ?? undefined;
}

export function namesOf({ path, name }: TracedSkill): string[] {
  return [posix.basename(posix.dirname(path)), name ?? ""].map(slugOf).filter(Boolean);
}

function byFolder({ path }: TracedSkill): Clue[] {
  const above = path.split("/").slice(0, -2);
  const at = above.findIndex(isBorrowedFolder);
  return at < 0 ? [] : [{ sign: "vendored-folder", path: above.slice(0, at + 1).join("/") }];
}

const locksIn = oncePerFolder((folder, folders) => filesAt(folder, LOCK_FILES, folders));
const originFilesIn = oncePerFolder((folder, folders) => filesAt(folder, ORIGIN_FILES, folders));
const recordsIn = oncePerFolder(recordFilesIn);
const pagesIn = oncePerFolder((folder, folders) => {
  const inDocs = folder === "." ? filesNamed("docs", isCreditsPage, folders) : [];
  return [...filesNamed(folder, isReadme, folders), ...filesNamed(folder, isCreditsPage, folders), ...inDocs];
});
