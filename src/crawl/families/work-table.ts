import { nameHash, type Outline } from "../../rules/family/outline.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Kinship, PlacedWork } from "./kinship.js";

const FIELDS = ["group", "text", "repository", "owner", "folder", "name", "language", "headings"] as const;
const NO_PLACE = 0;

/** The works of a run in flat arrays, since a million objects would not fit in memory. The outlines stay on disk. */
export class WorkTable {
  size = 0;
  readonly #columns: Record<(typeof FIELDS)[number], Uint32Array>;
  /** This holds one more than the number of each group's work, so that zero means none. */
  readonly #byGroup: Uint32Array;

  constructor(
    private readonly db: RunDb,
    private readonly kinship: Kinship,
    texts: number,
  ) {
    const columns = FIELDS.map((field) => [field, new Uint32Array(texts)]);
    this.#columns = Object.fromEntries(columns);
    this.#byGroup = new Uint32Array(texts);
  }

  add(work: Omit<PlacedWork, "template">): void {
    const { name, headings, language } = work.outline;
    const values = { ...work, name, headings, language: nameHash(`${language} text`) };
    for (const field of FIELDS) this.#columns[field][this.size] = values[field];
    this.#byGroup[work.group] = ++this.size;
    this.kinship.counts.add(work.outline);
    this.kinship.templates.add(work.outline);
  }

  /** Adds a text that no candidate holds, unless its group is here already. */
  addUnplaced(group: number, text: number | undefined): void {
    const outline = text === undefined || this.has(group) ? null : this.db.works.outlineOf(text);
    if (outline && text !== undefined)
      this.add({ group, text, outline, repository: NO_PLACE, owner: NO_PLACE, folder: outline.name });
  }

  has(group: number): boolean {
    return Boolean(this.#byGroup[group]);
  }

  at(at: number): PlacedWork {
    const { group, text, repository, owner, folder } = this.#columns;
    const outline = this.db.works.outlineOf(text[at] as number) as Outline;
    return {
      group: group[at] as number,
      text: text[at] as number,
      repository: repository[at] as number,
      owner: owner[at] as number,
      folder: folder[at] as number,
      template: this.kinship.templates.of(outline),
      outline,
    };
  }

  ofGroup(group: number): PlacedWork | undefined {
    return this.has(group) ? this.at((this.#byGroup[group] as number) - 1) : undefined;
  }

  repositoryOf(group: number): number {
    return this.#columns.repository[(this.#byGroup[group] ?? 0) - 1] ?? NO_PLACE;
  }

  differInLanguage(a: number, b: number): boolean {
    const languageOf = (group: number): number | undefined => this.#columns.language[(this.#byGroup[group] ?? 0) - 1];
    return languageOf(a) !== languageOf(b);
  }

  /** Rules out, without reading an outline, the siblings that `linkBetween` would refuse. */
  mayLink(a: number, b: number): boolean {
    const { language, owner, folder, name, headings } = this.#columns;
    const areSiblings = language[a] === language[b] && (owner[a] === owner[b] || this.#haveOneTemplate(a, b, headings));
    return !areSiblings || [folder[a], name[a]].some((each) => each === folder[b] || each === name[b]);
  }

  #haveOneTemplate(a: number, b: number, headings: Uint32Array): boolean {
    return headings[a] === headings[b] && this.kinship.templates.of({ headings: headings[a] as number }) !== null;
  }
}
