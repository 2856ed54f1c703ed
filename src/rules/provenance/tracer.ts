import { posix } from "node:path";
import { lazy } from "../../support/collections.js";
import { isInAgentFolder } from "../file-kinds.js";
import { ownerOf } from "../identity.js";
import type { EvidenceReader } from "../license/evidence-reader.js";
import type { SkillDocument } from "../skill/document.js";
import { authorInFields } from "./addresses.js";
import type { TracedRepository, TracedSkill } from "./clues.js";
import { authorOf, Clues, namesOf } from "./clues.js";
import { saysItGathers } from "./credits.js";
import { isOfAnotherOwner, isSameParty, nameOnly } from "./names.js";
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
import { Publisher } from "./publisher.js";

const COLLECTION_NAME = /awesome|mirror|aggregat|archive/i;

/** A repository with fewer skills is no collection, whatever it says. */
const MIN_COLLECTION = 5;
const MIN_NAMED_COLLECTION = 20;
const SHELF = { skills: 3, share: 0.25 };

/** Tells whose work the skills of one repository are, from the files of one commit. */
export class Tracer {
  readonly #publisher: Publisher;
  readonly #clues: Clues;
  readonly #collectionSigns = lazy(() => this.#readCollectionSigns());
  readonly #isProject = lazy(() => isMostlySomethingElse(this.repository.folders));

  constructor(
    private readonly repository: TracedRepository,
    private readonly documents: EvidenceReader,
  ) {
    this.#publisher = new Publisher(repository.name, repository.folders, repository.committers, documents);
    this.#clues = new Clues(repository, documents, this.#publisher);
  }

  trace(measured: TracedSkill): Provenance {
    const skill = {
      ...measured,
      author: this.#clues.inSkillFile(measured, "author", authorInFields) ?? measured.author,
    };
    const provenance = this.#provenanceOf(skill);
    return { ...provenance, author: (provenance.author && nameOnly(provenance.author)) || undefined };
  }

  #provenanceOf(skill: TracedSkill): Provenance {
    const clues = this.#clues.of(skill);
    const told = borrowed([...clues, ...this.#clues.namedAuthor(skill, clues)]);
    const indexed = this.#byIndex(skill);
    if (indexed) {
      const notices = this.#clues
        .ownNotices(skill)
        .filter(({ holders }) =>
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
    const named = authorOf(skill) ?? this.#clues.nearestHolder(skill);
    const author = founder && (!named || this.#publisher.isHost(named)) ? holder : named;
    const gathered = this.#collectionSigns();
    const isOthers = founder !== undefined || (author !== undefined && !this.#clues.isHosts(skill, author));
    const ties = isOthers ? [] : this.#tiesOf(skill, author, gathered.length > 0);
    if (ties.length > 0) return { kind: "own", evidence: ties.map((sign) => ({ sign })), author };
    if (gathered.length > 0) return { kind: "collected", evidence: gathered, author };
    const unknown = { ...UNKNOWN, author };
    return this.#isLikelyInstalled(skill) ? withSign(unknown, "in-agent-folder") : unknown;
  }

  /** Where other people's skills are updated all the time too, a history shows nothing. */
  readonly #updatesOthersWork = lazy(() => {
    const others = this.repository.sample.filter((skill) => this.#clues.of(skill).length > 0 || this.#byIndex(skill));
    return others.filter(({ versions }) => wasWorkedOn(versions)).length >= SHELF.share * others.length;
  });

  #tiesOf(skill: TracedSkill, author: string | undefined, isCollection: boolean): Sign[] {
    const { name, folders } = this.repository;
    const { path, source, original, versions } = skill;
    const refers = (document: SkillDocument): boolean => refersToRepository(document, path, name, folders);
    const ties: [Sign, unknown][] = [
      ["names-owner", author ?? (source && !this.#publisher.isForeign(source))],
      ["indexed-author", original && !isOfAnotherOwner(original.repository, name)],
      ["names-repository", this.#clues.inSkillFile(skill, "refers", refers)],
      ["worked-on", wasWorkedOn(versions) && !(isCollection && this.#updatesOthersWork())],
      ["not-in-lock", !isCollection && this.#hasLockedNeighbour(skill)],
    ];
    return ties.filter(([, holds]) => holds).map(([sign]) => sign);
  }

  #founderWhoBegan({ versions }: TracedSkill): string | undefined {
    return this.#publisher.founders().find((founder) => founder === versions?.[0]?.by);
  }

  #hasLockedNeighbour({ path }: TracedSkill): boolean {
    return this.#lockedFolders().has(posix.dirname(posix.dirname(path)));
  }

  readonly #lockedFolders = lazy(() => {
    const locked = this.repository.sample.filter((skill) =>
      this.#clues.inLocks(skill).some(({ upstream }) => upstream),
    );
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
    const traced = this.repository.sample.map((skill) => ({ skill, clues: this.#clues.of(skill) }));
    const untracked = traced.filter(({ clues }) => !clues.some(isTracked));
    const others = untracked.filter(({ skill, clues }) => clues.length > 0 || this.#byIndex(skill)).length;
    return others >= SHELF.skills && others >= SHELF.share * untracked.length;
  }
}
