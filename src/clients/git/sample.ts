import { join } from "node:path";
import { z } from "zod";
import { standardText } from "../../rules/license/templates.js";
import { packagePath } from "../../support/package-files.js";
import { readYaml } from "../../support/yaml-file.js";
import type { Place } from "./address.js";
import { type GitOptions, git } from "./run.js";

/** The sample's repositories are on no server. They are made anew, with the same commits, wherever they are needed. */
export const SAMPLE_HOST = "sample.invalid";

const file = z.union([z.string(), z.strictObject({ standardText: z.string() })]);
const repositories = z.record(z.string(), z.record(z.string(), file));

export async function createSampleRepositories(folder: string, options: GitOptions): Promise<Place[]> {
  const places: Place[] = [];
  for (const [repository, files] of Object.entries(readYaml(packagePath("data/sample.yaml"), repositories))) {
    const gitDir = join(folder, repository.replace("/", "--"));
    const changes = Object.entries(files).map(([path, content]) => {
      const text = typeof content === "string" ? content : standardText(content.standardText);
      return `M 100644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
    });
    const commit = `commit refs/heads/main\ncommitter Sample <sample@${SAMPLE_HOST}> 1767225600 +0000\ndata 7\nSample\n`;
    await git(["init", "--bare", "--template=", "--initial-branch=main"], { gitDir }, options);
    await git(["fast-import", "--quiet"], { gitDir, input: commit + changes.join("") }, options);
    places.push({ host: SAMPLE_HOST, repository, remote: `https://${SAMPLE_HOST}/${repository}.git`, gitDir });
  }
  return places;
}
