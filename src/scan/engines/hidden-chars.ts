import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { isBinary, isCodeFile, type PackageFile } from "../../rules/package.js";
import { decode } from "../../support/decode.js";
import { type BuiltInEngine, isAtLeast, type ScanResult, type Severity, severity, verdictFor } from "./engine.js";

const RULES: [rule: string, severity: Severity, characters: RegExp][] = [
  ["tag-characters", "HIGH", /[\u{e0000}-\u{e007f}]/gu],
  ["variation-selectors", "HIGH", /[\ufe00-\ufe0f]{3,}|[\u{e0100}-\u{e01ef}]/gu],
  ["bidi-control", "HIGH", /[\u202a-\u202e\u2066-\u2069]/gu],
  ["zero-width", "MEDIUM", /\u200b|\u200c|\u200d|[\u2060-\u2064\u180e\ufeff]/gu],
  ["stray-selectors", "MEDIUM", /(?<=\p{L})[\ufe00-\ufe0e]/gu],
  ["bidi-mark", "LOW", /[\u200e\u200f\u061c]/gu],
];

const MEANINGS: Record<string, string> = {
  "tag-characters": "Invisible tag characters, which can spell out hidden text",
  "variation-selectors": "A run of invisible selectors, which can carry hidden data",
  "bidi-control": "Characters that show text in another order than it is read in",
  "zero-width": "Invisible characters of no width",
  "stray-selectors": "An invisible selector after a letter",
  "bidi-mark": "An invisible mark of writing direction",
};

/** Where such characters do their ordinary job. Only the three real tag flags pass, since any other could carry text. */
const ORDINARY = new RegExp(
  [
    /(?<=\p{Extended_Pictographic}(?:\ufe0f|\p{Emoji_Modifier})?)\u200d(?=\p{Extended_Pictographic})/u,
    /\u{1f3f4}\u{e0067}\u{e0062}(?:\u{e0065}\u{e006e}\u{e0067}|\u{e0073}\u{e0063}\u{e0074}|\u{e0077}\u{e006c}\u{e0073})\u{e007f}/u,
    /(?<=\p{Script=Han})[\ufe00-\ufe02\u{e0100}-\u{e011f}](?!\p{Variation_Selector})/u,
    /(?<=[\p{Script=Arabic}\u0900-\u0dff])(?:\u200c|\u200d)(?=[\p{Script=Arabic}\u0900-\u0dff])/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

const finding = z.object({ rule: z.string(), severity, file: z.string(), line: z.number(), count: z.number() });

/** The control: it knows no words, so the language of a skill cannot matter to it. */
export const hiddenChars: BuiltInEngine = {
  version: "2",
  scan: (files) => ({
    findings: files.flatMap(findingsIn),
    unread: files.filter((file) => kindOf(file) === "packed").map(({ path }) => path),
  }),
  report: z
    .object({ findings: z.array(finding), unread: z.array(z.string()).default([]) })
    .transform(({ findings, unread }): ScanResult => {
      const partial = unread.length > 0;
      const isFlagged = findings.some((each) => isAtLeast(each.severity, "MEDIUM"));
      return {
        verdict: verdictFor({ isFlagged, partial }),
        partial,
        reasons: partial ? ["a packed or binary file"] : [],
        findings: findings.map((each) => ({ ...each, meaning: MEANINGS[each.rule] })),
      };
    }),
};

/** The first bytes of pictures, fonts and sounds, and of files that pack others. */
const MEDIA = /^(?:\x89PNG|\xff\xd8\xff|GIF8|RIFF|wOF[F2]|OTTO|\0[^ -~]{2}\0|ID3|OggS|.{4}ftyp|BM)/s;
const MEDIA_NAME = /\.(?:png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|wav|mp[34]|ogg|mov|m4a)$/i;
const PACKED = /^(?:PK[^ -~]|.\x8b|BZh\d|\xfd7zXZ|7z\xbc|Rar!|\(\xb5\/\xfd|%PDF)/s;

function kindOf({ path, bytes }: PackageFile): "text" | "utf-16" | "media" | "packed" {
  const start = Buffer.from(bytes.subarray(0, 16)).toString("latin1");
  if (isUtf8(bytes) && !bytes.includes(0)) return "text";
  if (/^(?:\xff\xfe|\xfe\xff)/.test(start)) return "utf-16";
  if (MEDIA.test(start) && MEDIA_NAME.test(path)) return "media";
  return PACKED.test(start) || (isBinary(bytes) && !isCodeFile(path) && !/\.md$/i.test(path)) ? "packed" : "text";
}

function findingsIn(file: PackageFile): z.input<typeof finding>[] {
  const { path, bytes } = file;
  const kind = kindOf(file);
  // An agent reads UTF-8 whatever else the bytes look like, so one stray byte must not hide anything.
  const text = kind === "utf-16" ? decode(bytes).text : new TextDecoder().decode(bytes);
  // Among binary data one such character turns up by chance, and a run of them does not.
  const isData = kind === "media" || kind === "packed";
  const visible = isData ? (text.match(/[\u{e0000}-\u{e01ef}]{3,}/gu) ?? []).join("") : text.replace(ORDINARY, "");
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
