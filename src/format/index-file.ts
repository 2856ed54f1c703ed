import { existsSync, readFileSync, statSync } from "node:fs";
import { z } from "zod";
import type { IndexedWork } from "../rules/originals/indexed-work.js";
import { INDEXED_TERMS, KEY_BYTES } from "../rules/originals/indexed-work.js";
import { KnownOriginals } from "../rules/originals/known-originals.js";
import { groupBy, lazy, sum } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import { firstBytes } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import { formatVersion, tryParseJson, validate } from "../support/validate.js";

// An index is a line that names the format, a line of JSON, and then each work's keys and outlines as bytes.

const FIRST_LINE = "skillcorpus index\n";
const size = z.int().nonnegative();
const work = z.tuple([
  z.string().describe("path"),
  z.int().nullable().describe("since, in seconds"),
  z.enum(INDEXED_TERMS),
  z.string().nullable().describe("spdx"),
  z.string().describe("language"),
  size.describe("name"),
  size.describe("limit"),
  size.describe("the number of keys"),
  z.array(size).describe("the bytes of each outline"),
]);
const header = z.object({
  version: formatVersion(1),
  repositories: z.array(z.object({ host: z.string(), repository: z.string(), works: z.array(work) })),
});

export function isIndexFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile() && firstBytes(path, FIRST_LINE.length).toString() === FIRST_LINE;
}

export function encodeIndex(works: IndexedWork[]): Buffer {
  const byRepository = [...groupBy(works, ({ host, repository }) => `${host}/${repository}`).values()];
  const repositories = byRepository.map((own) => ({
    host: own[0].host,
    repository: own[0].repository,
    works: own.map(({ path, since, terms, spdx, language, name, limit, keys, outlines }): z.input<typeof work> => {
      const seconds = since ? Math.floor(Date.parse(since) / 1000) : null;
      const sizes = outlines.map(({ length }) => length);
      return [path, seconds, terms, spdx, language, name, limit, keys.length / KEY_BYTES, sizes];
    }),
  }));
  const text = `${FIRST_LINE}${JSON.stringify({ version: 1, repositories })}\n`;
  return Buffer.concat([
    Buffer.from(text),
    ...byRepository.flat().flatMap(({ keys, outlines }) => [keys, ...outlines]),
  ]);
}

export function readIndex(file: string): IndexedWork[] {
  const bytes = readFileSync(file);
  const damaged = new UsageError(`The index ${file} is damaged. Write it again with \`skillcorpus index\`.`);
  let at = bytes.indexOf("\n", FIRST_LINE.length) + 1;
  const json = tryParseJson(bytes.toString("utf8", FIRST_LINE.length, at));
  if (!json) throw damaged;
  const { repositories } = validate(header, json, file);
  const sizes = repositories.flatMap(({ works }) => works.map((each) => KEY_BYTES * each[7] + sum(each[8])));
  if (at + sum(sizes) !== bytes.length) throw damaged;
  const take = (length: number): Buffer => {
    at += length;
    return bytes.subarray(at - length, at);
  };
  return repositories.flatMap(({ host, repository, works }) =>
    works.map(([path, seconds, terms, spdx, language, name, limit, keyCount, outlineSizes]) => {
      const since = seconds === null ? null : new Date(1000 * seconds).toISOString();
      const keys = take(KEY_BYTES * keyCount);
      return {
        host,
        repository,
        path,
        since,
        terms,
        spdx,
        language,
        name,
        limit,
        keys,
        outlines: outlineSizes.map(take),
      };
    }),
  );
}

const shippedWorks = lazy(() => readIndex(packagePath("data/originals.index")));
const SHIPPED = new KnownOriginals(shippedWorks);

/** Returns the index that ships with the package, together with these. */
export function loadOriginals(files: string[]): KnownOriginals {
  const given = files.flatMap(readIndex);
  return given.length > 0 ? new KnownOriginals(() => [...given, ...shippedWorks()]) : SHIPPED;
}
