import { posix } from "node:path";
import { z } from "zod";
import { lazy, unique } from "../../support/collections.js";
import { tryParseJson } from "../../support/validate.js";
import { isBorrowedFolder, isCreditsPage, isPlainLicense, isReadme } from "../file-kinds.js";
import { ownerOf } from "../identity.js";
import type { EvidenceReader } from "../license/evidence-reader.js";
import { fileAt, foldersUpFrom } from "../license/files.js";
import { withoutRandomValues } from "../secrets/random.js";
import type { SkillDocument } from "../skill/document.js";
import type { Measurement } from "../skill/measure.js";
import { type Folders, oncePerFolder, type TreeFile } from "../tree-file.js";
import { wording } from "../wording.js";
import { authorInFields, sourcesInFrontmatter } from "./addresses.js";
import { creditedIn, creditsIn, saysItGathers, translatedFrom } from "./credits.js";
import { LOCK_FILES, ORIGIN_FILES, sourceInOriginFile, sourcesInLock } from "./installers.js";
import { holdersIn, isName, isOfAnotherOwner, isSameParty, repositoriesIn, slugOf, withoutEmail } from "./names.js";
import { borrowed, type Clue, isInstalled, type Provenance } from "./provenance.js";
import { recordFilesIn, sourcesInOwnRecord, sourcesInRecord } from "./records.js";

/** A skill of the repository, with what its own text says of its origin. */
export interface TracedSkill extends Pick<Measurement, "name" | "source" | "author" | "originalAuthor" | "credit"> {
  path: string;
}

const MANIFESTS = ["package.json", ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"];
const COLLECTION_NAME = /awesome|mirror|aggregat|archive/i;
const NO_AUTHOR = wording("noAuthor");
const KNOWN_PUBLISHER = wording("knownPublisher");

const MAX_FILES_A_KIND = 8;
/** A repository with fewer skills is no collection, whatever it says. */
const MIN_COLLECTION = 5;
/** A name on fewer skills than this says nothing of who owns the repository. */
const MIN_NAMED_AS_OWNER = 3;
const MIN_NAMED_COLLECTION = 20;

const party = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]).catch("");
const manifestParties = z.object({ author: party, owner: party });

/** Tells whose work the skills of one repository are, from the files of one commit. */
export class Tracer {
  readonly #hostNames = lazy(() => this.#readHostNames());
  readonly #translated = lazy(() => this.#readTranslated());
  readonly #collectionSigns = lazy(() => this.#readCollectionSigns());

  /** `sample` is some or all of the repository's `total` skills, and shows what the repository is like. */
  constructor(
    private readonly repository: { name: string; folders: Folders; sample: TracedSkill[]; total: number },
    private readonly documents: EvidenceReader,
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
      ...[".", ...own].flatMap((folder) => filesNamed(folder, isPlainLicense, folders)),
      ...filesAt(".", MANIFESTS, folders),
    ]);
  }

  trace(measured: TracedSkill): Provenance {
    const skill = { ...measured, author: this.#inSkillFile(measured, "author", authorInFields) ?? measured.author };
    const provenance = this.#provenanceOf(skill);
    // A version quotes these two, and a frontmatter may hold a key in any field.
    const { upstream, author } = provenance;
    return {
      ...provenance,
      upstream: upstream && withoutRandomValues(upstream),
      author: author && withoutRandomValues(author),
    };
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
    const translated = this.#translated();
    const isFromThere = clues.every(
      ({ upstream }) => !upstream || upstream.toLowerCase() === translated?.upstream?.toLowerCase(),
    );
    if (translated && isFromThere && !isInstalled(borrowed(clues))) return translated;
    if (clues.length > 0) return borrowed([...clues, ...this.#namedAuthor(skill, clues)]);
    const author = authorOf(skill);
    const shown = author ? withoutEmail(author) || undefined : undefined;
    const namesOwner = (author && this.#isHost(author)) || (skill.source && !this.#isForeign(skill.source));
    if (namesOwner) return { kind: "own", evidence: [{ sign: "names-owner" }], author: shown };
    const evidence = this.#collectionSigns();
    return { kind: evidence.length > 0 ? "collected" : "own", evidence, author: shown };
  }

  #cluesOf(skill: TracedSkill): Clue[] {
    const installed = [...this.#inLocks(skill), ...this.#inOriginFiles(skill), ...this.#inRecords(skill)];
    const stated: Clue[] = [
      { sign: "source-key", path: skill.path, upstream: skill.source ?? undefined },
      ...this.#inFrontmatter(skill),
      { sign: "credit-line", path: skill.path, upstream: skill.credit ?? undefined },
    ];
    const sourced = [...installed, ...stated, ...this.#inPages(skill)];
    return [
      ...sourced.filter(({ upstream }) => upstream && this.#isForeign(upstream)),
      ...this.#byAuthor(skill),
      ...this.#byCopyright(skill),
      ...byFolder(skill),
    ];
  }

  /** A borrowed skill's frontmatter names its author, unless the host has written its own name there. */
  #namedAuthor(skill: TracedSkill, [first]: Clue[]): Clue[] {
    const author = authorOf(skill);
    if (!first || !author || this.#isHost(author) || repositoriesIn(author).length > 0) return [];
    return first.author ? [] : [{ ...first, author: withoutEmail(author) || undefined }];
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
      upstream: sourceInOriginFile(this.documents.text(file)) ?? undefined,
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
        return { file, upstream: credit?.upstreams.find((name) => this.#isForeign(name)) };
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
    if (!author || this.#isHost(author)) return [];
    const [upstream] = repositoriesIn(author);
    const { sample } = this.repository;
    const named = sample.filter((each) => each.author === author).length;
    const isMain = named >= MIN_NAMED_AS_OWNER && named > sample.length / 2;
    if (isMain && !upstream && !KNOWN_PUBLISHER().test(author)) return [];
    const name = upstream ? undefined : withoutEmail(author) || undefined;
    return [{ sign: "author-key", path: skill.path, upstream, author: name }];
  }

  #byCopyright({ path }: TracedSkill): Clue[] {
    // With only an account's name to go by, the owner's real name would look like a stranger's.
    if (!path.includes("/") || this.#hostNames().length < 2) return [];
    return filesNamed(posix.dirname(path), isPlainLicense, this.repository.folders).flatMap((file) => {
      const holders = holdersIn(this.documents.text(file));
      const isHosts = holders.length === 0 || holders.some((holder) => this.#isHost(holder));
      return isHosts ? [] : { sign: "copyright-line", path: file.path, author: holders[0] };
    });
  }

  /** Returns the provenance of every skill of a repository whose README says that it translates another. */
  #readTranslated(): Provenance | undefined {
    const { name, folders } = this.repository;
    for (const file of filesNamed(".", isReadme, folders)) {
      const upstream = translatedFrom(this.documents.text(file), name).find((each) => this.#isForeign(each));
      const evidence = [{ sign: "says-translation", path: file.path }];
      if (upstream) return { kind: "derived", evidence, upstream, relation: "translation" };
    }
    return undefined;
  }

  #readCollectionSigns(): Provenance["evidence"] {
    const { name, folders, sample, total } = this.repository;
    if (total < MIN_COLLECTION) return [];
    const readme = filesNamed(".", isReadme, folders).find((file) => saysItGathers(this.documents.text(file)));
    const isNamedSo = total >= MIN_NAMED_COLLECTION && COLLECTION_NAME.test(posix.basename(name));
    return [
      ...(readme ? [{ sign: "says-it-gathers", path: readme.path }] : []),
      ...(isNamedSo ? [{ sign: "named-as-collection" }] : []),
      ...(isMostlyBorrowed(sample.map((skill) => this.#cluesOf(skill))) ? [{ sign: "mostly-borrowed" }] : []),
    ];
  }

  #readHostNames(): string[] {
    const { name, folders } = this.repository;
    const holders = filesNamed(".", isPlainLicense, folders).flatMap((file) => holdersIn(this.documents.text(file)));
    const parties = filesAt(".", MANIFESTS, folders).flatMap((file) =>
      Object.values(manifestParties.safeParse(tryParseJson(this.documents.text(file))).data ?? {}),
    );
    return [ownerOf(name), ...holders, ...parties].filter(Boolean);
  }

  /** A project may sign its skills with its own name. A repository that is merely named after an author is not that author. */
  #isHost(name: string): boolean {
    const projectOf = (written: string): string =>
      slugOf(written).replace(/-(?:team|contributors|authors|project)$/, "");
    const isProject = projectOf(name) === slugOf(posix.basename(this.repository.name)) && !KNOWN_PUBLISHER().test(name);
    return isProject || this.#hostNames().some((host) => isSameParty(name, host));
  }

  #isForeign(source: string): boolean {
    if (!isOfAnotherOwner(source, this.repository.name)) return false;
    // An author's repository may have moved to an organisation that the licence names.
    return !source.includes("/") || !this.#hostNames().some((host) => slugOf(host) === slugOf(ownerOf(source)));
  }
}

/**
 * An installer's records and a vendored folder show exactly which skills are borrowed, and so clear the rest.
 * Credits that someone wrote by hand are seldom complete.
 */
function isMostlyBorrowed(cluesBySkill: Clue[][]): boolean {
  const isTracked = (clues: Clue[]): boolean =>
    clues.some(({ sign }) => ["lock-file", "origin-file", "vendored-folder"].includes(sign));
  const untracked = cluesBySkill.filter((clues) => !isTracked(clues));
  const credited = untracked.flatMap(([first]) => first ?? []);
  const sources = new Set(credited.map(({ upstream, author }) => upstream ?? author)).size;
  return credited.length >= MIN_COLLECTION && sources >= 3 && credited.length >= untracked.length / 3;
}

function authorOf({ author, originalAuthor }: TracedSkill): string | null {
  return [originalAuthor, author].find((name) => name && isName(name) && !NO_AUTHOR().test(name)) ?? null;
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

function filesNamed(folder: string, isWanted: (path: string) => boolean, folders: Folders): TreeFile[] {
  return (folders.get(folder) ?? []).filter(({ path }) => isWanted(path)).slice(0, MAX_FILES_A_KIND);
}

function filesAt(folder: string, paths: string[], folders: Folders): TreeFile[] {
  return paths.flatMap((path) => fileAt(posix.join(folder, path), folders) ?? []);
}
