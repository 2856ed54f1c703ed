import { posix } from "node:path";
import { decode } from "../../support/decode.js";
import type { Resolved } from "../license/resolve.js";
import { LICENSE_REASONS } from "../license/terms.js";
import { isBinary, loaded, streamed } from "../package.js";
import { holdsSecret } from "../secrets/secrets.js";
import type { StreamedFile } from "../tree-file.js";
import { type CheckFinding, finding, lineAt } from "./finding.js";

const MAX_SEARCHED_BYTES = 4 * 1024 * 1024;

/** Returns a finding for each file that holds a secret. It gives the line, and never the value. */
export async function secretFindings(files: StreamedFile[]): Promise<CheckFinding[]> {
  const findings: CheckFinding[] = [];
  const fix =
    "Revoke the key, and have the skill read it from an environment variable. In an example, write a placeholder such as YOUR_API_KEY.";
  for (const file of files)
    if (await holdsSecret(file))
      findings.push(
        finding("secret", await lineOfSecret(file), "This looks like a live key, token or password.", fix, file.path),
      );
  return findings;
}

/** Finds the shortest start of the file that holds the secret, by halving. */
async function lineOfSecret(file: StreamedFile): Promise<number> {
  const bytes = file.size <= MAX_SEARCHED_BYTES ? (await loaded(file)).bytes : null;
  if (!bytes || isBinary(bytes)) return 1;
  const lines = decode(bytes).text.split("\n");
  let [least, most] = [1, lines.length];
  while (least < most) {
    const middle = (least + most) >>> 1;
    if (await holdsSecret(streamed({ ...file, bytes: Buffer.from(`${lines.slice(0, middle).join("\n")}\n`) })))
      most = middle;
    else least = middle + 1;
  }
  return least;
}

/** Returns what would make a corpus store a pointer. Having no licence at all is an author's choice, and no finding. */
export function termsFindings({ license, remarks }: Resolved, skill: { path: string; text: string }): CheckFinding[] {
  const { reason, unexplained = [], files } = license;
  if (!["restrictive", "altered", "unrecognised", "missing-file", "unexplained-terms", "unreadable"].includes(reason))
    return [];
  const fromSkill = (path: string): string => posix.relative(`/${posix.dirname(skill.path)}`, `/${path}`);
  const lead = `A corpus would store no copy, since ${LICENSE_REASONS[reason]}.`;
  const fix =
    "If you mean the skill to be shared, give it one standard open licence, and delete any other terms. Otherwise change nothing.";
  if (unexplained.length > 0)
    return unexplained.map(({ path, line, text }) =>
      finding("terms", line, `${lead} It says: "${text}"`, fix, fromSkill(path)),
    );
  const atFault =
    files.find((each) => /^[a-z-]+$/.test(each.finding)) ??
    (license.declared || remarks.length > 0 ? undefined : files[0]);
  const line = atFault ? 1 : lineAt(skill.text, Math.max(0, skill.text.search(/^\s*licen[cs]e:/im)));
  return [
    finding("terms", line, [lead, ...remarks.slice(0, 1)].join(" "), fix, fromSkill(atFault?.path ?? skill.path)),
  ];
}
