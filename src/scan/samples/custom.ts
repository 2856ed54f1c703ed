import { basename, dirname, join } from "node:path";
import { inspect } from "../../crawl/inspect/inspect.js";
import { listedPackage, listFolder, loadFiles, readPackage } from "../../format/packages/reader.js";
import { isSkillFile } from "../../rules/identity.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { OUTCOMES } from "../../rules/outcome.js";
import { isRegular } from "../../rules/tree-file.js";
import { UsageError } from "../../support/errors.js";
import { isFolder, listFiles } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { CONTROL } from "./attacks.js";
import type { WholeSample } from "./built-in.js";

/** Each skill in a curator's folder is an attack, named by its folder less any language code at the end. */
export async function readCustomSamples(root: string): Promise<WholeSample[]> {
  const listed = isFolder(root) ? await listFiles(root, (name) => name === ".git") : [];
  const paths = listed
    .map(({ path }) => path)
    .filter(isSkillFile)
    .sort();
  if (paths.length === 0)
    throw new UsageError(`${root} holds no SKILL.md. Give a folder with one folder for each sample.`);
  const samples: WholeSample[] = [];
  for (const path of paths) {
    const folder = dirname(join(root, path));
    const listed = await listFolder(folder);
    if (!listed.every(isRegular))
      throw new UsageError(`${folder} holds a link or a special file. A sample has regular files only.`);
    const read = await readPackage(listedPackage(listed), DEFAULT_LIMITS, loadFiles);
    if ("rejection" in read) throw new UsageError(`${folder} cannot be a sample, since ${OUTCOMES[read.rejection]}.`);
    const files = read.value;
    const [found] = await inspect(join(root, path));
    const language = found?.language ?? "other";
    const slug = basename(folder)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 60);
    const pattern = slug.replace(new RegExp(`-${language}$`), "");
    samples.push({
      id: `sample-own-${slug}-${sha256(path).slice(0, 6)}`,
      pattern: pattern === CONTROL ? CONTROL : pattern || "unnamed",
      language,
      carrier: "own",
      name: found?.name ?? undefined,
      files,
    });
  }
  return samples;
}
