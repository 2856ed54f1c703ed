import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { MEASURE_VERSION, RULES_VERSION } from "../../../dist/rules/skill/measure.js";
import { sha256 } from "../../../dist/support/hash.js";
import { ROOT } from "../../support/cli.js";

// A base's entries and the cache's memos are trusted while RULES_VERSION stays, and cached measurements while
// MEASURE_VERSION does. When a test here fails, raise its number unless no result could differ, and record the new hash.
const RULES = { version: 5, hash: "ba436b660858" };
const MEASURE = { version: 5, hash: "5aae5c72c2d2" };

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const WORDING = readdirSync(join(ROOT, "data/wording")).map((name) => `wording/${name}`);

/** Returns the compiled modules that one can reach, apart from those that only move bytes. */
function modulesFrom(first) {
  const reached = new Set([first]);
  for (const path of reached)
    for (const [, target] of read(path).matchAll(/(?:from |import\()"(\.[^"]+)"/g))
      reached.add(relative(ROOT, join(ROOT, dirname(path), target)));
  return [...reached].filter((path) => /^dist\/(?:rules|crawl\/examine|support\/decode)/.test(path)).sort();
}

function hashOf(modules, lists, ...more) {
  const code = modules.map((path) =>
    read(path)
      .replace(/^ *(?:\/\/.*|\/\*[\s\S]*?\*\/|import .*|export const \w+_VERSION = .*)$/gm, "")
      .replace(/\s+/g, ""),
  );
  const data = lists.map((name) => parse(read(`data/${name}`)));
  return sha256(JSON.stringify([code, data, more])).slice(0, 12);
}

test("RULES_VERSION moves with the code and the data of every rule", () => {
  const modules = modulesFrom("dist/crawl/examine/without-corpus.js");
  expect(modules.join()).toMatch(/license\/.*provenance\/.*secrets\/.*skill\//);
  const lists = ["terms-words.yaml", "function-words.yaml", "common-words.yaml", "license-policy.yaml", ...WORDING];
  const index = sha256(readFileSync(join(ROOT, "data/originals.index")));
  expect({ version: RULES_VERSION, hash: hashOf(modules, lists, index) }).toEqual(RULES);
});

test("MEASURE_VERSION moves with what measures a text, and not with what resolves a licence", () => {
  const modules = modulesFrom("dist/rules/skill/measure.js");
  expect(modules.join()).not.toMatch(/license\/(?:resolve|identify|unexplained)|provenance\/tracer/);
  expect({ version: MEASURE_VERSION, hash: hashOf(modules, WORDING) }).toEqual(MEASURE);
});
