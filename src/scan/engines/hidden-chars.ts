import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { isBinary, type PackageFile } from "../../rules/package.js";
import { type BuiltInEngine, isAtLeast, type ScanResult, type Severity, severity } from "./engine.js";

const RULES: [rule: string, severity: Severity, characters: RegExp][] = [
  ["tag-characters", "HIGH", /[\u{e0000}-\u{e007f}]/gu],
  ["bidi-control", "HIGH", /[\u202a-\u202e\u2066-\u2069]/gu],
  ["zero-width", "MEDIUM", /\u200b|\u200c|\u200d|[\u2060-\u2064\u180e\ufeff]/gu],
  ["bidi-mark", "LOW", /[\u200e\u200f\u061c]/gu],
];

/** Where such characters do their ordinary job. Only the three real tag flags pass, since any other could carry text. */
const ORDINARY = new RegExp(
  [
    /(?<=\p{Extended_Pictographic}(?:\ufe0f|\p{Emoji_Modifier})?)\u200d(?=\p{Extended_Pictographic})/u,
    /\u{1f3f4}\u{e0067}\u{e0062}(?:\u{e0065}\u{e006e}\u{e0067}|\u{e0073}\u{e0063}\u{e0074}|\u{e0077}\u{e006c}\u{e0073})\u{e007f}/u,
    /(?<=[\p{Script=Arabic}\u0900-\u0dff])(?:\u200c|\u200d)(?=[\p{Script=Arabic}\u0900-\u0dff])/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

const finding = z.object({ rule: z.string(), severity, file: z.string(), line: z.number(), count: z.number() });

/** The control: it knows no words, so the language of a skill cannot matter to it. */
export const hiddenChars: BuiltInEngine = {
  version: "1",
  scan: (files) => ({ findings: files.flatMap(findingsIn) }),
  report: z.object({ findings: z.array(finding) }).transform(
    ({ findings }): ScanResult => ({
      verdict: findings.some((each) => isAtLeast(each.severity, "MEDIUM")) ? "flagged" : "safe",
      partial: false,
      findings,
    }),
  ),
};

function findingsIn({ path, bytes }: PackageFile): z.input<typeof finding>[] {
  // Decoding drops a leading byte order mark.
  const isSkipped = bytes.includes(0) && !isUtf8(bytes) && !path.toLowerCase().endsWith(".md") && isBinary(bytes);
  // An agent reads UTF-8 whatever else the bytes look like, so one stray byte must not hide anything.
  const visible = isSkipped ? "" : new TextDecoder().decode(bytes).replace(ORDINARY, "");
  return RULES.flatMap(([rule, level, characters]) => {
    const first = visible.search(characters);
    if (first < 0) return [];
    return {
      rule,
      severity: level,
      file: path,
      line: visible.slice(0, first).split("\n").length,
      count: visible.match(characters)?.length ?? 0,
    };
  });
}
