import { join } from "node:path";
import { REPOSITORIES_AT_ONCE } from "../../clients/git/run.js";
import { readStoredCopy, writeArchive } from "../../format/packages/archive.js";
import { ShippedLicenses } from "../../format/packages/shards.js";
import type { Entry } from "../../format/schema.js";
import { archivePath, licensePath, type Version } from "../../format/version.js";
import { filledText } from "../../rules/license/templates.js";
import { creditFor } from "../../rules/provenance/provenance.js";
import { type BlobStore, blobsOf } from "../../rules/tree-file.js";
import { groupBy } from "../../support/collections.js";
import { SkillcorpusError } from "../../support/errors.js";
import { writeWithFolders } from "../../support/files.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { inParallel } from "../../support/tasks.js";
import type { Open } from "../sources/plan.js";
import type { Chosen } from "./entry.js";

interface CopyDeps extends RunOptions {
  open: Open;
  base: Version | null;
}

/** Writes the archive and the licence texts of every entry that is stored as a copy. */
export async function writeCopies(draft: string, chosen: Chosen[], deps: CopyDeps): Promise<void> {
  const copies = chosen.filter(({ entry }) => entry.storage === "copy");
  const step = startStage("publish", copies.length, deps);
  const shipped = new ShippedLicenses(deps.base?.folder ?? "");
  const byRepository = groupBy(copies, ({ repository }) => repository.row);
  await inParallel(byRepository.values(), REPOSITORIES_AT_ONCE, async (own) => {
    const git = deps.open(own[0].repository);
    await git.prefetch?.(own.flatMap(({ copy }) => (copy ? blobsOf([...copy.files, ...copy.texts]) : [])));
    for (const { entry, kept, copy } of own) {
      if (copy) await writeCopy(git, entry, copy, { draft, theirs: await upstreamNotices(copy, deps.open) });
      else if (deps.base && kept) await carryOver(deps.base, kept, { id: entry.id, draft, shipped });
      step();
    }
  });
}

async function upstreamNotices({ upstream }: NonNullable<Chosen["copy"]>, open: Open): Promise<(Buffer | string)[]> {
  if (!upstream) return [];
  const { repository, texts, standardTexts, author = `the authors of ${repository.repository}` } = upstream;
  const contents = await open(repository).read(blobsOf(texts), Number.POSITIVE_INFINITY);
  return [...texts.map(({ blob }) => contents.get(blob) ?? ""), ...standardTexts.map((id) => filledText(id, author))];
}

function writeCopy(
  git: BlobStore,
  entry: Entry,
  copy: NonNullable<Chosen["copy"]>,
  { draft, theirs }: { draft: string; theirs: (Buffer | string)[] },
): Promise<void> {
  const { kind, author } = entry.provenance;
  // The grant in a skill's own repository is its publisher's, if that is a translator or nobody else is known.
  const holder = creditFor(
    kind === "derived" || (kind === "unknown" && !author) ? { kind: "own", evidence: [] } : entry.provenance,
    `${entry.repository}/${entry.path}`,
  );
  return git.withFiles([...copy.files, ...copy.texts], async (files) => {
    await writeArchive(join(draft, archivePath(entry)), files.slice(0, copy.files.length));
    const texts = [
      ...files.slice(copy.files.length).map(({ chunks }) => chunks()),
      ...copy.standardTexts.map((id) => filledText(id, holder)),
      ...theirs,
    ];
    for (const [index, name] of entry.license.shipped.entries())
      await writeWithFolders(join(draft, licensePath(entry, name)), texts[index] ?? "");
  });
}

async function carryOver(
  base: Version,
  entry: Entry,
  { id, draft, shipped }: { id: string; draft: string; shipped: ShippedLicenses },
): Promise<void> {
  const files = await readStoredCopy(base, entry);
  if (typeof files === "string") {
    throw new SkillcorpusError(
      `The copy of ${entry.id} in ${base.folder} is ${files}. Restore that version; \`skillcorpus verify\` lists its faults.`,
    );
  }
  await writeArchive(join(draft, archivePath({ id })), files);
  for (const name of entry.license.shipped)
    await writeWithFolders(join(draft, licensePath({ id }, name)), await shipped.read(entry, name));
}
