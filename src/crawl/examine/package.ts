import { posix } from "node:path";
import { gitPackage, readPackage, rejectionByListing } from "../../format/packages/reader.js";
import { findRemovedText } from "../../format/removals/removed-text.js";
import type { MeasuredPackage } from "../../rules/candidate.js";
import type { LicenseRules } from "../../rules/license/terms.js";
import type { Limits } from "../../rules/limits.js";
import type { Rejection } from "../../rules/outcome.js";
import { digestOfStreams, isCodeFile, isWindowsPath, loaded } from "../../rules/package.js";
import { profileOf } from "../../rules/profile/profile.js";
import type { CurrentRulings } from "../../rules/rulings/rulings.js";
import { amountOf } from "../../rules/skill/amount.js";
import { parseSkill } from "../../rules/skill/document.js";
import { languageOfDescription, type MeasureRules } from "../../rules/skill/measure.js";
import { outsideReferences } from "../../rules/skill/references.js";
import { SUBMODULE_MODE, SYMLINK_MODE } from "../../rules/tree-file.js";
import { lazy } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import type { Contents, OpenedPackage } from "./contents.js";
import { openPackage, readContents } from "./contents.js";
import type { Snapshot } from "./examine.js";
import type { Memory } from "./memory.js";

export interface PackageRules {
  license: LicenseRules;
  measure: MeasureRules;
  limits: Limits;
  current: CurrentRulings;
  memory: Memory;
}

/** The blobs that `measurePackage` will read, so that they can be fetched together with others. */
export function packageBlobs({ store, tree }: Snapshot, skillPath: string, rules: PackageRules): string[] {
  const source = gitPackage(store, tree, skillPath);
  return rejectionBeforeReading(source, rules) ? [] : source.regular.map(({ blob }) => blob);
}

/** The facts of a skill's package at a pin, or why it cannot be an entry. */
export async function measurePackage(
  { repository, store, tree }: Snapshot,
  skillPath: string,
  rules: PackageRules,
): Promise<MeasuredPackage | Rejection> {
  const source = gitPackage(store, tree, skillPath);
  const early = rejectionBeforeReading(source, rules);
  if (early) return early;
  const read = await readPackage(source, rules.limits, async ({ files, bytes, others }): Promise<MeasuredPackage> => {
    const pathsWith = (wanted: string): string[] =>
      others.filter(({ mode }) => mode === wanted).map(({ path }) => path);
    const skillFile = files.find(({ path }) => path === posix.basename(skillPath));
    const text = skillFile ? decode((await loaded(skillFile)).bytes).text : "";
    const opened = lazy(() => openPackage(files, source.regular, rules.limits));
    const facts = await rules.memory.recall(["package", skillPath, source.regular], async () =>
      factsOfFiles(await opened(), { path: skillPath, text }, rules),
    );
    const { rulings } = rules.current;
    const { members = [] } = rulings.requests.length > 0 ? await opened() : {};
    const place = { ...repository, path: skillPath, blob: tree.file(skillPath)?.blob };
    const matches = await findRemovedText([...files, ...members], place, rulings);
    return {
      files: source.regular,
      ...facts,
      nestedSkills: tree.nestedSkills(skillPath),
      outsideReferences: outsideReferences(text, skillPath, tree.folders),
      codeFiles: files.filter(({ path }) => isCodeFile(path)).length,
      packageBytes: bytes,
      symlinks: pathsWith(SYMLINK_MODE),
      submodules: pathsWith(SUBMODULE_MODE),

      removedText: matches.filter(({ isCertain }) => isCertain),
    };
  });
  return "rejection" in read ? read.rejection : read.value;
}

type FactsOfFiles = Contents["facts"] &
  Pick<MeasuredPackage, "digest" | "characters" | "textLength" | "descriptionLanguage" | "profile">;

/** What the files alone decide, whatever commit they are part of and whatever has been removed. */
async function factsOfFiles(
  opened: OpenedPackage,
  { path, text }: { path: string; text: string },
  rules: PackageRules,
): Promise<FactsOfFiles> {
  const { facts, started } = await readContents(opened, path, rules.license);
  const { files } = opened;
  const document = parseSkill(text, rules.limits);
  return {
    digest: await digestOfStreams(files),
    ...facts,
    ...amountOf(text),
    descriptionLanguage: languageOfDescription(document, rules.measure),
    profile: await profileOf(path, document, started.slice(0, files.length)),
  };
}

function rejectionBeforeReading(source: ReturnType<typeof gitPackage>, rules: PackageRules): Rejection | null {
  const holdsDropped = source.regular.some(({ blob }) => rules.current.rulings.dropsText(blob));
  // Reading an older version is more lenient, since its entries may have such names already.
  if (!source.regular.every(({ path }) => isWindowsPath(path))) return "unsafe-path";
  return rejectionByListing(source, rules.limits) ?? (holdsDropped ? "holds-removed-text" : null);
}
