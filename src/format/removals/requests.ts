import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isSeq } from "yaml";
import { z } from "zod";
import { DEFAULT_MODE, REMOVAL_MODES } from "../../rules/rulings/list.js";
import { requestKey } from "../../rules/rulings/ruling.js";
import { hostIdFields, recordedForm, targetSchema } from "../../rules/target.js";
import { UsageError } from "../../support/errors.js";
import { isFolder, writeAtomically } from "../../support/files.js";
import { formatVersion } from "../../support/validate.js";
import { readYaml, readYamlDocument } from "../../support/yaml-file.js";
import { letGitMergeLines } from "../version.js";

const FILE = "removals.yaml";
const NEW_FILE = `# Removal requests. Every build honours them; delete one to withdraw it.
# Keep the requester's name and address out of this file.
version: 1
`;

const request = z.strictObject({
  target: targetSchema,
  as: z.enum(REMOVAL_MODES).default(DEFAULT_MODE),
  date: z.union([z.string(), z.date()]).optional(),
  ...hostIdFields,
});
const removalsFile = z.strictObject({ version: formatVersion(1).optional(), removals: z.array(request).default([]) });

export type WrittenRequest = z.infer<typeof request>;

/** A file of nearly the right name is an error, since passing over it would publish whom it names. */
export function hasRequests(dir: string): boolean {
  const names = isFolder(dir) ? readdirSync(dir) : [];
  const stray = names.find((name) => name !== FILE && /^removals?\.ya?ml(?:\.txt)?$/i.test(name));
  if (stray) throw new UsageError(`Removal requests are read from ${join(dir, FILE)}. Move those of ${stray} there.`);
  return names.includes(FILE);
}

export function readRequests(dir: string): WrittenRequest[] {
  return hasRequests(dir) ? readYaml(join(dir, FILE), removalsFile).removals : [];
}

/** Adds a request, or updates the one for the same target. The curator's comments stay. */
export async function recordRequest(dir: string, { target, ...fields }: WrittenRequest): Promise<void> {
  const at = readRequests(dir).findLastIndex((each) => requestKey(each.target) === requestKey(target));
  const document = readYamlDocument(join(dir, FILE), removalsFile, NEW_FILE);
  if (at >= 0) {
    for (const [key, value] of Object.entries(fields))
      if (key !== "date" && value !== undefined) document.setIn(["removals", at, key], value);
  } else {
    if (!isSeq(document.get("removals"))) {
      if (!document.toJS()) document.contents = document.createNode({ version: 1 });
      document.set("removals", document.createNode([]));
    }
    // A request on one line stays whole when git merges two curators' files.
    document.addIn(["removals"], document.createNode({ target: recordedForm(target), ...fields }, { flow: true }));
  }
  await letGitMergeLines(dir);
  await writeAtomically(join(dir, FILE), document.toString({ lineWidth: 0 }));
}
