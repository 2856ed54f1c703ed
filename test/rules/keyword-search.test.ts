import fc from "fast-check";
import { expect, test } from "vitest";
import { KeywordSearch } from "../../dist/rules/keyword-search.js";

const SOURCE = "ab|(?:re)?sell|c[od]p+y|商用|Да\\S{1,3}т|x\\.y|a_b`c|reproduce";

test("it finds a pattern wherever the expression itself matches", () => {
  const search = new KeywordSearch(SOURCE);
  const sticky = new RegExp(SOURCE, "iy");
  const piece = fc.constantFrom(
    "a",
    "B",
    "re",
    "SELL",
    "c",
    "o",
    "p",
    "y",
    "商",
    "用",
    "дА",
    "т",
    "x.",
    " ",
    "😀",
    "a_b`c",
    "rePROduc",
    "e",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
      const text = pieces.join("");
      const places = [...Array(text.length).keys()].filter((at) => {
        sticky.lastIndex = at;
        return sticky.test(text);
      });
      expect(search.matchesIn(text).map(({ index }) => index)).toEqual(places);
    }),
  );
});

test("it refuses a pattern whose start it cannot know", () => {
  expect(() => new KeywordSearch("a|\\w+b")).toThrow(/known character/);
});
