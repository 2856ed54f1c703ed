import { cp } from "node:fs/promises";
import { join } from "node:path";
import type { LocalRepository } from "../../clients/git/repository.js";
import { REPOSITORIES_AT_ONCE } from "../../clients/git/run.js";
import { readStoredCopy, writeArchive } from "../../format/packages/archive.js";
import type { Entry } from "../../format/schema.js";
import { archivePath, licensePath, type Version } from "../../format/version.js";
import { filledText } from "../../rules/license/templates.js";
import { groupBy } from "../../support/collections.js";
import { SkillcorpusError } from "../../support/errors.js";
import { writeWithFolders } from "../../support/files.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { inParallel } from "../../support/tasks.js";
import type { Repository } from "../database/run/repositories.js";
import type { Chosen } from "./entry.js";

interface Needs extends RunOptions {
  open: (repository: Repository) => LocalRepository;
  base: Version | null;
}

/** Writes the archive and the licence texts of every entry that is stored as a copy. */
export async function writeCopies(draft: string, entries: Map<Entry, Chosen>, deps: Needs): Promise<void> {
  const copies = [...entries].filter(([{ storage }]) => storage === "copy");
  const step = startStage("publish", copies.length, deps);
  await inParallel(
    groupBy(copies, ([, { repository }]) => repository.row).values(),
    REPOSITORIES_AT_ONCE,
    async (own) => {
      const git = deps.open(own[0][1].repository);
      for (const [entry, { found }] of own) {
        const { kept, license, package: contents } = found.notes;
        if (kept && deps.base) await carryOver(deps.base, entry, draft);
        else if (license && contents) {
          const holder = `the authors of ${license.installedFrom ?? `${entry.repository}/${entry.path}`}`;
          await git.withFiles([...contents.files, ...license.texts], async (files) => {
            await writeArchive(join(draft, archivePath(entry.id)), files.slice(0, contents.files.length));
            const texts = [
              ...files.slice(contents.files.length).map(({ chunks }) => chunks()),
              ...license.standardTexts.map((id) => filledText(id, holder)),
            ];
            for (const [index, name] of entry.license.shipped.entries())
              await writeWithFolders(join(draft, licensePath(entry.id, name)), texts[index] ?? "");
          });
        }
        step();
      }
    },
  );
}

async function carryOver(base: Version, entry: Entry, draft: string): Promise<void> {
  const files = await readStoredCopy(base, entry);
  if (typeof files === "string") {
    throw new SkillcorpusError(
      `The copy of ${entry.id} in ${base.folder} is ${files}. Restore that version; \`skillcorpus verify\` lists its faults.`,
    );
  }
  await writeArchive(join(draft, archivePath(entry.id)), files);
  for (const name of entry.license.shipped)
    await cp(join(base.folder, licensePath(entry.id, name)), join(draft, licensePath(entry.id, name)));
}
