import fc from "fast-check";
import { expect, test } from "vitest";
import { expectationsOf } from "../../dist/evaluate/cases/cases.js";
import { ownCases } from "../../dist/evaluate/cases/find.js";
import { parseCases } from "../../dist/evaluate/cases/formats.js";
import { checkByCode } from "../../dist/evaluate/scoring/checks.js";
import { skillOf } from "../../dist/evaluate/skill.js";
import { UsageError } from "../../dist/support/errors.js";

const read = (data, name = "evals/evals.json") => {
  const files = {
    "SKILL.md": "x",
    "data/b.txt": "b",
    "evals/files/a.txt": "a",
    [name]: typeof data === "string" ? data : JSON.stringify(data),
  };
  return ownCases(
    skillOf(Object.entries(files).map(([path, text]) => ({ path, mode: "100644", bytes: Buffer.from(text) }))),
    () => {},
  );
};
const checksOf = ({ expected_results: { final_output } }) =>
  [...final_output.must_contain, ...final_output.must_not_contain.map((check) => ({ ...check, not: "not " }))].map(
    ({ not = "", check_type, value }) => `${not}${check_type} ${value}`,
  );

test.each([
  [
    { evals: [{ id: 0, prompt: "p", expectations: ["x"], files: ["evals/files/a.txt"] }] },
    ["semantic x"],
    ["evals/files/a.txt"],
  ],
  [
    { evals: [{ prompt: "p", assertions: [{ text: "x" }], files: ["./data/", "files/a.txt", "absent"] }] },
    ["semantic x"],
    ["data/b.txt", "files/a.txt"],
  ],
  [
    [{ id: "a", question: "p", ground_truth: null, expected_behavior: ["x"], expected_skill: "s" }],
    ["semantic x"],
    ["files/a.txt"],
  ],
  [
    { evals: [{ prompt: "p", assertions: [{ id: 1, text: "Says why", type: "string_match" }] }] },
    ["semantic Says why"],
    [],
  ],
  [
    [
      {
        prompt: "p",
        assertions: [
          { text: "x", type: "not_contains_pattern", pattern: "a+" },
          { type: "contains_phrase", phrase: "b" },
        ],
      },
    ],
    ["exact b", "not regex a+"],
    [],
  ],
  [
    {
      evals: [
        {
          prompt: "p",
          scorers: [
            { type: "regex", name: "n", pattern: "a" },
            { type: "judge", name: "n", criterion: "x" },
          ],
        },
      ],
    },
    ["regex a", "semantic x"],
    [],
  ],
  [{ evals: [{ prompt: "p", files: ["evals"], test: { command: "true", files: [] } }] }, [], ["evals/files/a.txt"]],
])("evals.json, variant %#", (data, checks, paths) => {
  const [first] = read(data).cases;
  expect([checksOf(first), first.input.context_files.map(({ path }) => path), first.test]).toEqual([
    checks,
    paths,
    undefined,
  ]);
});

test("a negative case is a probe, and YAML, JSON lines and a lone case are read too", () => {
  expect(read({ question: "p" }).cases).toHaveLength(1);
  expect(read([{ question: "p", expected_skill: null }])).toEqual({
    cases: [],
    probes: [{ query: "p", should_trigger: false }],
  });
  expect(read("evals:\n  - prompt: p\n", "evals/evals.yaml").cases).toEqual(
    read('{"prompt": "p"}\n', "evals/evals.jsonl").cases,
  );
});

test.each(["/etc/hosts", "../other/x", "a/../../x", "C:\\x", "~/x"])("the fixture %s is refused", (path) => {
  expect(() => read([{ prompt: "p", files: [path] }])).toThrow("lies outside the skill");
});

/** What code makes of one assertion, for an answer and some files. Null if it cannot say. */
function holds(assertion, words, files = {}) {
  const [expectation] = expectationsOf(read([{ prompt: "p", assertions: [assertion] }]).cases[0]);
  const { failures, decides } = checkByCode(expectation, null, { words, written: files, workspace: files }, false);
  return decides ? failures.length === 0 : null;
}

test.each([
  [{ type: "contains_all", values: ["a1", "b2"] }, "b2 a1", "a1"],
  [{ type: "contains-any", values: ["a.1", "b2"] }, "b2", "ax1"],
  [{ type: "notContains", value: "a1" }, "b2", "a1"],
  [{ type: "icontains", value: "Shelf" }, "SHELF", "box"],
  [{ type: "equals", value: 5 }, " 5\n", "55"],
])("the assertion %j tells %j from %j", (assertion, right, wrong) =>
  expect([holds(assertion, right), holds(assertion, wrong)]).toEqual([true, false]),
);

test.each([
  { check: "content_contains", path: "out/n.md", pattern: "31" },
  { type: "file_exists", path: "out/*.md" },
])("the assertion %j is about a file, and not the chat", (assertion) =>
  expect([holds(assertion, "", { "out/n.md": "31" }), holds(assertion, "I wrote 31 to out/n.md")]).toEqual([
    true,
    false,
  ]),
);

test("what code cannot check is never passed, and the author is told", () => {
  expect(holds({ type: "regex", pattern: "^(a+)+$" }, `${"a".repeat(60)}!`)).toBeNull();
  expect(holds({ type: "contains", value: "a", min_count: 3 }, "a")).toBeNull();
  const warnings = [];
  const written = [{ prompt: "p", assertions: [{ type: "max_words", value: 9 }], expected_files: ["a"] }];
  parseCases(
    JSON.stringify(written),
    "cases.json",
    () => [],
    (message) => warnings.push(message),
  );
  expect(warnings).toEqual([expect.stringContaining("expected_files"), expect.stringContaining("max_words")]);
});

test("any JSON gives cases or a clear error", () => {
  const field = fc.constantFrom("prompt", "input", "files", "assertions", "expected_results", "id", "http", "must_not");
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.array(fc.dictionary(field, fc.jsonValue()))), (data) => {
      try {
        expect(read(JSON.stringify(data)).cases).toBeInstanceOf(Array);
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
  );
});
