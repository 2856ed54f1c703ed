import { existsSync } from "node:fs";
import { bibtex } from "../format/export/citation.js";
import { curationOf } from "../format/reviews/verdicts.js";
import type { Manifest } from "../format/schema.js";
import { aboutOf, citationWarning, doiSchema, holderOfDoi } from "../format/settings/about.js";
import { corpusFilePath, readCorpusFile } from "../format/settings/corpus-file.js";
import { datasetVersionOf, listVersions, readVersion } from "../format/version.js";
import { UsageError } from "../support/errors.js";
import { toJson } from "../support/files.js";
import type { RunOptions } from "../support/progress.js";
import { validate } from "../support/validate.js";
import { amend, corpusOf, whileAmending } from "./amend.js";

export interface CiteOptions extends RunOptions {
  /** Adds this DOI, as a new revision. */
  doi?: string | undefined;
  /** Takes the description, creators, reviews and so on from corpus.yaml again, as a new revision. */
  update?: boolean | undefined;
}

export interface Citation {
  bibtex: string;
  revision: number;
  datasetVersion: string;
  isRevised: boolean;
}

/** Says how to cite a version, and can amend its metadata. The data stays as it is. */
export async function cite(path: string, options: CiteOptions = {}): Promise<Citation> {
  const doi = options.doi === undefined ? undefined : validate(doiSchema, options.doi, "--doi");
  const amends = doi !== undefined || options.update === true;
  const dir = corpusOf(path);
  const task = async (): Promise<Citation> => {
    const version = await readVersion(path);
    const wanted = await withMetadata(version.manifest, { doi, update: options.update }, dir);
    const isRevised = toJson(wanted) !== toJson(version.manifest);
    const manifest = isRevised ? await amend(version, wanted, options.signal) : wanted;
    const message = citationWarning(manifest.about);
    if (message) options.onProgress?.({ type: "warning", message });
    const { revision } = manifest;
    return { bibtex: bibtex(manifest), revision, datasetVersion: datasetVersionOf(manifest), isRevised };
  };
  return amends ? whileAmending(dir, task) : task();
}

async function withMetadata(manifest: Manifest, { doi, update }: CiteOptions, dir: string): Promise<Manifest> {
  if (!doi && !update) return manifest;
  if (update && !existsSync(corpusFilePath(dir)))
    throw new UsageError(`${corpusFilePath(dir)} does not exist, so there is nothing to take. Write it first.`);
  const file = update ? readCorpusFile(dir) : null;
  const fresh = file && aboutOf(file, manifest.about.title);
  const versions = [{ manifest }, ...(await listVersions(dir))];
  const holder = doi && doi !== manifest.about.doi && holderOfDoi(doi, versions);
  if (holder) throw new UsageError(`${doi} already stands for other contents, of ${holder}. Get a new DOI for these.`);
  const reserved = fresh?.doi && !holderOfDoi(fresh.doi, versions) ? fresh.doi : undefined;
  const about = { ...manifest.about, ...fresh, doi: doi ?? manifest.about.doi ?? reserved };
  const earlier = new Set(manifest.reviews?.map(({ of }) => of));
  const reviews =
    file && (await curationOf(dir, file)).reviews.filter(({ of }) => of === manifest.name || earlier.has(of));
  return { ...manifest, about, ...(reviews?.length && { reviews }) };
}
