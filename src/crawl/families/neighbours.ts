import { differInLanguage, haveOneName, type Link, linkBetween } from "../../rules/family/links.js";
import type { Outline } from "../../rules/family/outline.js";
import { Tally } from "../../support/collections.js";
import type { RunOptions } from "../../support/progress.js";
import { yieldToEventLoop } from "../../support/tasks.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Lead } from "../database/run/works.js";
import type { Kinship, PlacedWork } from "./kinship.js";
import type { WorkTable } from "./work-table.js";

export interface NeighbourDeps extends RunOptions {
  table: WorkTable;
  /** This returns the outlines of some older versions of each skill, which all lie in one repository. */
  olderOutlines: (skills: Lead[]) => Promise<Outline[][]>;
}

/** Two repositories are neighbours once this many families have a translation from one to the other. */
const MIN_SHARED_FAMILIES = 2;
/** The next three limits bound the comparisons for each repository, which keeps the cost linear. */
const MAX_NEIGHBOURS = 3;
const MAX_SKILLS = 1000;
const MAX_COMPARISONS_A_SKILL = 300;
const MAX_MEMBERS_COUNTED = 12;
/** Without a common name, the best match must be this far ahead of the next. */
const MIN_LEAD = 0.1;

/**
 * Whoever translates two skills of a repository has often translated more. So the rest of two such repositories are
 * compared on less evidence, and with the older versions that a translator may have worked from.
 */
export async function linkNeighbours(db: RunDb, kinship: Kinship, deps: NeighbourDeps): Promise<void> {
  for (const [repository, neighbours] of neighboursIn(db, kinship, deps.table)) {
    for (const neighbour of neighbours) {
      const links = await linksBetween(db, kinship, [repository, neighbour], deps);
      kinship.accept(links, (group) => deps.table.ofGroup(group));
    }
    await yieldToEventLoop(deps.signal);
  }
}

/** Returns the neighbours of each repository, the closest first. A repository that another credits is one too. */
function neighboursIn(db: RunDb, { families }: Kinship, table: WorkTable): [number, number[]][] {
  const shared = new Map<number, Tally<number>>();
  const count = (repository: number, other: number, amount: number): void => {
    const tally = shared.get(repository) ?? new Tally<number>();
    tally.add(other, amount);
    shared.set(repository, tally);
  };
  for (const groups of families.all()) {
    const counted = groups.slice(0, MAX_MEMBERS_COUNTED);
    const pairs = counted.flatMap((a) => counted.filter((b) => table.differInLanguage(a, b)).map((b) => [a, b]));
    const places = new Map(
      pairs.map((pair) => pair.map((group) => table.repositoryOf(group))).map((pair) => [pair.join(), pair]),
    );
    for (const [a = 0, b = 0] of places.values()) count(a, b, 1);
  }
  for (const { repository, host, upstream } of db.works.credited()) {
    const credited = db.repositories.named(upstream, host);
    if (credited) count(repository, credited.row, MIN_SHARED_FAMILIES);
  }
  return [...shared]
    .map(([repository, tally]): [number, number[]] => {
      const close = tally.ranked().filter(([, families]) => families >= MIN_SHARED_FAMILIES);
      return [repository, close.slice(0, MAX_NEIGHBOURS).map(([other]) => other)];
    })
    .sort(([a], [b]) => a - b);
}

async function linksBetween(
  db: RunDb,
  kinship: Kinship,
  [repository, neighbour]: [number, number],
  { table, olderOutlines }: NeighbourDeps,
): Promise<Link[]> {
  const { families } = kinship;
  const skillsOf = (row: number): { lead: Lead; work: PlacedWork }[] =>
    db.works
      .inRepository(row, MAX_SKILLS)
      .filter(({ group }) => table.has(group))
      .map((lead) => ({ lead, work: kinship.workOf(lead) }));
  const theirs = skillsOf(neighbour);
  const languagesByFamily = new Set(theirs.map(({ work }) => `${families.of(work.group)} ${work.outline.language}`));
  // English is the usual source, so the search starts from the other language and each pair is compared once.
  const unlinked = skillsOf(repository).filter(
    ({ work }) => work.outline.language !== "en" && !languagesByFamily.has(`${families.of(work.group)} en`),
  );
  if (unlinked.length === 0) return [];
  const older = await olderOutlines(theirs.map(({ lead }) => lead));
  const comparison = { ...kinship.comparison, areNeighbours: true };
  return unlinked.flatMap(({ work }) => {
    const foreign = [...theirs.entries()].filter(([, other]) => differInLanguage(work.outline, other.work.outline));
    const named = foreign.filter(([, other]) => haveOneName(work, other.work));
    const compared = named.length > 0 || repository === neighbour ? named : foreign.slice(0, MAX_COMPARISONS_A_SKILL);
    const found = compared.flatMap(([at, other]) => {
      const withOlder = (older[at] ?? []).flatMap((outline): Link[] => {
        const link = linkBetween(work, { ...other.work, outline }, comparison);
        return link ? [{ ...link, evidence: [...link.evidence, "history"] }] : [];
      });
      return bestFirst([...[linkBetween(work, other.work, comparison) ?? []].flat(), ...withOlder]).slice(0, 1);
    });
    const [best, ...others] = bestFirst(found);
    const next = others.find(({ to }) => best && families.of(to) !== families.of(best.to));
    return best && (named.length > 0 || !next || best.score - next.score >= MIN_LEAD) ? [best] : [];
  });
}

function bestFirst(links: Link[]): Link[] {
  return links.toSorted((a, b) => b.score - a.score);
}
