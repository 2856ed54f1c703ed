import { expect, test } from "vitest";
import { rulingOf } from "../../../dist/rules/rulings/ruling.js";
import { Rulings } from "../../../dist/rules/rulings/rulings.js";
import { parseTarget } from "../../../dist/rules/target.js";

const requestFor = (written, as = "drop") => rulingOf({ effect: "remove", target: parseTarget(written), as });
const before = { host: "github.com", repository: "old-name/skills", repositoryId: 7, ownerId: 3 };
const after = { ...before, repository: "new-name/skills" };

test("learning an id gives new rulings that follow a rename, and leaves the old ones as they were", () => {
  const rulings = new Rulings([requestFor("old-name")]);
  const learnt = rulings.learning(() => [before]);
  expect(learnt.drops(after)).toBe(true);
  expect(rulings.drops(after)).toBe(false);
  expect(learnt.learning(() => [before])).toBe(learnt);
});

test("a version's hashes give the answers that the requests give", () => {
  const requests = [requestFor("old-name/skills/a"), requestFor("old-name", "pointer")];
  const rulings = new Rulings(requests).covering([{ blob: "b1", fingerprint: null, request: requests[0].key }]);
  const stranger = { ...before, repository: "other/skills", repositoryId: 8, ownerId: 4 };
  const skills = [
    { ...before, path: "a/SKILL.md" },
    { ...before, path: "b/SKILL.md" },
    { ...stranger, blob: "b1" },
    stranger,
  ];
  for (const asked of [rulings, new Rulings().including(rulings.toList())])
    expect(skills.map((each) => asked.modeFor(each))).toEqual(["drop", "pointer", "drop", undefined]);
});
