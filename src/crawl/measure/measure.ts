import type { Removals } from "../../format/removals/removals.js";
import { skillId } from "../../rules/identity.js";
import type { RunOptions } from "../../support/progress.js";
import { Tasks } from "../../support/tasks.js";
import { plural } from "../../support/text.js";
import type { Rows } from "../rows.js";
import type { Source, Texts } from "../sources/source.js";

const AT_ONCE = 16;
const HOLDERS_TRIED = 2;

/** Asks the sources for the texts that none of them had at hand. */
export async function measureTheRest(
  rows: Rows,
  sources: Source[],
  deps: { texts: Texts; removals: Removals } & RunOptions,
): Promise<void> {
  const { texts, removals, onProgress, signal } = deps;
  const downloaders = sources.filter(({ download }) => download);
  if (downloaders.length === 0) return;
  let unread = 0;
  const download = async (blob: string): Promise<void> => {
    for (const { repository: row, path } of rows.candidates.holding(blob, HOLDERS_TRIED)) {
      const repository = rows.repositories.at(row);
      if (removals.covering({ ...repository, id: skillId(repository, path), path })?.as === "drop") continue;
      for (const source of downloaders) if (await source.download?.(repository, path, blob)) return;
    }
    unread++;
  };
  const tasks = new Tasks(AT_ONCE);
  for (const blobs of rows.candidates.blobPages()) {
    signal?.throwIfAborted();
    for (const blob of blobs) if (await texts.lacks(blob)) await tasks.add(() => download(blob));
  }
  await tasks.finish();
  if (unread > 0)
    onProgress?.({
      type: "warning",
      message: `Left as unread: ${plural(unread, "text")} that the table lacks and that could not be downloaded.`,
    });
}
