import { lstatSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { describeLicense } from "../../format/reasons.js";
import { loadRules } from "../../format/settings/rules.js";
import { type License, LicenseResolver, MAX_EVIDENCE_BYTES } from "../../rules/license/resolve.js";
import { OUTCOMES, type Rejection } from "../../rules/outcome.js";
import { packageProblem, Tree } from "../../rules/package.js";
import { rejectionOf } from "../../rules/select/eligibility.js";
import { measureInTime } from "../../rules/skill/deadline.js";
import { isNoSkill, type Measurement, unread } from "../../rules/skill/measure.js";
import { SYMLINK_MODE, type TreeFile } from "../../rules/tree-file.js";
import { sum } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { isFolder } from "../../support/files.js";
import { type BuildOptions, resolveSettings } from "../settings.js";
import { LocalTree } from "./local-tree.js";

/** `dir` is a corpus whose settings and languages apply. */
export type InspectOptions = Pick<BuildOptions, "dir" | "languages" | "profile" | "licensePolicy" | "limits">;

export interface Inspection
  extends Pick<Measurement, "name" | "bytes" | "language" | "shares" | "hasCodeBlocks" | "warnings"> {
  path: string;
  eligible: boolean;
  /** The rule that it breaks, as a code and in words. */
  rejection: Rejection | null;
  reason: string | null;
  languageEvidence: Measurement["evidence"];
  license: License;
  /** The words that speak against a copy, and those in which a licence differs from its standard text. */
  licenseRemarks: string[];
  storage: "copy" | "pointer";
  storageReason: string;
}

/** What the rules make of one local file, or of every skill below a folder. */
export async function inspect(path: string, options: InspectOptions = {}): Promise<Inspection[]> {
  if (!lstatSync(path, { throwIfNoEntry: false }))
    throw new UsageError(`${path} does not exist. Give a SKILL.md or a folder of skills.`);
  const settings = await resolveSettings(options);
  const { limits } = settings;
  const rules = loadRules(settings);
  const wantsFolder = isFolder(path);
  const local = await LocalTree.around(resolve(wantsFolder ? path : dirname(path)), wantsFolder);
  const { root } = local;
  const measureAt = ({ path: own, mode }: TreeFile): Measurement => {
    const problem = mode === SYMLINK_MODE ? "symlink" : local.size(own) > limits.skillBytes ? "too-large" : null;
    return problem ? unread(local.size(own), problem) : measureInTime(local.read(own), rules.measure);
  };
  const nonSkills = local.tree.innerSkills().filter((file) => isNoSkill(measureAt(file)));
  const tree = new Tree(local.tree.files, new Set(nonSkills.map((file) => file.path)));
  const repository = await local.repository();
  const inTree = relative(root, resolve(path)).split(sep).join("/");
  const files = wantsFolder
    ? tree.skills().filter((file) => !inTree || file.path.startsWith(`${inTree}/`))
    : tree.files.filter((file) => file.path === inTree);
  if (files.length === 0)
    throw new UsageError(`There is no SKILL.md in ${path}. Give a skill's folder, or a folder above some.`);

  const measured = files.map((file) => {
    const measurement = measureAt(file);
    return {
      ...measurement,
      path: file.path,
      repository,
      measurement,
      files: wantsFolder ? tree.packageOf(file.path) : [],
    };
  });
  const read = async (paths: string[]): Promise<Map<string, Buffer>> =>
    new Map(paths.filter((each) => local.size(each) <= MAX_EVIDENCE_BYTES).map((each) => [each, local.read(each)]));
  const resolved = await new LicenseResolver(rules.license).resolve(measured, tree.folders, read);
  return resolved.flatMap(({ license, remarks }, index) => {
    const skill = measured[index];
    if (!skill) return [];
    const { name, bytes, language, shares, evidence, hasCodeBlocks, warnings } = skill.measurement;
    const packageBytes = sum(skill.files.map((file) => local.size(file.path)));
    const inPackage = wantsFolder ? tree.filesOfPackage(skill.path) : [];
    const rejection =
      rejectionOf({ ...skill, language, fork: false }, settings) ??
      packageProblem(skill.path, inPackage, limits, packageBytes);
    return {
      path: wantsFolder ? join(path, relative(resolve(path), join(root, skill.path))) : path,
      name,
      bytes,
      eligible: rejection === null,
      rejection,
      reason: rejection && OUTCOMES[rejection],
      language,
      shares,
      languageEvidence: evidence,
      hasCodeBlocks,
      warnings,
      license,
      licenseRemarks: remarks,
      storage: license.reason === "open" ? "copy" : "pointer",
      storageReason: describeLicense({ license }),
    };
  });
}
