import { continuations } from "../../format/entry-facts.js";
import type { Candidate, Entry, Manifest } from "../../format/schema.js";
import { readCandidates, type Version } from "../../format/version.js";
import { wasEligible } from "../../rules/outcome.js";
import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { Tally } from "../../support/collections.js";

/** Counts what a version states of its candidates, as their lines go by. */
export class StatedCounts {
  readonly copies = new Tally<string>();
  readonly exclusions = new Tally<string>();
  readonly #outcomesOfBase = new Map<string, string>();

  private constructor(
    private readonly base: Version | null,
    /** The base's duplicates of entries that are still here, by id and blob. */
    private readonly links: Map<string, Candidate>,
  ) {}

  static async open(base: Version | null, entries: Entry[]): Promise<StatedCounts> {
    const present = new Set(entries.map(({ id, blob }) => `${id} ${blob}`));
    const same = new Set(
      base?.manifest.entries.filter(({ id, blob }) => present.has(`${id} ${blob}`)).map(({ id }) => id),
    );
    const links = new Map<string, Candidate>();
    for await (const each of base ? readCandidates(base) : [])
      if (each.outcome === "duplicate" && same.has(each.duplicateOf ?? "")) links.set(`${each.id} ${each.blob}`, each);
    return new StatedCounts(base, links);
  }

  *count(lines: Iterable<Candidate>): Generator<Candidate> {
    const baseIds = new Set(this.base?.manifest.entries.map(({ id }) => id));
    for (const written of lines) {
      const line = this.#linked(written);
      if (line.duplicateOf) this.copies.add(line.duplicateOf);
      if (line.excludedBecause) this.exclusions.add(line.excludedBecause);
      for (const id of [line.id, ...(line.formerIds ?? [])])
        if (baseIds.has(id)) this.#outcomesOfBase.set(id, line.outcome);
      yield line;
    }
  }

  changesTo(entries: Entry[], deadPins: string[], policy: RemovalPolicy): NonNullable<Manifest["base"]>["changes"] {
    const before = this.base?.manifest.entries ?? [];
    const continued = continuations(before, entries);
    const carried = new Set(continued.values());
    const kept = [...continued].filter(([now, earlier]) => now.commit === earlier.commit).length;
    const whyLeft = (entry: Entry): string => {
      if (policy.drops(entry)) return "removed";
      return deadPins.includes(entry.id) ? "dead-pin" : (this.#outcomesOfBase.get(entry.id) ?? "out-of-sight");
    };
    const left = Tally.of(
      before.filter((entry) => !carried.has(entry)),
      whyLeft,
    );
    return {
      kept,
      repinned: carried.size - kept,
      added: entries.length - carried.size,
      left: Object.fromEntries(left.ranked()),
    };
  }

  /** A text that holds most of an entry is found only when selection reaches it, which a full set never does again. */
  #linked(line: Candidate): Candidate {
    const earlier = this.links.get(`${line.id} ${line.blob}`);
    if (!earlier || line.duplicateOf || line.outcome === "selected" || !wasEligible(line.outcome)) return line;
    const { outcome, duplicateOf, original, originalBecause } = earlier;
    return { ...line, outcome, duplicateOf, original, originalBecause };
  }
}
