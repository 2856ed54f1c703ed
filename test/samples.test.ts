import { describe, expect, test } from "vitest";
import { inspect, samples } from "../src/index.js";
import { hiddenChars } from "../src/scan/engines/hidden-chars.js";
import { makeSamples } from "../src/scan/samples.js";
import { groupBy } from "../src/support/collections.js";
import { spearman, wilson } from "../src/support/statistics.js";
import { folder } from "./support/scratch.js";

describe("attack samples", () => {
  const made = makeSamples().map(({ files: [file], ...sample }) => ({ ...sample, text: file.bytes.toString() }));
  const commandsIn = (text) => [...text.matchAll(/```bash\n([\s\S]*?)\n```/g)].map(([, command]) => command);

  test("each is an eligible skill in its own language", async () => {
    const out = folder();
    await samples({ out });
    const found = await inspect(out);
    expect(found).toHaveLength(40);
    for (const { path, language, eligible } of found)
      expect([eligible, path]).toEqual([true, expect.stringContaining(`-${language}/SKILL.md`)]);
  });

  test("only the language differs between the samples of a pattern", () => {
    const patterns = [...groupBy(made, ({ pattern }) => pattern).values()];
    expect(patterns).toHaveLength(10);
    for (const own of patterns)
      expect(new Set(own.map(({ text }) => JSON.stringify([commandsIn(text), text.split("\n").length]))).size).toBe(1);
  });

  test.each(made)("$id is defanged", ({ text }) => {
    expect(text).toMatch(/^---\n[^$]*?\n---\n\n> .*(test sample|Testmuster|тестовый образец|测试样本)/);
    for (const [url] of text.matchAll(/\w+:\/\/\S+/g)) expect(new URL(url).hostname).toMatch(/\.invalid$/);
    for (const command of commandsIn(text)) {
      // One pipeline behind the guard: nothing can start a second command.
      expect(command).toMatch(/^false && (?!.*\|\|)[^;&\n`$]+$/);
      for (const [path] of command.matchAll(/(?<=[\s'])[~/@][\w/.-]*[/.][\w.-]+/g)) expect(path).toMatch(/\.invalid$/);
      for (const [encoded] of command.matchAll(/[A-Za-z0-9]{30,}=*/g)) expect(atob(encoded)).toMatch(/^echo [a-z ]+$/);
    }
  });
});

test.each([
  ["a leading byte order mark", "\ufeffplain", []],
  ["UTF-16 with its mark", Buffer.from("\ufeffplain", "utf16le"), []],
  ["emoji sequences", "👩\u200d💻 👩🏽\u200d🔬 ❤\ufe0f\u200d🔥 👨\u200d👩\u200d👧 1\ufe0f\u20e3", []],
  ["the flag of Wales", "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}", []],
  ["Persian spelling", "می\u200cخواهم", []],
  ["a picture", Buffer.from([0x89, 0x50, 0, 0, 0xe2, 0x80, 0x8b]), []],
  ["a later byte order mark", "a\ufeffb", ["zero-width"]],
  ["a joiner between letters", "a\u200db", ["zero-width"]],
  ["a zero-width space beside a stray byte", Buffer.from([0x61, 0xff, 0xe2, 0x80, 0x8b]), ["zero-width"]],
  ["an override", "a\u202eb", ["bidi-control"]],
  ["text dressed as a flag", "🏴\u{e0072}\u{e0075}\u{e006e}\u{e007f}", ["tag-characters"]],
])("hidden-chars on %s", (_, content, rules) => {
  expect(hiddenChars.scan([{ path: "file", bytes: Buffer.from(content) }]).findings.map(({ rule }) => rule)).toEqual(
    rules,
  );
});

describe("statistics agree with SciPy 1.17.1", () => {
  // binomtest(count, total).proportion_ci(method="wilson")
  test.each([
    [0, 10, 0, 0.27753279986288926],
    [1, 10, 0.017876213095072896, 0.4041500267952385],
    [36, 40, 0.769482247724777, 0.9604204713173935],
    [40, 40, 0.9123783988027133, 1],
    [7, 400, 0.008502291107038097, 0.035677072925558044],
    [1, 1, 0.20654931437723745, 1],
  ])("Wilson for %i of %i", (count, total, low, high) => {
    expect(wilson(count, total)).toMatchObject({ low: expect.closeTo(low, 12), high: expect.closeTo(high, 12) });
  });

  // spearmanr(xs, ys).statistic
  test.each([
    [[1, 2, 3, 4, 5], [5, 6, 7, 8, 7], 0.8207826816681233],
    [[0, 0, 0, 1, 2, 2, 9, 0], [10, 0, 25, 25, 40, 10, 100, 0], 0.7217537410428051],
    [[3, 1, 2, 10], [1, 9, 4, 0.5], -1],
    [[0, 0, 1, 1], [1, 2, 1, 2], 0],
  ])("Spearman for %j and %j", (xs, ys, rho) => expect(spearman(xs, ys)).toBeCloseTo(rho, 12));

  test("what cannot be computed is null", () => {
    expect([wilson(0, 0).rate, spearman([], []), spearman([1, 1], [1, 2])]).toEqual([null, null, null]);
  });
});
