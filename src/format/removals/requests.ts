import { existsSync } from "node:fs";
import { join } from "node:path";
import { isSeq } from "yaml";
import { z } from "zod";
import { keysOfTarget, recordedForm, type Target, targetSchema } from "../../rules/target.js";
import { writeAtomically } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { formatVersion } from "../../support/validate.js";
import { readYaml, readYamlDocument } from "../../support/yaml-file.js";
import { REMOVAL_MODES } from "./list.js";

const FILE = "removals.yaml";
const NEW_FILE = `# Removal requests. Every build honours them; delete one to withdraw it.
# Keep the requester's name and address out of this file.
version: 1
`;

export const numberFields = {
  host: z.string().optional(),
  ownerId: z.int().optional(),
  repositoryId: z.int().optional(),
};
const request = z.strictObject({
  target: targetSchema,
  as: z.enum(REMOVAL_MODES).default("drop"),
  date: z.union([z.string(), z.date()]).optional(),
  ...numberFields,
});
const removalsFile = z.strictObject({ version: formatVersion(1).optional(), removals: z.array(request).default([]) });

export type Request = z.infer<typeof request>;

export function hasRequests(dir: string): boolean {
  return existsSync(join(dir, FILE));
}

export function readRequests(dir: string): Request[] {
  return readYaml(join(dir, FILE), removalsFile).removals;
}

/** Names a request in other files without repeating its target. */
export function requestKey(target: Target): string {
  return sha256(keysOfTarget(target).slice(0, 1).join()).slice(0, 16);
}

/** Adds a request, or updates the one for the same target. The curator's comments stay. */
export async function recordRequest(dir: string, { target, ...fields }: Request): Promise<void> {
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
    document.addIn(["removals"], document.createNode({ target: recordedForm(target), ...fields }));
  }
  await writeAtomically(join(dir, FILE), document.toString({ lineWidth: 0 }));
}
