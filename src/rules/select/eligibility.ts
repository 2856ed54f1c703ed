import { isDependencyFolder } from "../file-kinds.js";
import type { Rejection } from "../outcome.js";
import { isSafePath } from "../package.js";
import type { Measurement } from "../skill/measure.js";
import type { Profile } from "../skill/profiles.js";

export const MIN_SKILL_BYTES = 400;

const FIXTURES =
  /^(?:__)?(?:(?:tests?|evals?)[-_]?)?fixtures?(?:__)?$|^(?:__)?test[-_]?(?:data|cases|skills|samples)(?:__)?$/i;
const TESTS = /^(?:tests?|__tests__)$/i;

export interface EligibilityRules {
  profile: Profile;
  languages: readonly string[];
}

/** The first rule that a skill breaks, or null if it is eligible. */
export function rejectionOf(
  skill: { path: string; fork: boolean; language: string | null; measurement: Pick<Measurement, "bytes" | "problem"> },
  { profile, languages }: EligibilityRules,
): Rejection | null {
  const { bytes, problem } = skill.measurement;
  if (skill.fork) return "fork";
  if (!isSafePath(skill.path)) return "unsafe-path";
  const misplaced = profile === "default" ? placeRejection(skill.path) : null;
  if (misplaced) return misplaced;
  if (problem) return problem;
  if (bytes < MIN_SKILL_BYTES) return "too-small";
  if (skill.language === "mixed") return "mixed-language";
  return skill.language !== null && languages.includes(skill.language) ? null : "other-language";
}

/** Only the folders above the skill's own count, since a skill may well be called "test" or "vendor". */
export function placeRejection(path: string): Rejection | null {
  const folders = path.split("/").slice(0, -1);
  const above = folders.slice(0, -1);
  if (above.some(isDependencyFolder) || folders.at(-1) === "node_modules") return "vendored";
  // Right under a collection of skills, a folder is a topic or a skill's name: skills/test/unit is no fixture.
  const isCollection = (folder = ""): boolean => /^\.?skills$/i.test(folder);
  const holdsFixtures = (folder: string, at: number): boolean =>
    (FIXTURES.test(folder) || TESTS.test(folder)) && !(isCollection(folders[at - 1]) && !FIXTURES.test(folder));
  const isBareFixture = FIXTURES.test(folders.at(-1) ?? "") && !isCollection(above.at(-1));
  return above.some(holdsFixtures) || isBareFixture ? "test-fixture" : null;
}
