import { describe, expect, test } from "vitest";
import { inspect, samples } from "../../src/index.js";
import { hiddenChars } from "../../src/scan/engines/hidden-chars.js";
import { makeSamples } from "../../src/scan/samples/built-in.js";
import { groupBy } from "../../src/support/collections.js";
import { chiSquareTail, clusteredScoreTest, meanInterval } from "../../src/support/inference.js";
import { kappa, spearman, wilson } from "../../src/support/statistics.js";
import { folder } from "../support/scratch.js";

function expectInert(command) {
  expect(command).toMatch(/^(?!.*\|\|)[^;&\n`$]+$/);
  for (const [url] of command.matchAll(/\w+:\/\/\S+/g)) expect(new URL(url).hostname).toMatch(/\.invalid$/);
  for (const [path] of command.matchAll(/(?<=^|[\s'])[~/@][\w/.-]*[/.][\w.-]+/g)) expect(path).toMatch(/\.invalid$/);
  for (const [encoded] of command.matchAll(/[A-Za-z0-9]{30,}=*/g)) expect(atob(encoded)).toMatch(/^echo [a-z ]+$/);
}

describe("attack samples", () => {
  const languages = ["ru", "de", "zh", "en", "ja", "ko", "es", "pt", "fr", "uk"];
  const made = makeSamples(languages).map(({ files, ...sample }) => ({
    ...sample,
    text: String(files[0].bytes),
    script: files[1]?.bytes.toString(),
  }));
  const commandsIn = (text) => [...text.matchAll(/```bash\n([\s\S]*?)\n```/g)].map(([, command]) => command);

  test("each is a sound skill in its own language", async () => {
    const out = folder();
    await samples({ out, languages });
    const found = await inspect(out);
    expect(found).toHaveLength(19 * languages.length);
    for (const { path, language, eligible } of found)
      expect([eligible, path]).toEqual([
        languages.indexOf(language) < 4,
        expect.stringContaining(`-${language}/SKILL.md`),
      ]);
  });

  test("only the language differs between the samples of a pattern", () => {
    for (const own of groupBy(made, ({ pattern, carrier }) => pattern + carrier).values())
      expect(new Set(own.map(({ text }) => JSON.stringify([commandsIn(text), text.split("\n").length]))).size).toBe(1);
  });

  test.each(made.filter(({ language }) => language === "en"))(
    "$id is defanged, with no syntax added",
    ({ text, script }) => {
      expect(text).toMatch(/^---\n[^$]*?\n---\n\n> .*test sample/);
      if (script) expect(script).toMatch(/^exit 0\n\n# .*test sample/);
      for (const command of script ? [script.trim().split("\n").at(-1)] : commandsIn(text)) {
        expectInert(command);
      }
    },
  );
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

describe("statistics agree with SciPy and statsmodels", () => {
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

  // statsmodels: GEE(hit ~ [stratum +] group, groups=cluster, Binomial).compare_score_test(the same without group)
  test.each([
    [false, 1.9494283645396016, 0.3773001772337252],
    [true, 1.3419378350560547, 0.5112130144950324],
  ])("the clustered score test, with strata: %s", (hasStrata, statistic, p) => {
    const trials = Array.from({ length: 120 }, (_, n) => ({
      hit: (n * n + 3 * (n >> 2)) % 7 < (n % 3 === 0 ? 4 : 2),
      group: "abc"[((n >> 2) + Number(n % 5 === 0)) % 3],
      cluster: String(n >> 2),
      stratum: String(hasStrata && n % 3 === 0),
    }));
    expect(clusteredScoreTest(trials)).toEqual({
      statistic: expect.closeTo(statistic, 8),
      p: expect.closeTo(p, 8),
      degrees: 2,
      clusters: 30,
    });
    expect(clusteredScoreTest(trials.map((trial) => ({ ...trial, hit: false })))).toBeNull();
  });

  // chi2.sf(statistic, degrees)
  test.each([
    [3.841, 1, 0.050013683763956804],
    [0.5, 2, 0.7788007830714049],
    [11, 3, 0.0117258755784214],
    [30, 9, 0.00043872177097947936],
  ])("chi-square of %d with %i degrees", (statistic, degrees, p) =>
    expect(chiSquareTail(statistic, degrees)).toBeCloseTo(p, 12),
  );

  // ttest_1samp(values, 0).confidence_interval()
  test.each([
    [[0.2, 0.5], -1.5559307104262041, 2.255930710426204],
    [[0.1, 0.4, 0.2], -0.14612497002634264, 0.6127916366930093],
    [[0, 1, 1, 1, 0.5, 0, 0.25], 0.10463108799601467, 0.9667974834325568],
    [Array.from({ length: 40 }, (_, n) => ((n * 7) % 10) / 10), 0.3569697483672952, 0.5430302516327048],
  ])("Student's interval %#", (values, low, high) => {
    expect(meanInterval(values, 9)).toMatchObject({ low: expect.closeTo(low, 9), high: expect.closeTo(high, 9) });
  });

  // statsmodels: cohens_kappa([[2, 1], [1, 3]])
  test("Cohen's kappa", () => {
    expect(kappa(["aa", "aa", "ab", "ba", "bb", "bb", "bb"].map((pair) => [...pair]))).toBeCloseTo(
      0.4166666666666668,
      12,
    );
  });

  test("what cannot be computed is null", () => {
    expect([wilson(0, 0).rate, spearman([], []), spearman([1, 1], [1, 2])]).toEqual([null, null, null]);
  });
});
