import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { parseSkill } from "../../../dist/rules/skill/document.js";
import { fencesOf } from "../../../dist/rules/skill/markdown.js";
import { decodeStart } from "../../../dist/support/decode.js";
import { skill } from "../../support/skills.js";

test.each([
  ["of four backticks around one of three", "````\n```\na\n```\n````\ntext", [[0, 5, true]]],
  ["right under a tag", "<example>\n```\na\n```\n</example>", [[1, 4, true]]],
  ["in a list", "- item\n\n  ```\n  a\n  ```", [[2, 5, true]]],
  ["that is never closed", "text\n\n```\na", [[2, 4, false]]],
  ["that is only inline code", "```a``` and more", []],
])("a fence %s", (_, body, fences) => {
  const { markdown } = parseSkill(`---\nname: a\n---\n${body}`);
  expect(fencesOf(markdown()).map(({ from, to, isClosed }) => [from, to, isClosed])).toEqual(fences);
});

test("a line separator in a value ends neither the line nor the frontmatter", () => {
  expect(parseSkill("---\ndescription: a\u2028---\u2028b\nname: c\n---\nBody\n")).toMatchObject({
    name: "c",
    body: "Body\n",
    linesAbove: 4,
  });
});

test("the start of a file is never cut inside a character", () => {
  const bytes = Buffer.from("Prüft die Größe ".repeat(4));
  for (let most = 8; most < bytes.length; most++)
    expect(bytes.toString().startsWith(decodeStart(bytes, most))).toBe(true);
});

test("a megabyte of brackets is measured in a small heap", () => {
  const url = (path) => new URL(`../../../dist/${path}.js`, import.meta.url);
  const script = `import { parseSkill } from "${url("rules/skill/document")}"; import { extractProse } from "${url("rules/skill/prose")}";
    console.log(extractProse(parseSkill(${JSON.stringify(skill())} + "[".repeat(1e6)).markdown()).hasCodeBlocks)`;
  expect(
    execFileSync(process.execPath, ["--max-old-space-size=64", "--input-type=module", "-e", script]).toString(),
  ).toBe("false\n");
});
