import { posix } from "node:path";
import { placesOf } from "../../rules/assess/holder.js";
import { provenanceAt, textOf } from "../../rules/candidate.js";
import { Graph } from "../../rules/graph/graph.js";
import type { Link, LinkEvidence, PlacedText, TextPlace } from "../../rules/graph/links.js";
import { differInLanguage, UNDATED } from "../../rules/graph/links.js";
import type { Counterpart } from "../../rules/graph/neighbours.js";
import { lackingSource, linksToNeighbour, neighboursIn } from "../../rules/graph/neighbours.js";
import { encodeOutline, nameHash, outlineOf, parseOutline } from "../../rules/graph/outline.js";
import { isRepository } from "../../rules/provenance/names.js";
import { correctionsOf } from "../../rules/rulings/corrections.js";
import { isFollowed } from "../../rules/rulings/ruling.js";
import type { CurrentRulings } from "../../rules/rulings/rulings.js";
import type { SeenRepository } from "../../rules/sighting.js";
import { parseSkill } from "../../rules/skill/document.js";
import { keysOfTarget, skillRef, TargetIndex } from "../../rules/target.js";
import { chunks, groupBy, memoised, Recent, unique } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import type { RunOptions } from "../../support/progress.js";
import { startStage } from "../../support/progress.js";
import { inSteps, yieldToEventLoop } from "../../support/tasks.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { Repository } from "../database/run/repositories.js";
import { ownerNumber } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Memory } from "../examine/memory.js";
import type { KnownTexts } from "./known-texts.js";

export interface RelateDeps extends RunOptions {
  known: KnownTexts;
  memory: Memory;
  current: CurrentRulings;
  /** Links between blobs that the base version knew. What showed them may be out of this build's sight. */
  baseLinks: BlobLink[];
  /** Reads some blobs of a repository. One that cannot be had is left out. */
  readBlobs: (repository: SeenRepository, blobs: string[]) => Promise<Map<string, Uint8Array>>;
}

export type BlobLink = Pick<Link, "kind" | "evidence"> & { from: string; to: string };

const OLDER_VERSIONS = 6;
const SKILLS_A_READ = 200;
const SIBLINGS_A_SIDE = 32;
const SHELVES_KEPT = 65_536;

/** Gathers the evidence that relates texts from the run's rows, and gives it to the graph. */
export class Relater {
  readonly graph: Graph;
  /** For some repositories, their texts and those texts' folders, in the order of the paths. */
  readonly #shelves = new Recent<{ texts: number[]; folders: number[] }>(SHELVES_KEPT);

  constructor(
    private readonly db: RunDb,
    private readonly deps: RelateDeps,
  ) {
    this.graph = new Graph(db.texts, (text) => this.#siblingsOf(text));
  }

  /** Relates the texts that are new to all others. `examined` are the candidates whose pins have shown something since the last call. */
  async relate(examined: CandidateRow[], replaced: BlobLink[] = []): Promise<void> {
    const { db, graph, deps } = this;
    const isFirst = graph.size === 0;
    const newTexts = db.texts.size - graph.size;
    await inSteps(graph.addTexts(this.#placesFrom(graph.size)), deps.signal);
    if (newTexts > 0) {
      this.#applyCredits();
      await inSteps(graph.compareNewTexts(), deps.signal, startStage("families", newTexts, deps));
      this.#shelves.clear();

      await this.#accept([...this.#historyLinks(), ...this.#indexLinks()]);
    }
    const credits = this.#creditsOf(examined);
    if (newTexts + credits.length > 0)
      await this.#linkNeighbours(credits, isFirst ? undefined : new Set(examined.map(({ repository }) => repository)));
    const namesakes = memoised((repository: number) => this.#byFolder(repository));
    await this.#accept(
      credits.flatMap(({ candidate, source }) =>
        this.#statedLink(candidate, namesakes(source).get(folderHash(candidate.path)), "credit"),
      ),
    );
    for (const { from, to, ...link } of isFirst ? deps.baseLinks : replaced) {
      const [start, end] = [from, to].map((blob) => db.candidates.textOf(blob));
      if (start !== undefined && end !== undefined) this.#linkIfNews({ ...link, from: start, to: end, score: 1 });
    }
  }

  #siblingsOf({ text, repository, folder }: PlacedText): number[] {
    const { texts, folders } = this.#shelves.of(repository, () => {
      const rows = this.db.candidates.textsIn(repository);
      return { texts: rows.map(([each]) => each), folders: rows.map(([, path]) => folderHash(path)) };
    });
    const own = texts.indexOf(text);
    const from = Math.max(0, own - SIBLINGS_A_SIDE);
    const near = own < 0 ? [] : texts.slice(from, own + SIBLINGS_A_SIDE + 1);
    return near.filter((_, at) => from + at !== own && folders[from + at] !== folder);
  }

  async #accept(links: Link[]): Promise<void> {
    await inSteps(this.graph.accept(links), this.deps.signal);
  }

  #linkIfNews(link: Link): void {
    const { families } = this.graph;
    if (link.kind === "contains" || families.of(link.from) !== families.of(link.to)) this.graph.link(link);
  }

  *#placesFrom(first: number): Generator<[number, TextPlace]> {
    for (const { blob, owner, dates, bytes = 0 } of this.deps.known.hidden()) {
      const text = this.db.candidates.textOf(blob) ?? -1;
      const arrival = arrivalAt(dates?.committed ?? dates?.created);
      if (text >= first) yield [text, { repository: 0, owner: ownerNumber(owner), folder: 0, arrival, bytes }];
    }
    for (const { text, repository, owner, path, date, bytes } of this.db.candidates.firstPlaces(first))
      yield [text, { repository, owner, folder: folderHash(path), arrival: arrivalAt(date), bytes }];
  }

  /** The curator can take a skill out of its family, or name its original. */
  #applyCredits(): void {
    const { known, current } = this.deps;
    if (!current.rulings.all.some(({ effect }) => effect === "recredit")) return;
    const credited = new TargetIndex<{ candidate: CandidateRow; isOneSkill: boolean }>();
    for (const member of known.members()) {
      const { candidate } = member;
      const credit = correctionsOf(current.rulings, { places: placesOf(member), blob: candidate.blob, license: null })
        .credit?.credit;
      if (credit === "unrelated") this.graph.isolate(candidate.text as number);
      if (typeof credit === "object")
        credited.add(keysOfTarget(credit), { candidate, isOneSkill: isFollowed({ target: credit }) });
    }
    for (const member of known.members()) {
      const original = member.candidate;
      const made = placesOf(member).flatMap((place) => credited.covering(place));
      // A repository stands for its skill of the same name.
      const links = made
        .filter(({ candidate, isOneSkill }) => isOneSkill || folderHash(candidate.path) === folderHash(original.path))
        .flatMap(({ candidate }) => this.#statedLink(candidate, original, "curator"));
      for (const link of links) this.graph.link(link);
    }
  }

  #statedLink(from: CandidateRow, to: CandidateRow | undefined, evidence: LinkEvidence): Link[] {
    if (!to || from.text === null || to.text === null) return [];
    const [a = "none", b = "none"] = [from, to].map((each) => textOf(each)?.language ?? "none");
    const kind = differInLanguage({ language: a }, { language: b }) ? "translation" : "revision";
    return [{ kind, from: from.text, to: to.text, score: 1, evidence: [evidence] }];
  }

  /** Texts with one indexed original are relatives, although that original may not be among the candidates. */
  #indexLinks(): Link[] {
    const textOf = (blob: string): number => this.db.candidates.textOf(blob) as number;
    return [...this.deps.known.byOriginal.values()].flatMap((texts) => {
      const closest = texts.find(({ relation }) => relation === "copy") ?? texts[0];
      return texts.flatMap(({ blob, relation }): Link[] => {
        const kind = [relation, closest?.relation].includes("translation") ? "translation" : "revision";
        return closest ? [{ kind, from: textOf(blob), to: textOf(closest.blob), score: 0, evidence: ["indexed"] }] : [];
      });
    });
  }

  /** An old text that still lies in its repository has moved, and what took its path is another skill. */
  #historyLinks(): Link[] {
    const { db, graph } = this;
    return [...groupBy(db.candidates.formerTexts(), ({ repository }) => repository)].flatMap(([repository, pairs]) => {
      const present = new Set([...db.candidates.of(repository)].map(({ text }) => graph.groups.of(text as number)));
      return pairs
        .filter(
          ({ text, former }) =>
            !present.has(graph.groups.of(former)) && db.texts.outlineAt(text) && db.texts.outlineAt(former),
        )
        .map(
          ({ text, former }): Link => ({ kind: "revision", from: former, to: text, score: 1, evidence: ["history"] }),
        );
    });
  }

  /** Returns the candidates whose own repository says that they came from another one that this build has. */
  #creditsOf(examined: CandidateRow[]): { candidate: CandidateRow; source: number }[] {
    const { repositories } = this.db;
    const sourceOf = memoised(
      (upstream: string, row: number) => repositories.named(upstream, repositories.at(row).host)?.row ?? 0,
    );
    return examined.flatMap((candidate) => {
      const upstream = candidate.stage.name === "found" ? undefined : provenanceAt(candidate, "").upstream;
      const source = isRepository(upstream) ? sourceOf(upstream, candidate.repository) : 0;
      return source ? { candidate, source } : [];
    });
  }

  /** Of several skills with one folder name, the one with the shortest path counts. */
  #byFolder(repository: number): Map<number, CandidateRow> {
    const skills = [...this.db.candidates.of(repository)].filter(({ path }) => path.includes("/"));
    return new Map(
      skills
        .reverse()
        .sort((a, b) => b.path.length - a.path.length)
        .map((each) => [folderHash(each.path), each]),
    );
  }

  /** A repository that another credits is its neighbour too. `translators` limits whose skills look for a source. */
  async #linkNeighbours(
    credits: { candidate: CandidateRow; source: number }[],
    translators: Set<number> | undefined,
  ): Promise<void> {
    const { graph } = this;
    const pairs = [
      ...(await inSteps(neighboursIn(graph), this.deps.signal)),
      ...credits.map(({ candidate, source }): [number, number] => [candidate.repository, source]),
    ];
    const links: Link[] = [];
    const skillsIn = memoised((repository: number) => this.#skillsIn(repository));
    for (const [source, own] of groupBy(
      pairs.filter(([translator]) => translators?.has(translator) ?? true),
      ([, each]) => each,
    )) {
      const theirs = skillsIn(source);
      const lacking = unique(own.map(([translator]) => translator)).map((translator) =>
        lackingSource(graph, skillsIn(translator), theirs),
      );
      if (lacking.flat().length === 0) continue;
      const counterparts = await this.#withOlderVersions(source, theirs);
      for (const skills of lacking) links.push(...linksToNeighbour(graph, skills, counterparts));
      await yieldToEventLoop(this.deps.signal);
    }
    const bestFirst = links.sort((a, b) => b.score - a.score || a.to - b.to);
    await this.#accept([...groupBy(bestFirst, ({ from }) => graph.groups.of(from)).values()].map(([best]) => best));
  }

  /** Returns one skill of each group that a repository has. */
  #skillsIn(row: number): (PlacedText & { candidate: CandidateRow })[] {
    const { texts, candidates } = this.db;
    const skills = [...groupBy(candidates.of(row), ({ text }) => this.graph.groups.of(text as number)).values()];
    return skills.flatMap(([candidate]) => {
      const text = candidate.text as number;
      const outline = texts.outlineAt(text);
      const place = { repository: row, owner: 0, arrival: UNDATED, bytes: 0 };
      return outline
        ? { text, outline, candidate, fingerprint: null, folder: folderHash(candidate.path) || outline.name, ...place }
        : [];
    });
  }

  /** Reads the outlines of a few older versions of each skill, evenly spread over its history. No text is kept. */
  async #withOlderVersions(row: number, skills: (PlacedText & { candidate: CandidateRow })[]): Promise<Counterpart[]> {
    const repository = this.db.repositories.at(row);
    const olderBlobsOf = ({ candidate }: { candidate: CandidateRow }): string[] => {
      const isDropped = this.deps.current.rulings.drops({
        ...skillRef(repository, candidate.path),
        blob: candidate.blob,
      });
      const older = isDropped ? [] : this.db.candidates.versionsOf(candidate).slice(0, -1);
      return older.filter((_, at) => at % Math.ceil(older.length / OLDER_VERSIONS) === 0);
    };
    const counterparts: Counterpart[] = [];
    for (const some of chunks(skills, SKILLS_A_READ)) {
      const versions = some.map((skill) => ({ blobs: olderBlobsOf(skill), language: skill.outline.language }));
      const outlines = await this.#outlinesOf(versions, repository);
      for (const [at, skill] of some.entries()) {
        const older = (outlines[at] ?? []).flatMap((each) => parseOutline(each) ?? []);
        counterparts.push({ ...skill, older });
      }
    }
    return counterparts;
  }

  async #outlinesOf(versions: { blobs: string[]; language: string }[], repository: Repository): Promise<string[][]> {
    const all = versions.flatMap(({ blobs }) => blobs);
    if (all.length === 0) return [];
    let contents = new Map<string, Uint8Array>();
    const read = async (): Promise<string[][]> => {
      contents = await this.deps.readBlobs(repository, all);
      return versions.map(({ blobs, language }) =>
        blobs.flatMap((blob) => {
          const document = parseSkill(decode(contents.get(blob) ?? new Uint8Array()).text);
          return document.name ? encodeOutline(outlineOf(document, document.name, language)) : [];
        }),
      );
    };
    return this.deps.memory.recall(["outlines", versions], read, () => all.every((blob) => contents.has(blob)));
  }
}

/** Zero for a skill at the root of its repository. */
function folderHash(path: string): number {
  return path.includes("/") ? nameHash(posix.basename(posix.dirname(path))) : 0;
}

function arrivalAt(date: string | null | undefined): number {
  const seconds = Math.floor(Date.parse(date ?? "") / 1000);
  return seconds >= 0 ? Math.min(seconds, UNDATED) : UNDATED;
}
