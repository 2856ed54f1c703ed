import type { CurrentRulings } from "../../rules/rulings/rulings.js";
import { skillRef } from "../../rules/target.js";
import { type RunOptions, warn } from "../../support/progress.js";
import { inParallel } from "../../support/tasks.js";
import { plural } from "../../support/text.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Source, Texts } from "../sources/source.js";

const AT_ONCE = 16;
const HOLDERS_TRIED = 2;

interface MeasureDeps extends RunOptions {
  texts: Texts;
  current: CurrentRulings;
}

/** Asks the sources for the texts that none of them had at hand. */
export async function measureTheRest(db: RunDb, sources: Source[], deps: MeasureDeps): Promise<void> {
  db.candidates.indexBlobs();
  const downloaders = sources.filter(({ download }) => download);
  if (downloaders.length === 0) return;
  let unread = 0;
  const download = async (blob: string): Promise<void> => {
    const holders = db.candidates.holding(blob, HOLDERS_TRIED);
    for (const { repository: row, path } of holders) {
      const repository = db.repositories.at(row);
      if (deps.current.rulings.drops(skillRef(repository, path))) continue;
      for (const source of downloaders) if (await source.download?.(repository, path, blob)) return;
    }
    if (holders.length > 0) unread++;
  };
  for (const blobs of db.candidates.blobPages()) {
    deps.signal?.throwIfAborted();
    await inParallel(await deps.texts.lacking(blobs), AT_ONCE, download);
  }
  if (unread > 0)
    warn(deps, `Left as unread: ${plural(unread, "text")} that the table lacks and that could not be downloaded.`);
}
