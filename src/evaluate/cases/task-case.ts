import { isFolder } from "../../support/files.js";
import { readFolder } from "../skill.js";
import { type Case, type Fixture, toFixture } from "./cases.js";

export function taskCase(name: string, prompt: string, context_files: Fixture[], test: Case["test"]): Case {
  return {
    test_case_id: name,
    name,
    category: "task",
    written_by: "author",
    input: { user_query: prompt, follow_ups: [], context_files, http: [] },
    expected_results: { per_step: [], final_output: { expected_output: "", must_contain: [], must_not_contain: [] } },
    test,
  };
}

export async function fixturesIn(folder: string, warn: (message: string) => void): Promise<Fixture[]> {
  return isFolder(folder) ? (await readFolder(folder, warn)).map(toFixture) : [];
}
