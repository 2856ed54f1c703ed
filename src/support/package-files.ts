import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { z } from "zod";

/** The path of a file that ships with skillcorpus. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function readPackageFile(path: string): string {
  return readFileSync(packagePath(path), "utf8");
}

export const TOOL = z
  .object({ name: z.string(), version: z.string() })
  .parse(JSON.parse(readPackageFile("package.json")));
