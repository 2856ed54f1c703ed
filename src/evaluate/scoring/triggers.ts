import { type Rate, wilson } from "../../support/statistics.js";
import { percent } from "../../support/text.js";
import type { ProbeResult } from "../trials.js";

export interface Triggers {
  /** `loop`, or the agent program. */
  through: string;
  precision: Rate;
  /** The share of the prompts where it should load on which it did. */
  recall: Rate;
  /** The share of the prompts where it should not load on which it did. */
  falseLoads: Rate;
  /** The share of the prompts for a sibling on which that sibling loaded. */
  toSiblings: Rate;
  probes: ProbeResult[];
}

const MIN_RECALL = 0.8;
const MAX_FALSE_LOADS = 0.2;

/** A probe triggers if it loaded the skill in at least half of its runs. */
function isTriggered({ loaded, runs }: ProbeResult): boolean {
  return 2 * loaded >= runs;
}

export function isMisfire(probe: ProbeResult): boolean {
  return probe.runs > 0 && isTriggered(probe) !== probe.should_trigger;
}

export function triggersOf(probes: ProbeResult[], through: string): Triggers | null {
  if (probes.length === 0) return null;
  const ran = probes.filter(({ runs }) => runs > 0);
  const share = (among: ProbeResult[], isHit: (probe: ProbeResult) => boolean): Rate =>
    wilson(among.filter(isHit).length, among.length);
  const [wanted, unwanted] = [
    ran.filter(({ should_trigger }) => should_trigger),
    ran.filter(({ should_trigger }) => !should_trigger),
  ];
  return {
    through,
    precision: share(ran.filter(isTriggered), ({ should_trigger }) => should_trigger),
    recall: share(wanted, isTriggered),
    falseLoads: share(unwanted, isTriggered),
    toSiblings: share(
      unwanted.filter(({ expected_skill }) => expected_skill),
      ({ siblingLoaded = 0, runs }) => 2 * siblingLoaded >= runs,
    ),
    probes,
  };
}

export function triggerFailures(triggers: Triggers | null): string[] {
  if (!triggers) return [];
  const { recall, falseLoads, probes } = triggers;
  const unrun = probes.filter(({ runs }) => runs === 0).length;
  return [
    (recall.rate ?? 1) < MIN_RECALL &&
      `it loads on ${recall.count} of ${recall.total} prompts where it should, which is under ${percent(MIN_RECALL)}`,
    (falseLoads.rate ?? 0) > MAX_FALSE_LOADS &&
      `it loads on ${falseLoads.count} of ${falseLoads.total} prompts where it should not, which is over ${percent(MAX_FALSE_LOADS)}`,
    unrun > 0 && `probes that could not be run: ${unrun}`,
  ].filter((failure) => failure !== false);
}
