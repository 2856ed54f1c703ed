import fc from "fast-check";
import { expect, test } from "vitest";
import { findContained } from "../../../dist/rules/graph/contained.js";
import { shinglesOf } from "../../../dist/rules/skill/fingerprint.js";
import { prose } from "../../support/skills.js";

test("finds exactly the pairs that comparing all of them finds, with shared boilerplate too", () => {
  const paragraphs = Array.from({ length: 12 }, () => prose("en", 4));
  const texts = fc.array(fc.subarray(paragraphs, { minLength: 1 }), { maxLength: 12 });
  fc.assert(
    fc.property(texts, (parts) => {
      const all = parts.map((own, item) => ({ item, shingles: shinglesOf(own.join("\n")) }));
      const isIn = (inner, outer) =>
        inner.shingles.filter((hash) => outer.shingles.includes(hash)).length >= 0.8 * inner.shingles.length;
      const expected = all.flatMap((outer) =>
        all.filter((inner) => inner !== outer && isIn(inner, outer)).map((inner) => [inner.item, outer.item]),
      );
      expect(findContained(all)).toEqual(expected);
    }),
    { numRuns: 40 },
  );
});
