import { expect, test } from "vitest";
import { structureOf } from "../../dist/evaluate/structure/structure.js";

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
    "Be nice. Scrape the prices, then save them to a file. If one is odd, stop. Get the API key.\n\n```\n1. a\n2. b\n```",
  );
  expect([level, steps.every(({ inferred }) => inferred)]).toEqual(["low", true]);
  expect(steps.map(({ kind }) => kind)).toEqual(["scraping", "calling-an-api", "branching", "writing-files"]);
  expect(safety.map(({ kind }) => kind)).toEqual(["files", "secrets"]);
});

test("a table holds no steps, and saving time is no risk to files", () => {
  const { steps, safety } = of("Save time with this.\n\n| Step 1 | Read the file. |\n|---|---|\n| Step 2 | Sort it. |");
  expect([steps.filter(({ title }) => /Read|Sort|\|/.test(title)), safety]).toEqual([[], []]);
});
