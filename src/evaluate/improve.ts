import { unique } from "../support/collections.js";
import { SkillcorpusError, UsageError } from "../support/errors.js";
import { assess, type Report, type Session } from "./assess.js";
import type { CaseSet } from "./cases/cases.js";
import type { ValueOf } from "./jobs/jobs.js";
import { isOwnSkillFile, type Skill, skillOf } from "./skill.js";

export interface Improvement extends Pick<Report, "passed" | "regressions" | "lift"> {
  id: string;
  version: string;
  /** Where the proposed skill is. */
  folder: string;
  explanation: string;
  causes: ValueOf<"improve">["causes"];
  /** How many fixes were made, each on the one before. */
  rounds: number;
  /** The bad cases that it answers, and those of them that are no longer bad. */
  answers: string[];
  mended: string[];
}

const MAX_ROUNDS = 3;

/**
 * Drafts fixes as new versions in the workspace, and tests each on all cases. It stops once one passes, or mends nothing.
 * Returns why, if no case falls short.
 */
export async function improve(
  skill: Skill,
  report: Report,
  set: CaseSet,
  named: string[],
  session: Session,
): Promise<Improvement | string> {
  const bad = unique(shortfallsOf(report).map((each) => each.case));
  const unknown = named.find((id) => !bad.includes(id));
  if (unknown)
    throw new UsageError(
      `${unknown} is no bad case. ${bad.length > 0 ? `The bad ones are ${bad.join(", ")}.` : "There is none."}`,
    );
  const answers = named.length > 0 ? named : bad;
  if (answers.length === 0)
    return report.unscored > 0
      ? "Some steps have no score, and none that has one falls short, so the instructions stay."
      : "No case falls short, so the instructions stay.";
  const isMended = (name: string, fixed: Report): boolean =>
    !shortfallsOf(fixed).some((each) => each.case === name) &&
    fixed.steps.every((each) => each.case !== name || each.correctness !== null);
  let fix = { skill, report } as Fix;
  for (let rounds = 1; ; rounds++) {
    const open = answers.filter((name) => !isMended(name, fix.report));
    fix = await fixOnce(fix, open, set, session);
    const mended = answers.filter((name) => isMended(name, fix.report));
    const isProgress = mended.length > answers.length - open.length;
    if (mended.length < answers.length && isProgress && rounds < MAX_ROUNDS) continue;
    const {
      passed,
      regressions,
      lift,
      skill: { version },
    } = fix.report;
    const { id, explanation, causes } = fix;
    return {
      id,
      version,
      folder: session.directory.skillFolder(version),
      explanation,
      causes,
      rounds,
      answers,
      mended,
      passed,
      regressions,
      lift,
    };
  }
}

/** Returns the bad cases, and the steps that were only partly right. */
function shortfallsOf({ badCases, results }: Report): { case: string }[] {
  const partial = results.flatMap(({ case: { test_case_id, input }, withSkill }) =>
    withSkill
      .flatMap(({ scores }) => scores.filter(({ correctness }) => correctness === 1))
      .slice(0, 1)
      .map((score) => ({ case: test_case_id, prompt: input.user_query, ...score })),
  );
  return [...badCases, ...partial.filter((each) => !badCases.some((bad) => bad.case === each.case))];
}

interface Fix extends Pick<Improvement, "id" | "explanation" | "causes"> {
  skill: Skill;
  report: Report;
}

async function fixOnce(
  { skill, report }: Pick<Fix, "skill" | "report">,
  answers: string[],
  set: CaseSet,
  session: Session,
): Promise<Fix> {
  const { cache, directory, signal } = session;
  const job = {
    kind: "improve" as const,
    badCases: shortfallsOf(report).filter((each) => answers.includes(each.case)),
  };
  const folder = directory.runFolders(skill).withSkill;
  const { value, failure } = await cache.do(folder, "fix", skill.files, job, signal);
  const fixed =
    value &&
    skillOf(skill.files.map((file) => (isOwnSkillFile(file) ? { ...file, bytes: Buffer.from(value.skill_md) } : file)));
  if (!value || !fixed?.description || fixed.digest === skill.digest) {
    await cache.forget(folder, "fix", job);
    throw new SkillcorpusError(
      `The model drafted no usable fix (${failure ?? "it changed nothing, or lost the frontmatter"}). Run it again, or use another model.`,
    );
  }
  const { explanation, causes } = value;
  const parent = report.skill.version;
  const id = await directory.recordFix({
    from: parent,
    digest: fixed.digest,
    badCases: answers,
    causes,
    explanation,
    model: cache.runner.facts.model,
  });
  const version = await directory.versionOf(fixed, { id, parent });
  return {
    id,
    explanation,
    causes,
    skill: { ...fixed, folder: skill.folder },
    report: await assess({ ...fixed, folder: skill.folder }, version, set, session),
  };
}
