import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder } from "./scratch.js";

export const skillText = (body) => `---\nname: sums\ndescription: Use when the user wants a sum.\n---\n\n${body}\n`;
export const asking = (id, expected) => ({
  test_case_id: id,
  input: { user_query: `Question ${id}` },
  expected_results: expected,
});
export const WORD_CASES = ["a", "b"].map((id) => asking(id, { final_output: { must_contain: ["QUINCE"] } }));
/** The specification wants a skill's folder to have its name. */
export const skillFolder = (files) =>
  join(folder(Object.fromEntries(Object.entries(files).map(([path, content]) => [`sums/${path}`, content]))), "sums");
export const withCases = (body, cases = WORD_CASES, files = {}) =>
  skillFolder({ "SKILL.md": skillText(body), "evals/cases.json": JSON.stringify({ cases }), ...files });
export const parrot = ({ system }) => /word is (\w+)/.exec(system)?.[1] ?? "No idea.";
export const quick = (model, out = folder()) => ({ ...model.options, out, judge: "none", activation: "forced" });
export const reportOf = ({ files }) => JSON.parse(readFileSync(files.find((path) => path.endsWith(".json"))));
