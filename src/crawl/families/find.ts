import type { Version } from "../../format/version.js";
import { LikelyPairs } from "../../rules/family/likely-pairs.js";
import { type Link, type LinkEvidence, linkBetween } from "../../rules/family/links.js";
import type { Profile } from "../../rules/skill/profiles.js";
import { groupBy } from "../../support/collections.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { yieldToEventLoop } from "../../support/tasks.js";
import { namedCandidates } from "../database/run/named.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Classifier } from "../decide/classifier.js";
import type { Grouping } from "../group/group.js";
import { Kinship } from "./kinship.js";
import { linkNeighbours, type NeighbourDeps } from "./neighbours.js";
import { WorkTable } from "./work-table.js";

interface FindDeps extends RunOptions, Pick<NeighbourDeps, "olderOutlines"> {
  grouping: Grouping;
  classifier: Classifier;
  base: Version | null;
  profile: Profile;
}

const WORKS_A_STEP = 5000;

/** Links the groups of duplicates into families, and finds the templates. Its cost is linear in the number of groups. */
export async function findFamilies(db: RunDb, deps: FindDeps): Promise<Kinship> {
  const { grouping, classifier } = deps;
  const kinship = new Kinship(db, grouping);
  // The published method knows no families.
  if (deps.profile !== "default") return kinship;
  const corrected = correctedLinks(db, classifier);
  const table = new WorkTable(db, kinship, db.fingerprints.size);
  for (const lead of db.works.leads()) if (!corrected.unrelated.has(lead.group)) table.add(kinship.workOf(lead));
  // A removed original takes part by its outline alone, so that a request reaches translations that appear later.
  for (const group of grouping.removedGroups.keys()) table.addUnplaced(group, grouping.removedOriginalOf(group)?.text);

  const join = (from: number, to: number, evidence: LinkEvidence): void => {
    if (table.has(from) && table.has(to)) kinship.families.join({ from, to, score: 1, evidence: [evidence] });
  };
  for (const [from, to] of corrected.linked) join(from, to, "curator");
  kinship.accept(await linksByOutline(table, kinship, deps), (group) => table.ofGroup(group));
  kinship.accept(linksByHistory(db, grouping, table), (group) => table.ofGroup(group));
  await linkNeighbours(db, kinship, { ...deps, table });
  for (const [first, ...others] of familiesOfBase(db, deps)) for (const other of others) join(other, first, "base");
  return kinship;
}

async function linksByOutline(table: WorkTable, kinship: Kinship, options: RunOptions): Promise<Link[]> {
  const step = startStage("families", table.size, options);
  const pairs = new LikelyPairs(table.size);
  for (let at = 0; at < table.size; at++) {
    const work = table.at(at);
    kinship.noteTemplate(work);
    pairs.add(at, work.outline, work.folder, kinship.counts);
  }
  const { comparison } = kinship;
  const links: Link[] = [];
  let done = 0;
  for (const [at, partners] of pairs.partners()) {
    const work = table.at(at);
    const found = partners
      .filter((other) => table.mayLink(at, other))
      .map((other) => table.at(other))
      .flatMap((other) => {
        const link = linkBetween(work, other, comparison);
        return link ? { link, language: other.outline.language } : [];
      });
    // A work keeps its two best links into each language, which is enough to join it to its family.
    for (const own of groupBy(found, ({ language }) => language).values())
      links.push(
        ...own
          .map(({ link }) => link)
          .sort((a, b) => b.score - a.score)
          .slice(0, 2),
      );
    if (at - done < WORKS_A_STEP) continue;
    step(at - done);
    done = at;
    await yieldToEventLoop(options.signal);
  }
  step(table.size - done);
  return links;
}

/** An old text that still lies in its repository has moved, and what took its path is another skill. */
function linksByHistory(db: RunDb, grouping: Grouping, table: WorkTable): Link[] {
  return db.works.formerTexts().flatMap(({ group: to, repository, text }): Link[] => {
    const from = grouping.of(text);
    if (from === to || !table.has(from) || !table.has(to)) return [];
    const hasMoved = db.decisions.members(from).some((member) => member.repository === repository);
    return hasMoved ? [] : [{ from, to, score: 1, evidence: ["history"] }];
  });
}

/** Returns the groups that the curator has taken out of their families, and the pairs that she has linked. */
function correctedLinks(db: RunDb, classifier: Classifier): { unrelated: Set<number>; linked: [number, number][] } {
  const found = { unrelated: new Set<number>(), linked: [] as [number, number][] };
  if (!classifier.corrections.all.some((rule) => "credit" in rule)) return found;
  const originals: [number, string][] = [];
  for (const { candidate, repository, decision } of namedCandidates(db)) {
    const credit = classifier.corrections.credit(classifier.subjectOf(candidate, repository))?.credit;
    if (credit === "unrelated") found.unrelated.add(decision.group);
    if (typeof credit === "object" && credit.kind === "id") originals.push([decision.group, credit.id]);
  }
  for (const [group, id] of originals) found.linked.push([group, db.decisions.withId(id)?.group ?? group]);
  return found;
}

/** A text that linked two entries of the base version may be out of this build's sight. */
function familiesOfBase(db: RunDb, { base, grouping }: FindDeps): [number, ...number[]][] {
  const members = (base?.manifest.entries ?? []).flatMap(({ family, blob }) => {
    const text = db.candidates.textOf(blob);
    return family && text !== undefined ? { family, group: grouping.of(text) } : [];
  });
  return [...groupBy(members, ({ family }) => family).values()].map(([first, ...others]) => [
    first.group,
    ...others.map(({ group }) => group),
  ]);
}
