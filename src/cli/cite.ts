import type { Command } from "commander";
import type { CiteOptions } from "../corpus/cite.js";
import { define, perform } from "./command.js";

export function addCite(program: Command): void {
  define(program, "cite <version>", "print a version's citation, or add a DOI to it", [
    "cite corpus/v1",
    "cite corpus/v1 --doi 10.5281/zenodo.1234567",
    "cite corpus/v1 --update",
  ])
    .option("--doi <doi>", "add this DOI, as a new revision")
    .option("--update", "take the metadata and reviews from corpus.yaml again, as a new revision")
    .action(async (version: string, flags: CiteOptions & { json?: boolean }) => {
      const { cite } = await import("../corpus/cite.js");
      await perform(
        flags,
        (run) => cite(version, { ...flags, ...run }),
        ({ bibtex, isRevised, revision, datasetVersion }) => [
          ...bibtex.split("\n"),
          ...(isRevised ? ["", `% ${version} is now revision ${revision}, numbered ${datasetVersion}.`] : []),
        ],
      );
    });
}
