import { digestOf, isCodeFile, type PackageFile } from "../../rules/package.js";
import { sum } from "../../support/collections.js";
import type { Subject } from "../results/folder.js";
import { isFolderName } from "../runner.js";
import { SAMPLE_NAME, type WholeSample } from "./built-in.js";

export interface Scannable extends Subject {
  folderName: string;
  read: () => Promise<PackageFile[] | null>;
}

export function scannable({ files, name = SAMPLE_NAME, ...sample }: WholeSample): Scannable {
  return {
    ...sample,
    name,
    repository: null,
    digest: digestOf(files),
    packageBytes: sum(files.map(({ bytes }) => bytes.length)),
    files: files.length,
    codeFiles: files.filter(({ path }) => isCodeFile(path)).length,
    unfetched: null,
    folderName: isFolderName(name) ? name : SAMPLE_NAME,
    read: async () => files,
  };
}
