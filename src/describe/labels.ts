import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "../corpus/remove/store.js";
import { removeAll } from "../support/files.js";

/** Each label that a model has given is kept in a file here, whose name starts with the entry's id. */
export function labelsFolder(dir: string): string {
  return join(dir, ".cache", "topics");
}

export const TOPICS_STORE: Store = {
  name: "the topics",
  async purge(_, { dir, droppedIds }) {
    const folder = labelsFolder(dir);
    for (const name of existsSync(folder) ? readdirSync(folder) : [])
      if (droppedIds.has(name.replace(/-[^-]*$/, ""))) await removeAll(join(folder, name));
    return {};
  },
};
