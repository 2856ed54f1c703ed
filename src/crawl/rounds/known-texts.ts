import type { HiddenMember, Member } from "../../rules/assess/holder.js";
import { textFactsOf } from "../../rules/candidate.js";
import { skillId } from "../../rules/identity.js";
import type { KnownText } from "../../rules/known-text.js";
import { mergeTexts } from "../../rules/known-text.js";
import type { KnownOriginal, KnownOriginals } from "../../rules/originals/known-originals.js";
import { removedTextsOf } from "../../rules/rulings/ruling.js";
import type { CurrentRulings } from "../../rules/rulings/rulings.js";
import type { Generations } from "../../rules/rulings/work.js";
import type { Measurement } from "../../rules/skill/measure.js";
import { append, groupBy, unique } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";
import type { RunOptions } from "../../support/progress.js";
import { startStage } from "../../support/progress.js";
import { yieldToEventLoop } from "../../support/tasks.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { Repository } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Memory } from "../examine/memory.js";
import type { Texts } from "../sources/source.js";

interface KnownTextsDeps extends RunOptions {
  texts: Pick<Texts, "measurement" | "measurements">;
  current: CurrentRulings;
  generations: Generations;
  originals: KnownOriginals;
  memory: Memory;
  /** The texts of the base version's entries, which are not measured again, and those that the lock remembers. */
  remembered: KnownText[];
}

export interface RowMember extends Member {
  candidate: CandidateRow;
  repository: Repository;
}

/** Numbers every text that a run knows of, whether a candidate holds it or it is only remembered. */
export class KnownTexts {
  readonly #remembered = new Map<string, KnownText>();
  /** The texts that an index traces to each of its works. */
  readonly byOriginal = new Map<string, ({ blob: string } & Pick<KnownOriginal, "relation">)[]>();
  readonly #blobStarts: number[] = [];

  constructor(
    private readonly db: RunDb,
    private readonly deps: KnownTextsDeps,
  ) {
    for (const text of this.hidden()) this.#remember(text);
    for (const text of deps.remembered) this.#remember(text);
  }

  /** Returns the remembered texts that demand something of their relatives. */
  hidden(): Omit<HiddenMember, "group" | "language">[] {
    const removed = this.deps.current.rulings.requests.flatMap((request) =>
      removedTextsOf(request).map((text) => ({ ...text, request })),
    );
    return [...this.deps.remembered.filter(({ demand }) => demand), ...removed];
  }

  async numberAll(): Promise<void> {
    const { texts, signal } = this.deps;
    this.db.candidates.indexBlobs();
    await yieldToEventLoop(signal);
    const step = startStage("group", this.db.candidates.countBlobs(), this.deps);
    for (const blobs of this.db.candidates.blobPages()) {
      const measurements = texts.measurements(blobs);
      const originals = await this.#originalsOf(measurements);
      for (const blob of blobs) this.#number(blob, measurements.get(blob), originals.get(blob));
      step(blobs.length);
      await yieldToEventLoop(signal);
    }
    this.number([...this.#remembered.keys()]);
  }

  /** A text that was unread and is now measured gets a new number, since the old one has no fingerprint. */
  number(blobs: string[]): void {
    const { candidates } = this.db;
    for (const blob of unique(blobs)
      .sort()
      .filter((each) => !candidates.isRead(each))) {
      const measurement = this.deps.texts.measurement(blob);
      if (measurement || candidates.textOf(blob) === undefined)
        this.#number(blob, measurement, measurement && this.deps.originals.find(measurement));
    }
  }

  of(blob: string, measurement = this.deps.texts.measurement(blob)): KnownText {
    const known = this.#remembered.get(blob);
    const fingerprint =
      measurement?.fingerprint ?? known?.fingerprint ?? this.deps.current.rulings.texts.get(blob)?.fingerprint ?? null;
    const outline = measurement ? (!measurement.problem && measurement.outline) || undefined : known?.outline;
    return { blob, fingerprint, outline, bytes: measurement?.bytes ?? known?.bytes };
  }

  /** Returns the name that a version gives to a family. It is the same in every run, and shows nothing of the texts. */
  familyName(family: number): string {
    return `f-${sha256(`family ${this.#blobStarts[family]}`).slice(0, 12)}`;
  }

  memberOf(candidate: CandidateRow, repository: Repository, group = 0): RowMember {
    const { path, blob } = candidate;
    const { generations, current } = this.deps;
    const placeId = skillId(repository, path);
    const isSpared = current.rulings.requests.some(({ work }) => work.spared.has(blob));
    const generation = generations.of(placeId, () => this.of(blob), isSpared);
    return {
      candidate,
      repository,
      group,
      generation,
      id: generation ? skillId(repository, path, generation) : placeId,
    };
  }

  *members(): Generator<RowMember> {
    for (const repository of this.db.repositories.all())
      for (const candidate of this.db.candidates.of(repository.row)) yield this.memberOf(candidate, repository);
  }

  #remember(text: KnownText): void {
    this.#remembered.set(text.blob, mergeTexts(this.#remembered.get(text.blob), text));
  }

  /** Texts are looked up in the index by the start of their ids, so that a new one has only a few looked up again. */
  async #originalsOf(measurements: Map<string, Measurement>): Promise<Map<string, KnownOriginal>> {
    const { memory, originals } = this.deps;
    const found = new Map<string, KnownOriginal>();
    for (const some of groupBy(measurements, ([blob]) => blob.slice(0, 2)).values()) {
      const asked = some.map(([blob, { language }]) => `${blob} ${language}`);
      const answers = await memory.recall(["originals", asked], async () =>
        some.map(([, text]) => originals.find(text) ?? null),
      );
      for (const [at, [blob]] of some.entries()) if (answers[at]) found.set(blob, answers[at]);
    }
    return found;
  }

  #number(blob: string, measurement: Measurement | undefined, original: KnownOriginal | undefined): void {
    const text = this.of(blob, measurement);
    const number = this.db.texts.add(text);
    const facts = measurement ? textFactsOf(measurement, original) : null;
    this.db.candidates.saveText(number, text, facts);
    if (facts?.original)
      append(this.byOriginal, `${facts.original.repository}/${facts.original.path}`, {
        blob,
        relation: facts.original.relation,
      });
    this.#blobStarts[number] = Number.parseInt(blob.slice(0, 12), 16);
  }
}

export function templateName(template: number | null): string | undefined {
  return template === null ? undefined : `t-${template.toString(16).padStart(8, "0")}`;
}
