import { expect, test } from "vitest";
import { RemovalPolicy } from "../../../dist/rules/removal/policy.js";
import { requestKey } from "../../../dist/rules/removal/request.js";
import { UNBOUND } from "../../../dist/rules/select/binding.js";
import { parseTarget } from "../../../dist/rules/target.js";

function requestFor(written, as = "drop") {
  const target = parseTarget(written);
  return {
    key: requestKey(target),
    target,
    as,
    hostIds: [],
    formerIds: new Set(),
    aliases: new Set(),
    aliasHashes: new Set(),
    entries: new Map(),
    binding: UNBOUND,
  };
}
const before = { host: "github.com", repository: "old-name/skills", repositoryId: 7, ownerId: 3 };
const after = { ...before, repository: "new-name/skills" };

test("learning an id gives a new policy that follows a rename, and leaves the old one as it was", () => {
  const policy = new RemovalPolicy([requestFor("old-name")]);
  const learnt = policy.learning(before);
  expect(learnt.drops(after)).toBe(true);
  expect(policy.drops(after)).toBe(false);
  expect(learnt.learning(before)).toBe(learnt);
});

test("a version's hashes give the answers that the requests give", () => {
  const requests = [requestFor("old-name/skills/a"), requestFor("old-name", "pointer")];
  const policy = new RemovalPolicy(requests).withTexts([{ blob: "b1", fingerprint: null, request: requests[0].key }]);
  const stranger = { ...before, repository: "other/skills", repositoryId: 8, ownerId: 4 };
  const skills = [
    { ...before, path: "a/SKILL.md" },
    { ...before, path: "b/SKILL.md" },
    { ...stranger, blob: "b1" },
    stranger,
  ];
  for (const asked of [policy, new RemovalPolicy().including(policy.toList())])
    expect(skills.map((each) => asked.modeFor(each))).toEqual(["drop", "pointer", "drop", undefined]);
});
