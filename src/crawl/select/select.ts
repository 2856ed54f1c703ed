import { selectParallel } from "../../rules/select/parallel.js";
import { select } from "../../rules/select/round-robin.js";
import { type Kin, NO_KIN, type Selection } from "../../rules/select/selection.js";
import { unique } from "../../support/collections.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Classifier } from "../decide/classifier.js";
import type { DecisionWriter } from "../decide/decision-writer.js";
import type { PinWave } from "../pin/wave.js";
import type { Settings } from "../settings.js";
import { ContainedDuplicates, type ContainedPair } from "./contained-duplicates.js";
import { type GroupFindings, Originals, offeredMembers } from "./group-findings.js";
import { includedIn } from "./included.js";

export interface Selected {
  selection: Selection<RankedCandidate>;
  /** What is known of every group that selection has reached. */
  findings: Map<number, GroupFindings>;
}

export interface SelectDeps {
  classifier: Classifier;
  writer: DecisionWriter;
  pinWave: PinWave;
  kin: Kin;
  /** This reads the terms of the originals of the selected skills, and returns whether any decision changed. */
  settleUpstreams: (taken: RankedCandidate[]) => Promise<boolean>;
  /** This is told of two selected skills of which one holds most of the other. */
  onContained: (loser: number, winner: number) => void;
  readText: (candidate: RankedCandidate) => Promise<Uint8Array | undefined>;
}

type SelectSettings = Pick<
  Settings,
  "languages" | "perLanguage" | "quotas" | "perRepository" | "profile" | "originals" | "parallel"
>;

/**
 * Selects on what is known, pins what that reaches, and selects again, until nothing changes.
 * Each wave ends before the next begins, so timing cannot change the result.
 */
export async function selectInWaves(db: RunDb, settings: SelectSettings, deps: SelectDeps): Promise<Selected> {
  const rules = { ...settings, onePerGroup: settings.profile === "default" };
  const originals = new Originals(db, deps.classifier);
  const contained = new ContainedDuplicates(originals, deps.readText);
  const groups = new ReachedGroups(originals, deps.writer, rules.onePerGroup);
  const needsPackage = ({ candidate }: RankedCandidate): boolean =>
    ["found", "pinned"].includes(db.candidates.at(candidate).stage.name) && !db.decisions.of(candidate)?.outranked;

  const pools = db.decisions.pools(settings.languages, rules);
  const included = includedIn(db, deps.classifier);
  const selectWith = (kin: Kin): Selection<RankedCandidate> => {
    const eligible = included
      .flatMap(({ row }) => db.decisions.of(row) ?? [])
      .filter(({ rejection, hidden, outranked }) => !rejection && !hidden && !outranked);
    const offered = pools.map((pool) => pool());
    return (settings.parallel ? selectParallel : select)(
      offered.map((pool) => ({ ...pool, included: eligible.filter(({ language }) => language === pool.language) })),
      { ...rules, kin },
    );
  };
  /** Learns what is still unknown of the selected skills, and returns whether there was anything. */
  const learnMoreOf = async (taken: RankedCandidate[]): Promise<boolean> => {
    const reachedMore = groups.reach(taken);
    const unsettled = taken.filter(needsPackage);
    const due = [...unsettled, ...groups.membersToPin()];
    if (reachedMore || due.length > 0) {
      const repositories = unique(due.map(({ repository }) => repository));
      groups.reexamine(await deps.pinWave(repositories, new Set(unsettled.map(({ candidate }) => candidate))));
      return true;
    }
    if (await deps.settleUpstreams(taken)) {
      groups.reexamine("all");
      return true;
    }
    const pairs = rules.onePerGroup ? await contained.among(taken, deps.kin) : [];
    for (const pair of pairs) {
      groups.merge(pair);
      deps.onContained(pair.loser.group, pair.winner.group);
    }
    return pairs.length > 0;
  };
  const settle = async (kin: Kin): Promise<Selection<RankedCandidate>> => {
    for (;;) {
      const selection = selectWith(kin);
      if (!(await learnMoreOf(selection.taken))) return selection;
    }
  };

  // Families are ignored at first, so that relatives are pinned and compared before one of them keeps the others out.
  if (!settings.parallel && !settings.originals)
    await settle({ ...NO_KIN, templateOf: (group) => deps.kin.templateOf(group) });
  return { selection: await settle(deps.kin), findings: groups.findings };
}

/** Keeps the findings of each group, and has the decisions follow them. */
class ReachedGroups {
  readonly findings = new Map<number, GroupFindings>();

  constructor(
    private readonly originals: Originals,
    private readonly writer: DecisionWriter,
    private readonly onePerGroup: boolean,
  ) {}

  /** Returns whether any of these groups is new. */
  reach(taken: RankedCandidate[]): boolean {
    const fresh = unique(taken.map(({ group }) => group)).filter((group) => !this.findings.has(group));
    for (const group of fresh) this.#set(group, this.originals.examine(group, undefined));
    return fresh.length > 0;
  }

  membersToPin(): RankedCandidate[] {
    return [...this.findings.values()].flatMap(({ state }) => (state.name === "needs-pins" ? state.due : []));
  }

  reexamine(touched: Set<number> | "all"): void {
    for (const [group, earlier] of this.findings) {
      const isStale = touched === "all" || touched.has(group) || earlier.state.name === "needs-pins";
      if (isStale) this.#set(group, this.originals.examine(group, earlier));
    }
  }

  merge({ loser, winner, reason, isRestrictive }: ContainedPair): void {
    const lost = this.findings.get(loser.group);
    if (lost) this.#set(loser.group, { ...lost, state: { name: "duplicate-of", entry: winner }, reason });
    const won = this.findings.get(winner.group);
    if (won && isRestrictive) this.#set(winner.group, { ...won, isRestrictive });
  }

  #set(group: number, findings: GroupFindings): void {
    this.findings.set(group, findings);
    this.writer.learnOf(group, { isRestrictive: findings.isRestrictive, holders: this.originals.holdersOf(group) });
    if (this.onePerGroup) this.writer.restrictTo(group, offeredMembers(findings.state));
  }
}
