import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Verdict } from "../crawl/examine/without-corpus.js";
import { examineWithoutCorpus } from "../crawl/examine/without-corpus.js";
import { gitPackage } from "../format/packages/reader.js";
import { DEFAULT_LANGUAGES } from "../format/settings/languages.js";
import type { Rules } from "../format/settings/rules.js";
import { loadRules } from "../format/settings/rules.js";
import { type CheckFinding, finding } from "../rules/check/finding.js";
import { secretFindings, termsFindings } from "../rules/check/package.js";
import { skillFileFindings } from "../rules/check/skill-file.js";
import { DEFAULT_LIMITS } from "../rules/limits.js";
import { KnownOriginals } from "../rules/originals/known-originals.js";
import type { TreeFile } from "../rules/tree-file.js";
import { chunks, compareText } from "../support/collections.js";
import { decode } from "../support/decode.js";
import type { RunOptions } from "../support/progress.js";
import { type FoundSkills, findSkills } from "./find.js";

export interface CheckedSkill {
  /** The path of SKILL.md. It and each finding's `file` begin like the path that was given. */
  path: string;
  findings: CheckFinding[];
}

/** The evidence on terms is held in memory for this many skills at a time. */
const SKILLS_A_READ = 200;
const SETTINGS = { languages: DEFAULT_LANGUAGES, profile: "default" as const, limits: DEFAULT_LIMITS };

/** Checks every skill below the paths against the Agent Skills specification and the corpus's rules. It needs no network. */
export async function check(paths: string | string[], options: RunOptions = {}): Promise<{ skills: CheckedSkill[] }> {
  // Whose work a skill is bears on no finding, so no index is loaded.
  const rules = { ...loadRules({ ...SETTINGS, dir: null, licensePolicy: "open" }), originals: new KnownOriginals() };
  const skills: CheckedSkill[] = [];
  for (const found of await findSkills([paths].flat(), options)) {
    for (const some of chunks(found.skills, SKILLS_A_READ)) {
      options.signal?.throwIfAborted();
      skills.push(...(await checkSome({ ...found, skills: some }, rules)));
    }
  }
  return { skills };
}

async function checkSome({ local, skills }: FoundSkills, rules: Rules): Promise<CheckedSkill[]> {
  const { tree } = local;
  const read = await Promise.all(skills.map(async (skill) => ({ ...skill, bytes: await bytesOf(skill.path) })));
  const repository = await local.repository({ ...DEFAULT_LIMITS, env: process.env });
  const files = skills.map(({ inTree }) => tree.file(inTree) as TreeFile);
  const verdicts = await examineWithoutCorpus({ repository, store: local, tree }, files, { settings: SETTINGS, rules });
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
      ...termsFindings((verdicts[at] as Verdict).resolved, {
        path: place,
        text: decode(bytes ?? Buffer.alloc(0)).text,
      }),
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
