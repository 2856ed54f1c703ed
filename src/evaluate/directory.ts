import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { writePackageFolder } from "../format/packages/folder.js";
import { streamed } from "../rules/package.js";
import { SkillcorpusError } from "../support/errors.js";
import { readJson, readJsonIfPresent, toJson, writeAtomically } from "../support/files.js";
import { formatVersion } from "../support/validate.js";
import { type CaseSet, caseSchema, hashOfCase, probeSchema } from "./cases/cases.js";
import type { Skill } from "./skill.js";

const versionSchema = z.object({
  name: z.string().regex(/^v\d+$/),
  digest: z.string(),
  createdAt: z.string(),
  /** `author`, or the id of the fix that made it. */
  madeBy: z.string(),
  /** The version that it was made from. */
  parent: z
    .string()
    .regex(/^v\d+$/)
    .nullable(),
});
const changelogFile = z.object({ version: formatVersion(1), versions: z.array(versionSchema) });
const casesFile = z.object({
  version: formatVersion(1),
  cases: z.array(caseSchema.extend({ hash: z.string() })),
  triggers: z.array(probeSchema),
});

export type SkillVersion = z.infer<typeof versionSchema>;

/** The folder in which one skill is evaluated, version after version. Snapshots, cases and runs are only ever added. */
export class EvalDirectory {
  constructor(readonly root: string) {}

  skillFolder(version: string): string {
    return join(this.root, "skill", version);
  }

  /** Cases that a model drafted, for the author to edit before they are frozen. */
  get draftPath(): string {
    return join(this.root, "draft-cases.json");
  }

  /** A run of the probes alone has a report of its own, so that it never counts as a version that passed. */
  reportPath(version: string, ending: string, isTriggersOnly = false): string {
    return join(this.root, "reports", version, `${isTriggersOnly ? "triggers" : "report"}.${ending}`);
  }

  /** By digest, so that going back to an earlier text pays nothing again. */
  runFolders({ digest }: Skill): { withSkill: string; baseline: string } {
    return {
      withSkill: join(this.root, "runs", digest.slice("sha256:".length, 19)),
      baseline: join(this.root, "runs", "baseline"),
    };
  }

  /** The version that a skill is, made now if it is new. A fix's version is a side branch until the author takes it. */
  async versionOf(skill: Skill, fix?: { id: string; parent: string }): Promise<SkillVersion> {
    const path = join(this.root, "changelog.json");
    const versions = (await readJsonIfPresent(path, changelogFile))?.versions ?? [];
    const latest = versions.findLast(({ madeBy }) => madeBy === (fix?.id ?? "author"));
    if (latest?.digest === skill.digest) return latest;
    const version = {
      name: `v${versions.length + 1}`,
      digest: skill.digest,
      createdAt: new Date().toISOString(),
      madeBy: fix?.id ?? "author",
      parent: fix?.parent ?? latest?.name ?? null,
    };
    await writePackageFolder(this.skillFolder(version.name), skill.files.map(streamed));
    await writeAtomically(path, toJson({ version: 1, versions: [...versions, version] }));
    return version;
  }

  /** Returns the author's last version before this one that passed. */
  async lastPassedBefore(version: SkillVersion): Promise<string | null> {
    const versions = (await readJsonIfPresent(join(this.root, "changelog.json"), changelogFile))?.versions ?? [];
    const earlier = versions.slice(
      0,
      versions.findIndex(({ name }) => name === version.name),
    );
    for (const { name } of earlier.filter(({ madeBy }) => madeBy === "author").reverse())
      if ((await readJsonIfPresent(this.reportPath(name, "json"), z.object({ passed: z.boolean() })))?.passed)
        return name;
    return null;
  }

  /** The newest frozen cases. */
  async frozen(): Promise<CaseSet> {
    const number = this.#newestCases();
    if (number === 0) return { cases: [], probes: [] };
    const path = this.#casesPath(number);
    const { cases, triggers } = await readJson(path, casesFile);
    const altered = cases.find((each) => hashOfCase(each) !== each.hash);
    if (altered)
      throw new SkillcorpusError(
        `The case ${altered.test_case_id} in ${path} was changed after it was frozen. Restore it, or use a new --out.`,
      );
    return { cases: cases.map(({ hash, ...each }) => each), probes: triggers };
  }

  /** Keeps each set of cases that was run. Returns the ids of the cases that were changed or deleted since the last. */
  async freeze({ cases, probes }: CaseSet, skillName: string): Promise<string[]> {
    const before = await this.frozen();
    const hashes = new Set(cases.map(hashOfCase));
    const altered = before.cases.filter((old) => !hashes.has(hashOfCase(old))).map(({ test_case_id }) => test_case_id);
    if (altered.length === 0 && cases.length === before.cases.length && toJson(probes) === toJson(before.probes))
      return [];
    const number = this.#newestCases() + 1;
    const file = {
      version: 1,
      test_cases_version: `v${number}`,
      skill_name: skillName,
      created_at: new Date().toISOString(),
      cases: cases.map((each) => ({ ...each, hash: hashOfCase(each) })),
      triggers: probes,
    };
    await writeAtomically(this.#casesPath(number), toJson(file));
    return altered;
  }

  /** The id of the fix that made this text: an earlier one's, if a run is repeated. */
  async recordFix(fix: {
    from: string;
    digest: string;
    badCases: string[];
    causes: unknown[];
    explanation: string;
    model: string;
  }): Promise<string> {
    const pathOf = (number: number): string => join(this.root, "optimizations", `${idOf(number)}.json`);
    const idOf = (number: number): string => `OPT-${String(number).padStart(3, "0")}`;
    let number = 1;
    for (; existsSync(pathOf(number)); number++) {
      const { from, digest } = await readJson(pathOf(number), z.object({ from: z.string(), digest: z.string() }));
      if (from === fix.from && digest === fix.digest) return idOf(number);
    }
    await writeAtomically(pathOf(number), toJson({ version: 1, id: idOf(number), ...fix }));
    return idOf(number);
  }

  #casesPath(number: number): string {
    return join(this.root, "test-cases", `v${number}`, "cases.json");
  }

  /** 0 if there are none. */
  #newestCases(): number {
    let number = 0;
    while (existsSync(this.#casesPath(number + 1))) number++;
    return number;
  }
}
