import { expect, test } from "vitest";
import { loadRules } from "../../../dist/format/settings/rules.js";
import { DEFAULT_LIMITS } from "../../../dist/rules/limits.js";
import { measure, RULES_VERSION } from "../../../dist/rules/skill/measure.js";
import { allPhrases, sourceOf } from "../../../dist/rules/wording.js";
import { sha256 } from "../../../dist/support/hash.js";
import { folder } from "../../support/scratch.js";
import { skill } from "../../support/skills.js";

// Measurements are cached under RULES_VERSION. When this test fails, raise that and add the new hash below.
const HASHES = { 5: "dbb93ed4008a" };

test("RULES_VERSION moves with the wording, and with what is measured of a text", () => {
  const settings = { dir: folder(), languages: [], profile: "default", licensePolicy: "open", limits: DEFAULT_LIMITS };
  const rules = loadRules(settings).measure;
  const measured = ["en", "de", "ru", "zh", "ja"].map((language) => measure(Buffer.from(skill(language)), rules));
  const phrases = allPhrases().map((phrase) => [phrase.topic, sourceOf(phrase)]);
  expect(sha256(JSON.stringify([phrases, measured])).slice(0, 12)).toBe(HASHES[RULES_VERSION]);
});
