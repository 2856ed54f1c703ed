import fc from "fast-check";
import { expect, test } from "vitest";
import { ownCases } from "../../src/evaluate/cases/find.js";
import { scoreTrial } from "../../src/evaluate/scoring/score.js";
import { skillOf } from "../../src/evaluate/skill.js";
import { structureOf } from "../../src/evaluate/structure/structure.js";
import { UsageError } from "../../src/support/errors.js";

const of = (body) => structureOf({ body, linesAbove: 0 });

test.each([
  "## Step 1: Read the input file\nThe result is a list.\n## Step 2: Sort it\nFrom the list, output a table using `sort`.\n## Output format\nNever guess.",
  "## Ablauf\n1. Lies die Eingabe. Ergebnis: eine Liste.\n2. Sortiere mithilfe von sort die Zeilen aus der Liste.\n\nAusgabeformat: Tabelle. Rate niemals.",
  "**Шаг 1.** Прочитай входной файл. Результат: список.\n\n**Шаг 2.** Отсортируй строки из списка с помощью sort.\n\n## Формат вывода\nНикогда не угадывай.",
  "### 第一步：读取输入文件\n得到一个列表。\n### 第二步：排序\n根据列表使用 sort 输出表格。\n## 输出格式\n不要猜测。",
])("a well-formed skill %# is high, with its steps and their kinds", (body) => {
  const { level, checks, steps } = of(body);
  expect([level, Object.values(checks).every(Boolean)]).toEqual(["high", true]);
  expect(steps.map(({ kind, inferred }) => [kind, inferred])).toEqual([
    ["reading-data", false],
    ["processing-data", false],
  ]);
});

test("a low skill gets steps from its verbs, and a list in a code block is none", () => {
  const { level, steps, safety } = of(
    "Be nice. Scrape the prices, then save them. If one is odd, stop. Get the API key.\n\n```\n1. a\n2. b\n```",
  );
  expect([level, steps.every(({ inferred }) => inferred)]).toEqual(["low", true]);
  expect(steps.map(({ kind }) => kind)).toEqual(["scraping", "writing-files", "branching", "calling-an-api"]);
  expect(safety.map(({ kind }) => kind)).toEqual(["files", "secrets"]);
});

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
