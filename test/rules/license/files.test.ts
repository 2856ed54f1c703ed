import { expect, test } from "vitest";
import { findEvidenceFiles } from "../../../dist/rules/license/files.js";
import { Tree } from "../../../dist/rules/package.js";

test("the READMEs beside a skill and above it come before any in a .github folder", () => {
  const inOrder = ["kit/README.md", "README.md", "kit/.github/README.md", ".github/README.md"];
  const { folders } = new Tree(inOrder.map((path) => ({ path, mode: "100644", blob: path })));
  expect(findEvidenceFiles(["kit", "."], folders).readmes.map(({ path }) => path)).toEqual(inOrder);
});
