import { posix } from "node:path";
import { decode } from "../../support/decode.js";
import { decodePath, number, shorten } from "../../support/text.js";
import { quotable } from "../secrets/quotable.js";
import { amountOf } from "../skill/amount.js";
import type { SkillDocument } from "../skill/document.js";
import { parseSkill } from "../skill/document.js";
import type { Markdown } from "../skill/markdown.js";
import { conflictMarkerAt, visitInlines } from "../skill/markdown.js";
import { type CheckFinding, finding } from "./finding.js";
import { frontmatterFindings } from "./frontmatter.js";

export interface SkillFile {
  /** The file's own name, such as SKILL.md. */
  name: string;
  bytes: Uint8Array;
  /** The name of its folder, if that is known. */
  folder: string | undefined;
  /** Tells whether there is a file or a folder at a path from the skill's folder. */
  exists: (path: string) => boolean;
}

/** The specification recommends these two limits. A token is taken to be four letters. */
const MAX_LINES = 500;
const MAX_TOKENS = 5000;
const MIN_INSTRUCTION_LETTERS = 12;
const MAX_DEAD_LINKS = 50;
/** A path in one of the folders that the specification names is meant to be part of the skill. */
const BUNDLED_PATH = /^(?:\.\/)?((?:scripts|references|assets)\/)[\p{L}\p{N}_./-]+\.\w{1,5}$/u;

/** Returns all that can be told from SKILL.md itself and the names of the files beside it. */
export function skillFileFindings({ name, bytes, folder, exists }: SkillFile): CheckFinding[] {
  const { text, warnings, isDamaged } = decode(bytes);
  if (isDamaged) return [finding("unreadable", 1, "Some of its bytes are no text.", "Save the file as UTF-8.", name)];
  const document = parseSkill(text);
  const isOddlyEncoded = warnings.some((each) => ["byte-order-mark", "utf-16", "legacy-encoding"].includes(each));
  const encoding =
    "The file has a byte order mark or another encoding than UTF-8, so some agents do not see its frontmatter.";
  const inBody = bodyFindings(document, exists).map((each) => ({ ...each, line: each.line + document.linesAbove }));
  const lines = text.trimEnd().split("\n").length;
  return [
    ...(isOddlyEncoded ? [finding("encoding", 1, encoding, "Save the file as UTF-8 without a byte order mark.")] : []),
    ...(name === "SKILL.md"
      ? []
      : [finding("file-name", 1, `Most agents do not load a file named ${name}.`, "Rename it to SKILL.md.")]),
    ...frontmatterFindings(document, folder),
    ...inBody,
  ].map((each) => ({ ...each, file: name, line: Math.min(each.line, lines) }));
}

/** Headings, comments and rules alone tell an agent nothing. */
export function hasInstructions(body: string): boolean {
  const rest = body.replace(/<!--[\s\S]{0,4000}?-->|^ {0,3}#{1,6}(?: .*)?$/gm, "");
  return amountOf(rest.slice(0, 100_000).replace(/[^\p{L}\p{N}]/gu, "")).textLength >= MIN_INSTRUCTION_LETTERS;
}

function bodyFindings({ body, markdown }: SkillDocument, exists: SkillFile["exists"]): CheckFinding[] {
  if (!hasInstructions(body))
    return [
      finding(
        "empty-body",
        1,
        "There are no instructions below the frontmatter.",
        "Write the steps that an agent should take, with an example.",
      ),
    ];
  const lines = body.trimEnd().split("\n");
  const tokens = Math.round(amountOf(body).textLength / 4);
  const size = `The instructions have ${number(lines.length)} lines and about ${number(tokens)} tokens, and ${MAX_LINES} lines and ${number(MAX_TOKENS)} tokens are the most recommended.`;
  const conflict = conflictMarkerAt(markdown());
  return [
    ...(lines.length > MAX_LINES || tokens > MAX_TOKENS
      ? [finding("long-body", 1, size, "Move the details into files below references/, and link to them.")]
      : []),
    ...(conflict === null
      ? []
      : [
          finding(
            "conflict-markers",
            conflict,
            "A merge conflict was left in the text.",
            "Keep one side, and delete the markers.",
          ),
        ]),
    ...deadLinks(markdown(), exists),
  ];
}

function deadLinks(markdown: Markdown, exists: SkillFile["exists"]): CheckFinding[] {
  const dead = new Map<string, number>();
  for (const block of markdown.blocks.filter(({ isIndented }) => !isIndented))
    visitInlines(markdown, block, (node) => {
      const [bundled = "", folder = ""] = (node.type === "code" && BUNDLED_PATH.exec(node.literal ?? "")) || [];
      const path = localPathOf(node.destination ?? (folder && exists(folder) ? bundled : ""));
      if (!path || dead.has(path) || dead.size >= MAX_DEAD_LINKS || exists(posix.normalize(path))) return;
      const at = markdown.lines.findIndex((line, index) => index >= block.from && line.includes(path));
      dead.set(path, Math.max(at, block.from) + 1);
    });
  return [...dead].map(([path, line]) =>
    finding(
      "dead-link",
      line,
      `It points to ${shorten(quotable(path), 120)}, which is not there.`,
      "Add that file, or correct the path, which starts from the skill's folder.",
    ),
  );
}

/** Returns null for an address, an anchor or a placeholder, and for a bare word such as the `url` of an example. */
function localPathOf(destination: string): string | null {
  const path = decodePath(destination.replace(/[#?].*/, ""));
  return /^(?:[a-z][\w+.-]*:|[/~@])|[{}<>$*\ue000]|\.{3}/i.test(path) || !/[./]/.test(path) ? null : path;
}
