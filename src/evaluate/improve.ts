import { unique } from "../support/collections.js";
import { SkillcorpusError, UsageError } from "../support/errors.js";
import { assess, type Report, type Session } from "./assess.js";
import type { CaseSet } from "./cases/cases.js";
import { isOwnSkillFile, type Skill, skillOf } from "./skill.js";

export interface Improvement extends Pick<Report, "passed" | "regressions" | "lift"> {
  id: string;
  version: string;
  /** Where the proposed skill is. */
  folder: string;
  explanation: string;
  /** The bad cases that it answers, and those of them that are no longer bad. */
  answers: string[];
  mended: string[];
}

/** Drafts a fix for bad cases as a new version in the workspace, and tests it on all cases. Null if none is bad. */
export async function improve(
  skill: Skill,
  report: Report,
  set: CaseSet,
  named: string[],
  session: Session,
): Promise<Improvement | null> {
  const { cache, directory, signal } = session;
  const bad = unique(report.badCases.map((each) => each.case));
  const unknown = named.find((id) => !bad.includes(id));
  if (unknown)
    throw new UsageError(
      `${unknown} is no bad case. ${bad.length > 0 ? `The bad ones are ${bad.join(", ")}.` : "There is none."}`,
    );
  const answers = named.length > 0 ? named : bad;
  if (answers.length === 0) return null;
  const job = { kind: "improve" as const, badCases: report.badCases.filter((each) => answers.includes(each.case)) };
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
  const { explanation } = value;
  const parent = report.skill.version;
  const id = await directory.recordFix({
    from: parent,
    digest: fixed.digest,
    badCases: answers,
    explanation,
    model: cache.runner.facts.model,
  });
  const version = await directory.versionOf(fixed, { id, parent });
  const { passed, regressions, lift, badCases, steps } = await assess(fixed, version, set, session);
  const isMended = (name: string): boolean =>
    !badCases.some((each) => each.case === name) &&
    steps.every((each) => each.case !== name || each.correctness !== null);
  return {
    id,
    version: version.name,
    folder: directory.skillFolder(version.name),
    explanation,
    answers,
    mended: answers.filter(isMended),
    passed,
    regressions,
    lift,
  };
}
