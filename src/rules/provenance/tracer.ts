import { posix } from "node:path";
import { lazy, unique } from "../../support/collections.js";
import { isBorrowedFolder, isCreditsPage, isInAgentFolder, isPlainLicense, isReadme } from "../file-kinds.js";
import { ownerOf } from "../identity.js";
import type { EvidenceReader } from "../license/evidence-reader.js";
import { fileAt, foldersUpFrom } from "../license/files.js";
import type { KnownOriginal, KnownOriginals } from "../originals/known-originals.js";
import type { SkillVersion } from "../sighting.js";
import type { SkillDocument } from "../skill/document.js";
import type { Measurement } from "../skill/measure.js";
import { type Folders, oncePerFolder, type TreeFile } from "../tree-file.js";
import { wording } from "../wording.js";
import { authorInFields, isDocumentation, sourcesInFrontmatter } from "./addresses.js";
import { creditedIn, creditsIn, saysItGathers } from "./credits.js";
import { LOCK_FILES, ORIGIN_FILES, sourceInOriginFile, sourcesInLock } from "./installers.js";
import {
  holdersIn,
  isCompany,
  isName,
  isOfAnotherOwner,
  isRepository,
  isSameParty,
  nameOnly,
  repositoriesIn,
  slugOf,
  upstreamNamed,
} from "./names.js";
import { isMostlySomethingElse, refersToRepository, wasWorkedOn } from "./ownership.js";
import type { Sign } from "./provenance.js";
import {
  borrowed,
  type Clue,
  hasSign,
  isInstalled,
  type Provenance,
  provenanceByIndex,
  UNKNOWN,
  withSign,
} from "./provenance.js";
import { filesAt, filesNamed, KNOWN_PUBLISHER, MANIFESTS, Publisher } from "./publisher.js";
import { recordFilesIn, sourcesInOwnRecord, sourcesInRecord } from "./records.js";

/** A skill of the repository, with what its own text, the indexes and the history say of its origin. */
export interface TracedSkill extends Pick<Measurement, "name" | "source" | "author" | "originalAuthor" | "credit"> {
  path: string;
  original?: KnownOriginal | undefined;
  since?: string | null | undefined;
  versions?: SkillVersion[] | undefined;
}

interface TracedRepository {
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

const COLLECTION_NAME = /awesome|mirror|aggregat|archive/i;
const NO_AUTHOR = wording("noAuthor");

/** A repository with fewer skills is no collection, whatever it says. */
const MIN_COLLECTION = 5;
/** A name on fewer skills than this says nothing of who owns the repository. */
const MIN_NAMED_AS_OWNER = 3;
const MIN_NAMED_COLLECTION = 20;
const SHELF = { skills: 3, share: 0.25 };

/** Tells whose work the skills of one repository are, from the files of one commit. */
export class Tracer {
  readonly #publisher: Publisher;
  readonly #collectionSigns = lazy(() => this.#readCollectionSigns());
  readonly #isProject = lazy(() => isMostlySomethingElse(this.repository.folders));

  constructor(
    private readonly repository: TracedRepository,
    private readonly documents: EvidenceReader,
  ) {
    this.#publisher = new Publisher(repository.name, repository.folders, repository.committers, documents);
  }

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

  trace(measured: TracedSkill): Provenance {
    const skill = { ...measured, author: this.#inSkillFile(measured, "author", authorInFields) ?? measured.author };
    const provenance = this.#provenanceOf(skill);
    return { ...provenance, author: (provenance.author && nameOnly(provenance.author)) || undefined };
  }

  #inSkillFile<Reading>(
    { path }: TracedSkill,
    purpose: string,
    read: (document: SkillDocument) => Reading,
  ): Reading | undefined {
    const file = fileAt(path, this.repository.folders);
    return file && this.documents.once(file, purpose, () => read(this.documents.skill(file)));
  }

  #provenanceOf(skill: TracedSkill): Provenance {
    const clues = this.#cluesOf(skill);
    const told = borrowed([...clues, ...this.#namedAuthor(skill, clues)]);
    const indexed = this.#byIndex(skill);
    if (indexed) {
      const notices = this.#ownNotices(skill).filter(({ holders }) =>
        holders.every((each) => this.#publisher.isOwner(each) || this.#isHostsHolder(each, indexed)),
      );
      const evidence = [
        ...indexed.evidence,
        ...told.evidence,
        ...notices.map(({ path }) => ({ sign: "hosts-notice", path })),
      ];
      // Whoever passed the skill on may have put their own name to it.
      const isAuthor = (name: string): boolean => isSameParty(name, ownerOf(indexed.upstream ?? ""));
      return { ...indexed, evidence, author: clues.map(({ author }) => author).find((name) => name && isAuthor(name)) };
    }
    const source = this.#sourceOf(skill);
    const isFromThere = clues.every(
      ({ upstream }) => !upstream || upstream.toLowerCase() === source?.upstream?.toLowerCase(),
    );
    if (source && isFromThere && !isInstalled(told)) return source;
    return clues.length > 0 ? told : this.#withoutClues(skill);
  }

  /** A fork keeps the original author's licence at its root, so that holder is not its host. */
  #isHostsHolder(holder: string, { upstream = "" }: Provenance): boolean {
    return this.#publisher.isHost(holder) && !isSameParty(holder, ownerOf(upstream));
  }

  #byIndex({ original, since }: TracedSkill): Provenance | undefined {
    return provenanceByIndex(original, { repository: this.repository.name, since });
  }

  /** A fork or a translation may also hold skills that its own owner has added. */
  #sourceOf(skill: TracedSkill): Provenance | undefined {
    const source = this.#publisher.source();
    if (!source?.upstream) return source;
    const { originals, sample } = this.repository;
    const isOwners = ({ versions }: TracedSkill): boolean => this.#publisher.isOwner(versions?.[0]?.by ?? "");
    const isAdded = hasSign(source, "fork") && isOwners(skill) && !sample.every(isOwners);
    const isNew = namesOf(skill).every((name) => originals.lacks(source.upstream ?? "", name));
    // A translation under another name may have too little code for the index to know it.
    if (isAdded || (isNew && hasSign(source, "fork"))) return undefined;
    const isAuthors = source.upstream.split("/").some((part) => isSameParty(part, source.author ?? ""));
    return isAuthors && !this.#isLikelyInstalled(skill) ? withSign(source, "authors-license") : source;
  }

  #isLikelyInstalled(skill: TracedSkill): boolean {
    return isInAgentFolder(skill.path) && this.#isProject() && !this.#isOffered(skill);
  }

  #withoutClues(skill: TracedSkill): Provenance {
    const founder = this.#founderWhoBegan(skill);
    const holder = this.#publisher.holders().find((each) => founder && isSameParty(each, founder));
    const named = authorOf(skill) ?? this.#nearestHolder(skill);
    const author = founder && (!named || this.#publisher.isHost(named)) ? holder : named;
    const gathered = this.#collectionSigns();
    const isOthers = founder !== undefined || (author !== undefined && !this.#isHosts(skill, author));
    const ties = isOthers ? [] : this.#tiesOf(skill, author, gathered.length > 0);
    if (ties.length > 0) return { kind: "own", evidence: ties.map((sign) => ({ sign })), author };
    if (gathered.length > 0) return { kind: "collected", evidence: gathered, author };
    const unknown = { ...UNKNOWN, author };
    return this.#isLikelyInstalled(skill) ? withSign(unknown, "in-agent-folder") : unknown;
  }

  /** Where other people's skills are updated all the time too, a history shows nothing. */
  readonly #updatesOthersWork = lazy(() => {
    const others = this.repository.sample.filter((skill) => this.#cluesOf(skill).length > 0 || this.#byIndex(skill));
    return others.filter(({ versions }) => wasWorkedOn(versions)).length >= SHELF.share * others.length;
  });

  /** Where many skills give `x/their-own-name` as their source, those are folders or names in a registry. */
  readonly #namesSlugs = lazy(() => {
    const isSlug = (skill: TracedSkill): boolean =>
      this.#inFrontmatter(skill).some(
        ({ upstream = "" }) => namesOf(skill).includes(posix.basename(upstream)) && !this.#isLinked(skill, upstream),
      );
    return this.repository.sample.filter(isSlug).length >= MIN_COLLECTION;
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

  #tiesOf(skill: TracedSkill, author: string | undefined, isCollection: boolean): Sign[] {
    const { name, folders } = this.repository;
    const { path, source, original, versions } = skill;
    const refers = (document: SkillDocument): boolean => refersToRepository(document, path, name, folders);
    const ties: [Sign, unknown][] = [
      ["names-owner", author ?? (source && !this.#publisher.isForeign(source))],
      ["indexed-author", original && !isOfAnotherOwner(original.repository, name)],
      ["names-repository", this.#inSkillFile(skill, "refers", refers)],
      ["worked-on", wasWorkedOn(versions) && !(isCollection && this.#updatesOthersWork())],
      ["not-in-lock", !isCollection && this.#hasLockedNeighbour(skill)],
    ];
    return ties.filter(([, holds]) => holds).map(([sign]) => sign);
  }

  /** An author who has committed her skill herself has put it under the repository's licence. */
  #isHosts({ versions }: TracedSkill, author: string): boolean {
    const committer = nameOnly(versions?.[0]?.by ?? "");
    return (
      this.#publisher.isHost(author) ||
      (isName(committer) && !KNOWN_PUBLISHER().test(author) && isSameParty(committer, author))
    );
  }

  #founderWhoBegan({ versions }: TracedSkill): string | undefined {
    return this.#publisher.founders().find((founder) => founder === versions?.[0]?.by);
  }

  #hasLockedNeighbour({ path }: TracedSkill): boolean {
    return this.#lockedFolders().has(posix.dirname(posix.dirname(path)));
  }

  readonly #lockedFolders = lazy(() => {
    const locked = this.repository.sample.filter((skill) => this.#inLocks(skill).some(({ upstream }) => upstream));
    return new Set(locked.map(({ path }) => posix.dirname(posix.dirname(path))));
  });

  /** Whether the README presents the skill, as that of a repository does which exists to publish it. */
  #isOffered(skill: TracedSkill): boolean {
    const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}-]+/gu));
    return this.#publisher.readmes().some((file) => {
      const words = this.documents.once(file, "words", wordsOf);
      return (words.has("skill") || words.has("skills")) && namesOf(skill).some((name) => words.has(name));
    });
  }

  #cluesOf(skill: TracedSkill): Clue[] {
    const installed = [...this.#inLocks(skill), ...this.#inOriginFiles(skill), ...this.#inRecords(skill)];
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
        .filter(({ upstream }) => upstream && this.#publisher.isForeign(upstream))
        .map((clue) => this.#named(clue)),
      ...this.#byAuthor(skill),
      ...this.#byCopyright(skill),
      ...byFolder(skill),
    ];
  }

  /** A borrowed skill's frontmatter names its author, unless the host has written its own name there. */
  #namedAuthor(skill: TracedSkill, [first]: Clue[]): Clue[] {
    const author = authorOf(skill);
    if (!first || !author || this.#publisher.isHost(author) || repositoriesIn(author).length > 0) return [];
    return first.author ? [] : [{ ...first, author }];
  }

  #inLocks(skill: TracedSkill): Clue[] {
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
    const sources = this.#inSkillFile(skill, "sources", read) ?? [];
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
        return { file, upstream: credit?.upstreams.find((name) => this.#publisher.isForeign(name)) };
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
    if (!author || this.#isHosts(skill, author)) return [];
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

  /** With only an account's name to go by, the owner's real name would look like a stranger's. A company's would not. */
  #byCopyright(skill: TracedSkill): Clue[] {
    const isTelling = (holder: string): boolean =>
      this.#publisher.names().length > 1 || isCompany(holder) || KNOWN_PUBLISHER().test(holder);
    return this.#ownNotices(skill)
      .filter(({ holders }) => holders.some(isTelling) && !holders.some((holder) => this.#publisher.isHost(holder)))
      .map(({ path, holders }) => ({ sign: "copyright-line", path, author: holders[0] }));
  }

  /** A skill may lie inside another's package, whose licence then names its author. */
  #nearestHolder({ path }: TracedSkill): string | undefined {
    const notices = foldersUpFrom(posix.dirname(path)).flatMap((folder) => this.#noticesIn(folder));
    return notices[0]?.holders[0];
  }

  #ownNotices({ path }: TracedSkill): Notice[] {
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

  #readCollectionSigns(): Provenance["evidence"] {
    const { name, total } = this.repository;
    if (total < MIN_COLLECTION) return [];
    const readme = this.#publisher.readmes().find((file) => saysItGathers(this.documents.text(file)));
    const isNamedSo = total >= MIN_NAMED_COLLECTION && COLLECTION_NAME.test(posix.basename(name));
    return [
      ...(readme ? [{ sign: "says-it-gathers", path: readme.path }] : []),
      ...(isNamedSo ? [{ sign: "named-as-collection" }] : []),
      ...(this.#isShelf() ? [{ sign: "mostly-borrowed" }] : []),
    ];
  }

  /**
   * A lock file and a vendored folder show exactly which skills are borrowed, and so say nothing of the rest. All other
   * signs are found for some of a shelf's skills only.
   */
  #isShelf(): boolean {
    const isTracked = ({ sign }: Clue): boolean => sign === "lock-file" || sign === "vendored-folder";
    const traced = this.repository.sample.map((skill) => ({ skill, clues: this.#cluesOf(skill) }));
    const untracked = traced.filter(({ clues }) => !clues.some(isTracked));
    const others = untracked.filter(({ skill, clues }) => clues.length > 0 || this.#byIndex(skill)).length;
    return others >= SHELF.skills && others >= SHELF.share * untracked.length;
  }
}

function authorOf({ author, originalAuthor }: TracedSkill): string | undefined {
  return [originalAuthor, author].find((name) => name && isName(name) && !NO_AUTHOR().test(name)) ?? undefined;
}

function namesOf({ path, name }: TracedSkill): string[] {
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
