import fc from "fast-check";
import { expect, test } from "vitest";
import { ownCases } from "../../src/evaluate/cases/find.js";
import { scoreTrial } from "../../src/evaluate/scoring/score.js";
import { skillOf } from "../../src/evaluate/skill.js";
import { UsageError } from "../../src/support/errors.js";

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

test("a pattern that never ends fails its check", () => {
  const [testCase] = read([{ prompt: "p", assertions: [{ type: "regex", pattern: "^(a+)+$" }] }]).cases;
  const trial = { events: [{ kind: "assistant", step: null, text: `${"a".repeat(60)}!` }], test: null, error: null };
  expect(scoreTrial(testCase, trial, [])).toMatchObject([
    { correctness: 0, reason: expect.stringContaining("too long") },
  ]);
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
