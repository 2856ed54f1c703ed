import { posix } from "node:path";
import { gitPackage, readPackage, rejectionByListing } from "../../format/packages/reader.js";
import { unpackArchives } from "../../format/packages/unpack.js";
import { findRemovedText } from "../../format/removals/removed-text.js";
import type { MeasuredPackage } from "../../rules/candidate.js";
import { isPlainLicense } from "../../rules/file-kinds.js";
import { isSkillFile } from "../../rules/identity.js";
import { identifyLicense } from "../../rules/license/identify.js";
import { MAX_EVIDENCE_BYTES } from "../../rules/license/resolve.js";
import { hasBan } from "../../rules/license/statements.js";
import type { LicenseRules } from "../../rules/license/terms.js";
import { MAX_PASSAGES, unexplainedInComment } from "../../rules/license/unexplained.js";
import type { Limits } from "../../rules/limits.js";
import type { Rejection } from "../../rules/outcome.js";
import type { StartedFile } from "../../rules/package.js";
import { digestOfStreams, isCodeFile, isScript, isWindowsPath, loaded, withStarts } from "../../rules/package.js";
import { profileOf } from "../../rules/profile/profile.js";
import type { CurrentRulings } from "../../rules/rulings/rulings.js";
import { quotable } from "../../rules/secrets/quotable.js";
import { holdsSecret } from "../../rules/secrets/secrets.js";
import { amountOf } from "../../rules/skill/amount.js";
import { parseSkill } from "../../rules/skill/document.js";
import { LFS_POINTER, languageOfDescription, type MeasureRules } from "../../rules/skill/measure.js";
import { outsideReferences } from "../../rules/skill/references.js";
import { blobsOf, type StreamedFile, SUBMODULE_MODE, SYMLINK_MODE, type TreeFile } from "../../rules/tree-file.js";
import { decode } from "../../support/decode.js";
import { shorten } from "../../support/text.js";
import type { Snapshot } from "./examine.js";

const SPDX_TAG = /^[^\w\n]{0,40}SPDX-License-Identifier:[ \t]*([\w.+() -]*[\w)+])/m;

export interface PackageRules {
  license: LicenseRules;
  measure: MeasureRules;
  limits: Limits;
  current: CurrentRulings;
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
    const { members, unreadable } = await unpackArchives(files, rules.limits);
    const started = await withStarts([...files, ...members]);
    const starts = readFileStarts(started, skillPath, rules.license);
    const document = parseSkill(text, rules.limits);
    const matches = await findRemovedText(
      [...files, ...members],
      { ...repository, path: skillPath, blob: tree.file(skillPath)?.blob },
      rules.current.rulings,
    );
    return {
      files: source.regular,
      digest: await digestOfStreams(files),
      ...starts,
      closedTag: starts.closedTag ?? (await closedMember(members, rules.license)),
      unreadable: source.regular.filter(({ path }) => unreadable.includes(path)),
      ...amountOf(text),
      descriptionLanguage: languageOfDescription(document, rules.measure),
      profile: await profileOf(skillPath, document, started.slice(0, files.length)),
      nestedSkills: tree.nestedSkills(skillPath),
      outsideReferences: outsideReferences(text, skillPath, tree.folders),
      codeFiles: files.filter(({ path }) => isCodeFile(path)).length,
      packageBytes: bytes,
      symlinks: pathsWith(SYMLINK_MODE),
      submodules: pathsWith(SUBMODULE_MODE),
      secrets: await secretsAmong([...files, ...members], source.regular),
      removedText: matches.filter(({ isCertain }) => isCertain),
    };
  });
  return "rejection" in read ? read.rejection : read.value;
}

/** Returns the blobs of those files that hold a secret, be it in a member of an archive. */
export async function secretsAmong(
  files: (StreamedFile & { archive?: string })[],
  listed: TreeFile[],
): Promise<string[]> {
  const paths = new Set<string>();
  for (const file of files) if (await holdsSecret(file)) paths.add(file.archive ?? file.path);
  return blobsOf(listed.filter(({ path }) => paths.has(path)));
}

/** Says which licence or skill inside an archive is not plainly open, if one is not. */
async function closedMember(members: StreamedFile[], rules: LicenseRules): Promise<string | undefined> {
  for (const member of members) {
    const name = member.path.replace(/.*[!/]/, "");
    if (!isPlainLicense(name) && !isSkillFile(name)) continue;
    if (member.size > MAX_EVIDENCE_BYTES || withholds(name, (await loaded(member)).bytes, rules))
      return `${quotable(member.path)} has terms that are not known to allow a copy`;
  }
  return undefined;
}

function withholds(name: string, bytes: Uint8Array, rules: LicenseRules): boolean {
  if (isPlainLicense(name)) {
    const found = identifyLicense(bytes, rules.templates());
    return !(
      (found.kind === "standard" || found.kind === "name-only") &&
      found.ids.every((id) => rules.allowed.has(id))
    );
  }
  const skill = parseSkill(decode(bytes).text);
  return hasBan(skill) || rules.declaresClosedTerms(skill.licenses);
}

function rejectionBeforeReading(source: ReturnType<typeof gitPackage>, rules: PackageRules): Rejection | null {
  const holdsDropped = source.regular.some(({ blob }) => rules.current.rulings.dropsText(blob));
  // Reading an older version is more lenient, since its entries may have such names already.
  if (!source.regular.every(({ path }) => isWindowsPath(path))) return "unsafe-path";
  return rejectionByListing(source, rules.limits) ?? (holdsDropped ? "holds-removed-text" : null);
}

/** What the first bytes of each file tell. */
function readFileStarts(
  starts: (StartedFile & { archive?: string })[],
  skillPath: string,
  license: LicenseRules,
): Pick<MeasuredPackage, "closedTag" | "unexplained" | "scriptFiles" | "lfsFiles"> {
  const code = starts.filter(({ path }) => !/\.(?:md|txt)$/i.test(path));
  const tags = code.flatMap(
    ({ path, start }) =>
      SPDX_TAG.exec(start)
        ?.slice(1)
        .map((tag) => ({ path, tag })) ?? [],
  );
  const closed = tags.find(({ tag }) => license.declaresClosedTerms([tag]));
  return {
    closedTag: closed && `${closed.path} is tagged ${shorten(quotable(closed.tag), 80)}`,
    unexplained: starts
      .filter(({ path }) => path !== posix.basename(skillPath))
      .flatMap(({ path, start }) => unexplainedInComment(posix.join(posix.dirname(skillPath), path), start, license))
      .slice(0, MAX_PASSAGES),
    scriptFiles: starts.filter((file) => !file.archive && isScript(file, file.start)).length,
    lfsFiles: starts.filter(({ start, archive }) => !archive && LFS_POINTER.test(start)).map(({ path }) => path),
  };
}
