import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { FILES } from "../format/version.js";
import { isSkillFile } from "../rules/identity.js";
import { isFolder } from "../support/files.js";
import { type CorpusEvaluation, evaluateCorpus } from "./corpus.js";
import { evaluateSkill, type SkillEvaluation } from "./one-skill.js";
import type { EvaluateOptions } from "./options.js";
import { evaluateSeveral, type SeveralEvaluations } from "./several.js";

/** Evaluates a skill, the skills below some folders, or the entries of a version. Whatever a skill runs, it runs in a sandbox. */
export async function evaluate(
  paths: string | string[],
  options: EvaluateOptions = {},
): Promise<SkillEvaluation | SeveralEvaluations | CorpusEvaluation> {
  const [path = "", ...others] = [paths].flat();
  if (others.length > 0) return evaluateSeveral([path, ...others], options);
  if (!isFolder(path))
    return basename(path) === FILES.manifest ? evaluateCorpus(path, options) : evaluateSkill(path, options);
  if (readdirSync(path).some(isSkillFile)) return evaluateSkill(path, options);
  return existsSync(join(path, FILES.manifest)) ? evaluateCorpus(path, options) : evaluateSeveral([path], options);
}
