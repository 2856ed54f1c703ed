import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { RunDb } from "../../../dist/crawl/database/run/run-db.js";
import { TextFiles } from "../../../dist/crawl/database/run/text-files.js";
import { Graph } from "../../../dist/rules/graph/graph.js";
import { ID_PATTERN, skillId } from "../../../dist/rules/identity.js";
import { pathProblem } from "../../../dist/rules/package.js";
import { rejectionOf } from "../../../dist/rules/select/eligibility.js";
import { rankScore, select as selectFrom } from "../../../dist/rules/select/round-robin.js";
import { fingerprintOf } from "../../../dist/rules/skill/fingerprint.js";
import { atOnce, Tally } from "../../../dist/support/collections.js";
import { folder } from "../../support/scratch.js";
import { prose } from "../../support/skills.js";

const offer = (id, more = {}) => ({
  id,
  language: "en",
  owner: id,
  repository: id,
  group: id,
  mayCopy: true,
  bytes: 500,
  kept: false,
  ...more,
});
const CAPS = { perRepository: 3, onePerGroup: true, onePerFamily: true };

/** Selects as a build does: from rows, ranked by SQLite. */
function select(offers, rules) {
  const work = new RunDb("", ":memory:");
  for (const [candidate, each] of offers.entries()) {
    const rest = {
      text: 0,
      family: each.group,
      generation: 0,
      isDerived: false,
      givesWay: false,
      isIncluded: false,
      isPinned: true,
      pool: each.kept ? "kept" : "fresh",
    };
    const decision = { storage: each.mayCopy ? "copy" : "pointer", reason: "" };
    work.decisions.save({ ...each, ...rest, ...decision, candidate, rankScore: rankScore(each.id, each.bytes, rules) });
  }
  atOnce(work.decisions.index());
  const pools = work.decisions
    .inFillingOrder(["de", "en", "ru"], CAPS)
    .map((language) => work.decisions.poolOf(language));
  const selection = selectFrom(pools, { ...rules, ...CAPS });
  work.close();
  return {
    passedOverAs: (each) => selection.passedOverAs(each, each.language),
    taken: selection.taken.map(({ candidate }) => offers[candidate]),
  };
}

/** Takes the texts in in two goes, as a build does when pinning brings new ones. */
function groupCopies(fingerprints) {
  const [shelf, blobs] = [new TextFiles(folder()), [...fingerprints.keys()].sort()];
  const graph = new Graph(shelf, () => []);
  for (const half of [blobs.slice(0, blobs.length / 2), blobs.slice(blobs.length / 2)]) {
    for (const blob of half) shelf.add({ fingerprint: fingerprints.get(blob) });
    atOnce(graph.addTexts([]));
  }
  shelf.close();
  return new Map(blobs.map((blob, number) => [blob, blobs[graph.groups.of(number)]]));
}

const ids = (offers, rules = {}) =>
  select(offers, { perLanguage: 100, rank: "size", seed: 0, ...rules }).taken.map(({ id }) => id);

describe("selection", () => {
  const pools = fc
    .array(
      fc.record({
        language: fc.constantFrom("de", "en", "ru"),
        owner: fc.nat(5),
        repository: fc.nat(2),
        group: fc.nat(60),
        mayCopy: fc.boolean(),
        bytes: fc.nat(4),
      }),
      { maxLength: 90, size: "max" },
    )
    .map((rows) =>
      rows.map((row, n) =>
        offer(`s${n}`, {
          ...row,
          owner: `o${row.owner}`,
          repository: `o${row.owner}/${row.repository}`,
          group: `g${row.group}`,
        }),
      ),
    );
  const settings = fc.record({
    perLanguage: fc.integer({ min: 1, max: 16 }),
    rank: fc.constantFrom("size", "random"),
    seed: fc.nat(9),
  });
  const most = (taken, key) => Math.max(0, ...Tally.of(taken, (each) => each[key]).values());

  test("keeps the caps", () => {
    fc.assert(
      fc.property(pools, settings, (offers, rules) => {
        const { taken } = select(offers, rules);
        expect(most(taken, "repository")).toBeLessThanOrEqual(3);
        expect(most(taken, "group")).toBeLessThanOrEqual(1);
        expect(most(taken, "language")).toBeLessThanOrEqual(rules.perLanguage);
      }),
    );
  });

  test("passes an owner over only when the set is full and nobody is two turns ahead", () => {
    fc.assert(
      fc.property(pools, settings, (offers, rules) => {
        const selection = select(offers, rules);
        for (const left of offers.filter((each) => selection.passedOverAs(each) === "not-needed")) {
          const set = selection.taken.filter(({ language }) => language === left.language);
          expect(set).toHaveLength(rules.perLanguage);
          expect(set.filter(({ owner }) => owner === left.owner).length).toBeGreaterThanOrEqual(most(set, "owner") - 1);
        }
      }),
    );
  });

  test("does not depend on the order of arrival", () => {
    const shuffled = pools.chain((offers) =>
      fc.tuple(fc.constant(offers), fc.shuffledSubarray(offers, { minLength: offers.length })),
    );
    fc.assert(
      fc.property(
        shuffled,
        settings,
        ([offers, reordered], rules) => void expect(ids(reordered, rules)).toEqual(ids(offers, rules)),
      ),
    );
  });

  test("ranks by licence, then size, then id, with owners taking turns", () => {
    const offers = [
      offer("a1", { owner: "a", bytes: 900 }),
      offer("a2", { owner: "a", bytes: 800 }),
      offer("pointer", { mayCopy: false, bytes: 999 }),
      offer("c"),
      offer("b"),
    ];
    expect(ids(offers)).toEqual(["a1", "b", "c", "pointer", "a2"]);
  });

  test("fills the scarcest language first", () => {
    const english = ["e1", "e2", "e3", "e4"].map((id) => offer(id, { repository: "shared", bytes: 900 }));
    expect(ids([...english, offer("german", { language: "de", repository: "shared" })])).toEqual([
      "german",
      "e1",
      "e2",
    ]);
  });

  test("a capped member of a copy group yields to the next", () => {
    const full = ["f1", "f2", "f3"].map((id) => offer(id, { language: "de", repository: "full" }));
    const english = [
      offer("capped", { repository: "full", group: "g", bytes: 900 }),
      offer("next", { group: "g" }),
      ...["x", "y", "z"].map((id) => offer(id)),
    ];
    expect(ids([...full, ...english])).toEqual(["f1", "f2", "f3", "next", "x", "y", "z"]);
  });

  test("a random rank follows its seed and ignores size", () => {
    const offers = Array.from({ length: 30 }, (_, n) => offer(`s${n}`, { bytes: 500 + n }));
    const drawn = ids(offers, { rank: "random", seed: 1 });
    expect(
      ids(
        offers.map((each) => ({ ...each, bytes: 1 })),
        { rank: "random", seed: 1 },
      ),
    ).toEqual(drawn);
    expect(ids(offers, { rank: "random", seed: 2 })).not.toEqual(drawn);
  });
});

test("near copies are grouped, and texts that only share a part are not", () => {
  const fingerprints = new Map([
    ["no-text", null],
    ["no-text-either", null],
  ]);
  for (let n = 0; n < 150; n++) {
    const text = prose("en", 40);
    fingerprints.set(`${n}-a`, fingerprintOf(text));
    fingerprints.set(`${n}-edited`, fingerprintOf(`${text}\n${prose("en", 4)}`));
    fingerprints.set(`${n}-half`, fingerprintOf(`${text.slice(0, text.length * 0.7)}\n${prose("en", 12)}`));
  }
  for (const [blob, group] of groupCopies(fingerprints)) expect(group).toBe(blob.replace("-edited", "-a"));
});

test.each([
  ["skills/test/SKILL.md", null],
  ["skills/tests/unit/SKILL.md", null],
  ["skills/vendor/SKILL.md", null],
  ["examples/a/SKILL.md", null],
  ["node_modules/a/SKILL.md", "vendored"],
  ["x/.venv/lib/site-packages/a/SKILL.md", "vendored"],
  ["third_party/a/SKILL.md", "vendored"],
  ["tests/fixtures/a/SKILL.md", "test-fixture"],
  ["src/__fixtures__/a/SKILL.md", "test-fixture"],
  ["pkg/testdata/SKILL.md", "test-fixture"],
  ["test/malicious/SKILL.md", "test-fixture"],
  ["skills/scanner/tests/skills/a/SKILL.md", "test-fixture"],
])("%s is rejected as %s", (path, rejection) => {
  const skill = { path, fork: false, language: "en", measurement: { bytes: 400, problem: null } };
  expect(rejectionOf(skill, { profile: "default", languages: ["en"] })).toBe(rejection);
  expect(rejectionOf(skill, { profile: "skillverdict", languages: ["en"] })).toBeNull();
});

test.each([
  [["SKILL.md", ".gitignore", "a/b:c", "a/d", "翻译/x"], null],
  ...[
    "../x",
    "a/../../x",
    "/etc/x",
    "a\\..\\..\\x",
    "C:/x",
    ".git/config",
    "a/.GIT/hooks/x",
    "git~1/x",
    ".git./x",
    ".g\u200cit/x",
    "a//b",
  ].map((path) => [[path], "unsafe-path"]),
  [["README.md", "readme.md"], "path-collision"],
  [["Docs/a", "docs/b"], "path-collision"],
  [["a", "A/b"], "path-collision"],
  [["é", "e\u0301"], "path-collision"],
  [["a", "a"], "path-collision"],
])("the paths %j give %s", (paths, problem) => expect(pathProblem(paths)).toBe(problem));

test("an id is a safe name for any path, and survives a rename", () => {
  const repository = { host: "example.invalid", repository: "a/b", repositoryId: 7, ownerId: 1 };
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 120 }), (path) =>
      ID_PATTERN.test(skillId(repository, `${path}/SKILL.md`)),
    ),
  );
  expect(skillId({ ...repository, repository: "c/d" }, "Prüfen/SKILL.md")).toBe(skillId(repository, "Prüfen/SKILL.md"));
  expect(skillId(repository, "Prüfen/SKILL.md")).toMatch(/^prufen-/);
  expect(skillId(repository, "翻译/SKILL.md")).not.toBe(skillId(repository, "校对/SKILL.md"));
});
