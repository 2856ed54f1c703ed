import { expect, test } from "vitest";
import { decide, UNTIED } from "../../dist/rules/decide.js";
import { loadLicenseRules } from "../../dist/rules/license/policy.js";

const policy = { profile: "default", languages: ["en"], license: loadLicenseRules("permissive") };
const text = {
  bytes: 900,
  problem: null,
  language: "en",
  licenses: [],
  shares: {},
  forbidsCopying: false,
  source: null,
};
const repository = { state: "public", fork: false, licenseHint: null };
const open = {
  path: "tidy/SKILL.md",
  repository,
  text,
  fetchRejection: null,
  terms: { reason: "open", spdx: "MIT" },

  isPublished: false,
  corrections: {},
};
const closed = { terms: { reason: "restrictive", spdx: null } };
const chosen = (storage) => ({ corrections: { license: { storage } } });

test.each([
  ["an open licence", {}, {}, "open"],
  ["closed terms", closed, {}, "restrictive"],
  ["a ban in its text", { text: { ...text, forbidsCopying: true } }, {}, "restrictive"],
  ["an original that grants nothing", {}, { lacksGrant: true }, "derived"],
  ["a closed duplicate", {}, { isClosed: true }, "closed-copy"],
  ["a request for its group", {}, { removal: "pointer" }, "on-request"],
  ["a request for text in its package", { removalInPackage: "pointer" }, {}, "on-request"],
  ["the curator's copy, over closed terms", { ...closed, ...chosen("copy") }, { isClosed: true }, "open"],
  ["a request, over the curator's copy", { removal: "pointer", ...chosen("copy") }, {}, "on-request"],
  ["the curator's pointer", chosen("pointer"), {}, "curator"],
  [
    "a published copy under a wider policy",
    { isPublished: true, terms: { reason: "open", spdx: "GPL-3.0-only" } },
    {},
    "outside-policy",
  ],
  ["GitHub's hint, before the pin", { terms: null, repository: { ...repository, licenseHint: "MIT" } }, {}, "open"],
  ["no hint, before the pin", { terms: null }, {}, "no-license"],
])("storage with %s", (_, candidate, group, reason) => {
  const storage = reason === "open" ? "copy" : "pointer";
  expect(decide({ ...open, ...candidate }, { ...UNTIED, ...group }, policy)).toMatchObject({ reason, storage });
});

test.each([
  ["private", "drop", "private"],
  ["gone", "drop", "removed"],
  ["gone", undefined, "gone"],
  ["public", "pointer", null],
])("a %s repository with the request %s is hidden as %s", (state, removal, hidden) => {
  expect(decide({ ...open, repository: { ...repository, state }, removal }, UNTIED, policy).hidden).toBe(hidden);
});

test("a relabel decides eligibility, and an exclusion comes before every other rule", () => {
  const relabelled = { ...open, corrections: { label: { language: "de" } } };
  expect(decide(relabelled, UNTIED, policy)).toMatchObject({ language: "de", rejection: "other-language" });
  const excluded = { ...open, fetchRejection: "symlink", corrections: { membership: { effect: "exclude" } } };
  expect(decide(excluded, UNTIED, policy).rejection).toBe("excluded");
});
