import { parseDocument } from "yaml";
import { parseSkill } from "../rules/skill/document.js";
import { type Rate, wilson } from "../support/statistics.js";
import { type Report, type Session, settingFor } from "./assess.js";
import { isMisfire } from "./scoring/triggers.js";
import { isOwnSkillFile, type Skill, skillOf } from "./skill.js";
import { type ProbeResult, runTrials } from "./trials.js";

export interface BetterDescription {
  id: string;
  description: string;
  /** The skill with that description is in this folder. */
  folder: string;
  /** The shares of the held-out probes that each description got right. The draft never saw those probes. */
  before: Rate;
  after: Rate;
  isBetter: boolean;
}

/** Drafts a description from half of the probes, and judges it on the other half. Returns why, if it cannot. */
export async function improveDescription(
  skill: Skill,
  report: Report,
  session: Session,
): Promise<BetterDescription | string> {
  const probes = report.triggers?.probes.filter(({ runs }) => runs > 0) ?? [];
  if (probes.length === 0) return "No probe was run, so there is nothing to judge a description by.";
  if (!probes.some(isMisfire)) return "It loads exactly when it should, so its description stays.";
  const { shown, heldOut } = halvesOf(probes);
  if (heldOut.length === 0)
    return "There are too few probes to keep any back for judging a new description. Add some under triggers.";
  const { cache, directory, signal } = session;
  const badCases = shown.map((probe) => ({
    prompt: probe.query,
    shouldLoad: probe.should_trigger,
    isWrong: isMisfire(probe),
  }));
  const job = { kind: "improve" as const, badCases, rivals: session.settings.rivals ?? [] };
  const folder = directory.runFolders(skill).withSkill;
  const { value, failure } = await cache.do(folder, "description", skill.files, job, signal);
  const { description } = parseSkill(value?.skill_md ?? "");
  if (!value || !description || description === skill.description) {
    await cache.forget(folder, "description", job);
    return `The model drafted no new description (${failure ?? "it changed nothing"}). Run it again, or use another model.`;
  }
  const fixed = withDescription(skill, description);
  const { probed } = await runTrials(fixed, [], heldOut, settingFor(fixed, session));
  const parent = report.skill.version;
  const { causes, explanation } = value;
  const id = await directory.recordFix({
    from: parent,
    digest: fixed.digest,
    badCases: [],
    causes,
    explanation,
    model: cache.runner.facts.model,
  });
  const version = await directory.versionOf(fixed, { id, parent });
  const [before, after] = [shareRight(heldOut), shareRight(probed)];
  return {
    id,
    description,
    folder: directory.skillFolder(version.name),
    before,
    after,
    isBetter: after.count > before.count,
  };
}

/** Deals each kind of probe to the two halves in turn, so that both hold misfires and both hold each kind of prompt. */
function halvesOf(probes: ProbeResult[]): { shown: ProbeResult[]; heldOut: ProbeResult[] } {
  const kindOf = (probe: ProbeResult): number => 2 * Number(!isMisfire(probe)) + Number(!probe.should_trigger);
  const sorted = probes.toSorted((a, b) => kindOf(a) - kindOf(b));
  return { shown: sorted.filter((_, at) => at % 2 === 0), heldOut: sorted.filter((_, at) => at % 2 === 1) };
}

function shareRight(probes: ProbeResult[]): Rate {
  return wilson(probes.filter((probe) => probe.runs > 0 && !isMisfire(probe)).length, probes.length);
}

/** Only the description is taken from the draft, so that nothing else in the skill can change with it. */
function withDescription(skill: Skill, description: string): Skill {
  const { yaml } = parseSkill(skill.text);
  const written = parseDocument(yaml);
  const document = written.errors.length > 0 ? parseDocument(`name: ${JSON.stringify(skill.name)}`) : written;
  document.set("description", description);
  const bytes = Buffer.from(`---\n${document.toString({ lineWidth: 0 })}---\n${skill.body}`);
  return {
    ...skillOf(skill.files.map((file) => (isOwnSkillFile(file) ? { ...file, bytes } : file))),
    folder: skill.folder,
  };
}
