import { posix } from "node:path";
import { Families } from "../../rules/family/families.js";
import { type Comparison, holdRivals, type Link, type Work } from "../../rules/family/links.js";
import { decodeOutline, nameHash, type Outline } from "../../rules/family/outline.js";
import { AnchorCounts } from "../../rules/family/resemblance.js";
import { Templates } from "../../rules/family/templates.js";
import { similarity } from "../../rules/skill/fingerprint.js";
import { sha256 } from "../../support/hash.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Lead } from "../database/run/works.js";
import type { Grouping } from "../group/group.js";

export type PlacedWork = Work & { text: number };

/** Of a larger family, only this many members are searched for a rival, which keeps the cost linear. */
const MAX_RIVALS_SOUGHT = 24;

/** The families and templates of a run's groups of duplicates. */
export class Kinship {
  readonly families = new Families();
  readonly counts = new AnchorCounts();
  readonly templates = new Templates();
  /** This holds the template of each group that has one. */
  readonly #templateOf = new Map<number, number>();

  constructor(
    private readonly db: RunDb,
    private readonly grouping: Grouping,
  ) {}

  get comparison(): Comparison {
    return { counts: this.counts, wordingOf: (a, b) => this.wordingOf((a as PlacedWork).text, (b as PlacedWork).text) };
  }

  wordingOf(a: number, b: number): number {
    return similarity(this.db.fingerprints.at(a), this.db.fingerprints.at(b));
  }

  workOf({ group, repository, owner, path, text, outline: encoded }: Lead): PlacedWork {
    const outline = decodeOutline(Buffer.from(encoded, "base64")) as Outline;
    const folder = path.includes("/") ? nameHash(posix.basename(posix.dirname(path))) : outline.name;
    return { group, repository, text, folder, outline, owner: nameHash(owner), template: this.templates.of(outline) };
  }

  noteTemplate({ group, template }: Work): void {
    if (template !== null) this.#templateOf.set(group, template);
  }

  templateOf(group: number): number | null {
    return this.#templateOf.get(group) ?? null;
  }

  /** Makes the strongest links first, and refuses one that would put two different skills into one family. */
  accept(links: Link[], workOf: (group: number) => PlacedWork | undefined): void {
    const worksWith = (group: number): PlacedWork[] =>
      this.families
        .groupsWith(group)
        .slice(0, MAX_RIVALS_SOUGHT)
        .flatMap((each) => workOf(each) ?? []);
    for (const link of links.toSorted((a, b) => b.score - a.score || a.from - b.from || a.to - b.to)) {
      if (this.families.of(link.from) === this.families.of(link.to)) continue;
      if (!holdRivals(worksWith(link.from), worksWith(link.to), this.counts)) this.families.join(link);
    }
  }

  /** Returns the name that a version gives to a group's family. It shows nothing of the texts. */
  familyName(group: number): string {
    return `f-${sha256(`family ${this.grouping.blobStartOf(this.families.of(group))}`).slice(0, 12)}`;
  }

  templateName(group: number): string | undefined {
    const template = this.templateOf(group);
    return template === null ? undefined : `t-${template.toString(16).padStart(8, "0")}`;
  }
}
