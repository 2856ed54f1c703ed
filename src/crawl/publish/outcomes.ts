import { continuations } from "../../format/entry-facts.js";
import { withoutDroppedSource } from "../../format/removals/scrub.js";
import type { Candidate, Entry, Manifest } from "../../format/schema.js";
import type { Version } from "../../format/version.js";
import { textOf } from "../../rules/candidate.js";
import type { Graph } from "../../rules/graph/graph.js";
import type { Link } from "../../rules/graph/links.js";
import { identityOf } from "../../rules/identity.js";
import { mayBeOwn } from "../../rules/provenance/provenance.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { Selection } from "../../rules/select/selection.js";
import { append, memoised, Tally } from "../../support/collections.js";
import type { RankedCandidate, StoredDecision } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import { namedCandidates } from "../database/run/run-db.js";
import type { KnownTexts } from "../rounds/known-texts.js";
import { templateName } from "../rounds/known-texts.js";
import type { Settings } from "../settings.js";

interface LineDeps {
  known: KnownTexts;
  graph: Graph;
  rulings: Rulings;
}

/** The lines of candidates.jsonl. */
export function* candidateLines(
  db: RunDb,
  selection: Selection<RankedCandidate>,
  { profile }: Pick<Settings, "profile">,
  { known, graph, rulings }: LineDeps,
): Generator<Candidate> {
  const taken = new Set(selection.taken.map(({ candidate }) => candidate));
  const allLinks = graph.linksFrom();
  const linked = new Set(allLinks.flatMap(({ from, to }) => [from, to]));
  const links = linksByLine(db, allLinks);
  const familyFieldsOf = ({ candidate, group, family, template, provenance }: StoredDecision): Partial<Candidate> => ({
    family: known.familyName(family),
    template: templateName(template),
    links: links.get(candidate),
    provenance:
      provenance?.kind === "derived" || (provenance && !mayBeOwn(provenance) && linked.has(group))
        ? provenance
        : undefined,
  });
  for (const { candidate, repository, decision } of namedCandidates(db)) {
    const { id, language, rejection, outranked } = decision;
    const outcome = taken.has(candidate.row)
      ? "selected"
      : (rejection ?? outranked ?? selection.passedOverAs(decision, language ?? ""));
    const text = textOf(candidate);
    const line = {
      id,
      generation: decision.generation || undefined,
      ...identityOf(repository),
      ...candidate.lineage,
      formerly: repository.former?.repository,
      path: candidate.path,
      blob: candidate.blob,
      language,
      provisional: text?.isProvisional,
      outcome,
      ...(profile === "default" && language !== null && familyFieldsOf(decision)),
      excludedBecause: decision.excludedBecause ?? undefined,
      relabelledBecause: decision.relabelledBecause ?? undefined,
      duplicateOf: rejection ? selection.standsFor.get(decision.group)?.id : undefined,
      ...(outcome === "duplicate" && originalOf(db, decision, selection, taken)),
      bytes: text?.bytes,
      shares: text?.shares,
      queries: candidate.queries,
    };
    yield withoutDroppedSource(line, rulings);
  }
}

function originalOf(
  db: RunDb,
  { group, outranked, leader: row, because }: StoredDecision,
  { standsFor }: Selection<RankedCandidate>,
  taken: Set<number>,
): Pick<Candidate, "duplicateOf" | "original" | "originalBecause"> {
  const leader = standsFor.get(group) ?? (row === null ? undefined : db.decisions.of(row));
  const original = leader && (standsFor.get(leader.group) ?? leader);
  if (!original) return {};
  return {
    duplicateOf: taken.has(original.candidate) ? original.id : undefined,
    original: original.id,
    originalBecause: (outranked && because) || "rank",
  };
}

/** Returns the links by the row of their line. A link stands at its start, or at its end if only a reference holds the start. */
function linksByLine(db: RunDb, links: Link[]): Map<number, NonNullable<Candidate["links"]>> {
  const byLine = new Map<number, NonNullable<Candidate["links"]>>();
  const firstIn = memoised((group: number) => db.decisions.firstIn(group));
  for (const { from, to, evidence } of links) {
    const ends = [firstIn(from), firstIn(to)];
    const [own, other] = ends[0]?.hidden ? ends.reverse() : ends;
    if (!own || !other || own.hidden) continue;
    const placeOf = (): string =>
      `${db.repositories.at(other.repository).repository}/${db.candidates.at(other.candidate).path}`;
    append(byLine, own.candidate, other.hidden ? { place: placeOf(), evidence } : { to: other.id, evidence });
  }
  return byLine;
}

/** Counts what a version states of its candidates, as their lines go by. */
export class StatedCounts {
  readonly copies = new Tally<string>();
  readonly exclusions = new Tally<string>();
  readonly #outcomesOfBase = new Map<string, string>();

  constructor(private readonly base: Version | null) {}

  *count(lines: Iterable<Candidate>): Generator<Candidate> {
    const baseIds = new Set(this.base?.manifest.entries.map(({ id }) => id));
    for (const line of lines) {
      if (line.duplicateOf) this.copies.add(line.duplicateOf);
      if (line.excludedBecause) this.exclusions.add(line.excludedBecause);
      for (const id of [line.id, ...(line.formerIds ?? [])])
        if (baseIds.has(id)) this.#outcomesOfBase.set(id, line.outcome);
      yield line;
    }
  }

  changesTo(entries: Entry[], deadPins: string[], rulings: Rulings): NonNullable<Manifest["base"]>["changes"] {
    const before = this.base?.manifest.entries ?? [];
    const continued = continuations(before, entries);
    const carried = new Set(continued.values());
    const kept = [...continued].filter(([now, earlier]) => now.commit === earlier.commit).length;
    const whyLeft = (entry: Entry): string => {
      if (rulings.drops(entry)) return "removed";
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
}
