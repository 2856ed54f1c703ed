import { existsSync, readdirSync, realpathSync } from "node:fs";
import { copyFile, link, mkdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isFolder, listFiles, removeAll } from "../support/files.js";
import { FILES } from "./version.js";

const REPLACED = /^\.(.+)\.replaced$/;

/**
 * Replaces a version with a revision of it, so that it is the one or the other at every moment that a command can see.
 * The draft starts with the regular files that `keep` accepts, and `write` must replace files and never change one.
 */
export async function revise(
  version: string,
  keep: (path: string) => boolean,
  write: (draft: string) => Promise<void>,
): Promise<void> {
  const folder = realpathSync(version);
  const { draft, replaced } = besides(folder);
  await finish(folder);
  await removeAll(draft);
  await mkdir(draft);
  for (const { path, isRegular } of await listFiles(folder, (name) => name === ".git")) {
    if (!isRegular || path.endsWith(".partial") || !keep(path)) continue;
    await mkdir(dirname(join(draft, path)), { recursive: true });
    await link(join(folder, path), join(draft, path)).catch(() => copyFile(join(folder, path), join(draft, path)));
  }
  await write(draft);
  await rename(folder, replaced);
  await finish(folder);
}

/** Completes any swap in this corpus that was cut short. */
export async function finishRevisions(dir: string): Promise<void> {
  for (const name of isFolder(dir) ? readdirSync(dir) : []) {
    const version = REPLACED.exec(name)?.[1];
    if (version) await finish(join(dir, version));
  }
}

/** Once the old folder has been moved aside, the draft is whole. */
async function finish(folder: string): Promise<void> {
  const { draft, replaced } = besides(folder);
  if (!existsSync(replaced)) return;
  if (!existsSync(folder)) await rename(existsSync(join(draft, FILES.manifest)) ? draft : replaced, folder);
  if (existsSync(join(replaced, ".git"))) await rename(join(replaced, ".git"), join(folder, ".git"));
  await removeAll(replaced);
}

function besides(folder: string): { draft: string; replaced: string } {
  const hidden = (suffix: string): string => join(dirname(folder), `.${basename(folder)}.${suffix}`);
  return { draft: hidden("draft"), replaced: hidden("replaced") };
}
