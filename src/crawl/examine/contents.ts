// What a package's files hold that speaks against passing it on: secrets, terms of their own, and parts that cannot be read.

import { posix } from "node:path";
import { type Unpacked, unpackArchives } from "../../format/packages/unpack.js";
import type { MeasuredPackage } from "../../rules/candidate.js";
import { isPlainLicense } from "../../rules/file-kinds.js";
import { isSkillFile } from "../../rules/identity.js";
import { identifyLicense } from "../../rules/license/identify.js";
import { MAX_EVIDENCE_BYTES } from "../../rules/license/resolve.js";
import { hasBan } from "../../rules/license/statements.js";
import type { LicenseRules } from "../../rules/license/terms.js";
import { MAX_PASSAGES, unexplainedInComment } from "../../rules/license/unexplained.js";
import type { Limits } from "../../rules/limits.js";
import type { StartedFile } from "../../rules/package.js";
import { isScript, loaded, withStarts } from "../../rules/package.js";
import { quotable } from "../../rules/secrets/quotable.js";
import { holdsSecret } from "../../rules/secrets/secrets.js";
import { LFS_POINTER } from "../../rules/skill/content.js";
import { parseSkill } from "../../rules/skill/document.js";
import type { StreamedFile, TreeFile } from "../../rules/tree-file.js";
import { blobsOf } from "../../rules/tree-file.js";
import { decode } from "../../support/decode.js";
import { shorten } from "../../support/text.js";

const SPDX_TAG = /^[^\w\n]{0,40}SPDX-License-Identifier:[ \t]*([\w.+() -]*[\w)+])/m;

export interface Contents {
  facts: Pick<MeasuredPackage, "closedTag" | "unexplained" | "scriptFiles" | "lfsFiles" | "unreadable" | "secrets">;
  /** Its own files, and then the members of its archives. */
  started: StartedFile[];
}

/** A package's files, and what its archives hold. */
export interface OpenedPackage extends Unpacked {
  files: StreamedFile[];
  /** The same files, as the tree has them. */
  listed: TreeFile[];
}

export async function openPackage(files: StreamedFile[], listed: TreeFile[], limits: Limits): Promise<OpenedPackage> {
  return { files, listed, ...(await unpackArchives(files, limits)) };
}

export async function readContents(
  { files, listed, members, unreadable }: OpenedPackage,
  skillPath: string,
  license: LicenseRules,
): Promise<Contents> {
  const started = await withStarts([...files, ...members]);
  const starts = readFileStarts(started, skillPath, license);
  const facts = {
    ...starts,
    closedTag: starts.closedTag ?? (await closedMember(members, license)),
    unreadable: listed.filter(({ path }) => unreadable.includes(path)),
    secrets: await secretsAmong([...files, ...members], listed),
  };
  return { facts, started };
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
