import type { Review } from "../schema.js";
import type { CorpusFile } from "../settings/corpus-file.js";
import { upgradeReviews } from "../upgrade.js";
import { reviewsOf } from "./agreement.js";
import { readRecord } from "./record.js";
import { rulesOf, verdictsOf } from "./verdicts.js";

export type Curation = Pick<CorpusFile, "include"> & ReturnType<typeof rulesOf> & { reviews: Review[] };

/** All that people have decided of a corpus: in corpus.yaml, and in the record of reviews. */
export async function curationOf(dir: string, file: CorpusFile): Promise<Curation> {
  const record = await readRecord(dir);
  const reviewed = rulesOf(verdictsOf(record));
  return {
    include: file.include,
    exclude: [...file.exclude, ...reviewed.exclude],
    relabel: [...file.relabel, ...reviewed.relabel],
    relicense: [...file.relicense, ...reviewed.relicense],
    recredit: [...file.recredit, ...reviewed.recredit],
    reviews: upgradeReviews(file.reviews, reviewsOf(record)),
  };
}
