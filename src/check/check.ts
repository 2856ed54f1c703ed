import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { gitPackage } from "../format/packages/reader.js";
import { type CheckFinding, finding } from "../rules/check/finding.js";
import { secretFindings, termsFindings } from "../rules/check/package.js";
import { skillFileFindings } from "../rules/check/skill-file.js";
import { EvidenceReader } from "../rules/license/evidence-reader.js";
import { loadLicenseRules } from "../rules/license/policy.js";
import { LicenseResolver, MAX_EVIDENCE_BYTES, type SkillInTree } from "../rules/license/resolve.js";
import { hasBan } from "../rules/license/statements.js";
import { DEFAULT_LIMITS } from "../rules/limits.js";
import { parseSkill } from "../rules/skill/document.js";
import { isRegular } from "../rules/tree-file.js";
import { chunks, compareText } from "../support/collections.js";
import { decode } from "../support/decode.js";
import type { RunOptions } from "../support/progress.js";
import { type FoundSkills, findSkills } from "./find.js";

export interface CheckedSkill {
  /** This is the path of SKILL.md. It and each finding's `file` begin like the path that was given. */
  path: string;
  findings: CheckFinding[];
}

/** The evidence on terms is held in memory for this many skills at a time. */
const SKILLS_A_READ = 200;

/** Checks every skill below the paths against the Agent Skills specification and the corpus's rules. It needs no network. */
export async function check(paths: string | string[], options: RunOptions = {}): Promise<{ skills: CheckedSkill[] }> {
  const licenses = new LicenseResolver(loadLicenseRules("open"));
  const skills: CheckedSkill[] = [];
  for (const found of await findSkills([paths].flat(), options)) {
    for (const some of chunks(found.skills, SKILLS_A_READ)) {
      options.signal?.throwIfAborted();
      skills.push(...(await checkSome({ ...found, skills: some }, licenses)));
    }
  }
  return { skills };
}

async function checkSome({ local, skills }: FoundSkills, licenses: LicenseResolver): Promise<CheckedSkill[]> {
  const { tree } = local;
  const read = await Promise.all(skills.map(async (skill) => ({ ...skill, bytes: await bytesOf(skill.path) })));
  const texts = read.map(({ bytes }) => decode(bytes ?? Buffer.alloc(0)).text);
  const names = [(await local.repository({ ...DEFAULT_LIMITS, env: process.env })).repository];
  const inTree = read.map(({ inTree: path }, at): SkillInTree => {
    const document = parseSkill(texts[at] ?? "");
    return {
      path,
      names,
      licenses: document.licenses,
      forbidsCopying: hasBan(document),
      files: tree.filesOf(path).filter(isRegular),
    };
  });
  const terms = await licenses.resolve(
    inTree,
    tree.folders,
    new EvidenceReader(tree.folders, (blobs) => local.read(blobs, MAX_EVIDENCE_BYTES)),
  );
  const checked: CheckedSkill[] = [];
  for (const [at, { path, inTree: place, bytes }] of read.entries()) {
    const [name, folder] = [basename(path), dirname(path)];
    const exists = (other: string): boolean => existsSync(join(folder, other));
    const ofFile = bytes
      ? skillFileFindings({ name, bytes, folder: basename(dirname(join(local.root, place))), exists })
      : [
          finding(
            "unreadable",
            1,
            "It is no regular file, or is larger than any skill can be.",
            "Put the skill's text into a plain file of under 1 MB.",
            name,
          ),
        ];
    const all = [
      ...ofFile,
      ...(await local.withFiles(gitPackage(local, tree, place).regular, secretFindings)),
      ...(terms[at] ? termsFindings(terms[at].ifOwn, { path: place, text: texts[at] ?? "" }) : []),
    ];
    const findings = all.map((each) => ({ ...each, file: join(folder, each.file) }));
    checked.push({ path, findings: findings.sort((a, b) => compareText(a.file, b.file) || a.line - b.line) });
  }
  return checked;
}

/** A link is followed, as an agent follows it. Returns null if it leads to no file of a skill's size. */
async function bytesOf(path: string): Promise<Buffer | null> {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= DEFAULT_LIMITS.skillBytes ? readFile(path) : null;
}
