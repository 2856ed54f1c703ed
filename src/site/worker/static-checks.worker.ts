// Runs in a worker thread, so that a large or hostile package cannot hold up requests.
import { isOwnSkillFile, skillOf } from "../../evaluate/skill.js";
import { type Structure, structureOf } from "../../evaluate/structure/structure.js";
import { loadLanguages } from "../../format/settings/languages.js";
import { toMinhash } from "../../format/version.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { digestOf, type PackageFile } from "../../rules/package.js";
import { measureInTime } from "../../rules/skill/deadline.js";
import { detectLanguage } from "../../rules/skill/language.js";
import type { ContentProblem } from "../../rules/skill/measure.js";
import { extractProse } from "../../rules/skill/prose.js";
import { hiddenChars } from "../../scan/engines/hidden-chars.js";
import { shorten } from "../../support/text.js";

export interface Described {
  digest: string;
  name: string;
  description: string;
  language: string;
  structure: Structure["level"];
  minhash: string | null;
  /** Why a build would not take the file for a skill. */
  problem: ContentProblem | null;
  /** The built-in engine's report. */
  report: string;
}

let loaded: ReturnType<typeof loadLanguages> | undefined;

export default function describe({
  files,
  folderName,
  dir,
}: {
  files: PackageFile[];
  folderName: string;
  dir: string;
}): Described {
  loaded ??= loadLanguages(dir);
  const rules = [...loaded.languages.values()].map(({ rule }) => rule);
  const skill = skillOf(files, folderName);
  const bytes = files.find(isOwnSkillFile)?.bytes ?? new Uint8Array();
  const { lexicon } = loaded;
  const { problem, fingerprint } = measureInTime(bytes, {
    ...DEFAULT_LIMITS,
    profile: "default",
    languages: rules,
    lexicon,
  });
  return {
    problem,
    minhash: toMinhash(fingerprint),
    digest: digestOf(files),
    name: shorten(skill.name, 200),
    description: shorten(skill.description.replace(/\s+/g, " "), 400),
    language: detectLanguage(extractProse(skill.body.trim() || skill.description).passages, rules, loaded.lexicon)
      .language,
    structure: structureOf(skill).level,
    report: JSON.stringify(hiddenChars.scan(files)),
  };
}
