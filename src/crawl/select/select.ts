import { type Selection, select } from "../../rules/select/round-robin.js";
import { unique } from "../../support/collections.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import { pinWave, type WaveNeeds } from "../pin/wave.js";
import type { Rows } from "../rows.js";
import type { Settings } from "../settings.js";
import { ContainedDuplicates } from "./contained-duplicates.js";
import { type GroupFindings, Originals } from "./group-findings.js";

export interface Selected extends Selection<RankedCandidate> {
  /** Of every group that selection has reached. */
  findings: Map<number, GroupFindings>;
}

/**
 * Selects on what is known, pins what that reaches, and selects again, until nothing changes.
 * Each wave ends before the next begins, so timing cannot change the result.
 */
export async function selectInWaves(
  rows: Rows,
  settings: Pick<Settings, "languages" | "perLanguage" | "perRepository" | "profile">,
  deps: WaveNeeds & { textOf: (bid: RankedCandidate) => Promise<Uint8Array | undefined> },
): Promise<Selected> {
  const rules = { ...settings, onePerGroup: settings.profile === "default" };
  const findings = new Map<number, GroupFindings>();
  const originals = new Originals(rows, deps.judge);
  const twins = new ContainedDuplicates(originals, deps.textOf);
  /** Returns the members that must be pinned before the group can be decided. */
  const examine = (group: number): RankedCandidate[] => {
    const found = originals.examine(group, findings.get(group));
    findings.set(group, found);
    if (found.isClosed) rows.decisions.forbidCopies(group);
    if (rules.onePerGroup)
      rows.decisions.restrict(
        group,
        found.leaders.map(({ candidate }) => candidate),
      );
    return found.due;
  };
  const amend = (group: number, change: Partial<GroupFindings>): void => {
    const found = findings.get(group);
    if (found) findings.set(group, { ...found, ...change });
    examine(group);
  };
  const isUnsettled = ({ candidate }: RankedCandidate): boolean => {
    const { notes } = rows.candidates.at(candidate);
    return !notes.kept && !notes.package && !rows.decisions.of(candidate)?.outranked;
  };

  await pinWave(rows, readAlready(rows), new Set(), deps);
  const supplies = rows.decisions.supplies(settings.languages, rules);
  let contenders: RankedCandidate[] = [];
  for (;;) {
    const selection = select(
      supplies.map((supply) => supply()),
      rules,
    );
    const reached = unique(selection.taken.map(({ group }) => group)).filter((group) => !findings.has(group));
    contenders.push(...reached.flatMap(examine));
    const unsettled = selection.taken.filter(isUnsettled);
    if (reached.length + contenders.length + unsettled.length === 0) {
      const pairs = rules.onePerGroup ? await twins.among(selection.taken) : [];
      if (pairs.length === 0) return { ...selection, findings };
      for (const { loser, winner, reason, closes } of pairs) {
        amend(loser.group, { twinOf: winner, reason });
        if (closes) amend(winner.group, { isClosed: true });
      }
      continue;
    }
    const due = unique([...unsettled, ...contenders].map(({ repository }) => repository));
    const touched = await pinWave(rows, due, new Set(unsettled.map(({ candidate }) => candidate)), deps);
    contenders = [...findings.keys()].filter((group) => touched === "all" || touched.has(group)).flatMap(examine);
  }
}

/** A source that has read a repository has pinned it, so its licences can be known before anything is ranked. */
function readAlready({ repositories }: Rows): number[] {
  const rows: number[] = [];
  for (const { row, commit } of repositories.all()) if (commit) rows.push(row);
  return rows;
}
