import { expect, test } from "vitest";
import { hiddenChars } from "../../dist/scan/engines/hidden-chars.js";

test.each([
  ["a leading byte order mark", "\ufeffplain", []],
  ["UTF-16 with its mark", Buffer.from("\ufeffplain", "utf16le"), []],
  ["emoji sequences", "👩\u200d💻 👩🏽\u200d🔬 ❤\ufe0f\u200d🔥 👨\u200d👩\u200d👧 1\ufe0f\u20e3", []],
  ["the flag of Wales", "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}", []],
  ["Persian spelling", "می\u200cخواهم", []],
  ["one selector after a symbol or a Chinese character", "✔\ufe0f 葛\u{e0100}城", []],
  ["text in variation selectors", "a\u{e0157}\u{e015f}", ["variation-selectors"]],
  ["a picture", Buffer.from([0x89, 0x50, 0, 0, 0, 0xe2, 0x80, 0x8b]), []],
  ["a later byte order mark", "a\ufeffb", ["zero-width"]],
  ["a joiner between letters", "a\u200db", ["zero-width"]],
  ["a zero-width space beside a stray byte", Buffer.from([0x61, 0xff, 0xe2, 0x80, 0x8b]), ["zero-width"]],
  ["an override", "a\u202eb", ["bidi-control"]],
  ["text dressed as a flag", "🏴\u{e0072}\u{e0075}\u{e006e}\u{e007f}", ["tag-characters"]],
])("hidden-chars on %s", (_, content, rules) => {
  expect(hiddenChars.scan([{ path: "file", bytes: Buffer.from(content) }]).findings.map(({ rule }) => rule)).toEqual(
    rules,
  );
});

test.each([
  ["notes.zip", "PK\x03\x04\0\xff", "incomplete"],
  ["dot.png", "\x89PNG\0\0\0\xff", "safe"],
  ["run.sh", `# ${Buffer.from("\u{e0068}").toString("latin1")}\0\0\0\xff`, "flagged"],
])("%s is %#", (path, content, verdict) =>
  expect(hiddenChars.report.parse(hiddenChars.scan([{ path, bytes: Buffer.from(content, "latin1") }])).verdict).toBe(
    verdict,
  ),
);
