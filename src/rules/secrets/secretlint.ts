import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { isPlaceholder, looksRandom } from "./random.js";

// The profiler keeps a record of every rule run on every file, and searches all of them each time.
secretLintProfiler.mark = () => {};

// A comment in a stranger's file must not switch the check off.
const CONFIG = {
  rules: rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map((rule) => ({ id: rule.meta.id, rule })),
};

/** Some of secretlint's patterns take the square of a text's length, so it is given pieces of this size. */
const PIECE = 16_384;
const OVERLAP = 4096;
const ADDRESS = /\/\/([^\s:/@]*):([^\s@]+)@([^\s/:"'`]*)/;
/** Nobody else can reach these hosts, so a password that a tutorial gives for one opens nothing. */
const TUTORIAL_HOST = /^(?:[\w-]*|127\.0\.0\.1|0\.0\.0\.0|[<{$].*|.*\b(?:example|your|host|xxx)\w*\b.*)$/i;
const KEY_MARKER = /-----[A-Z ]+-----|\\n|\s/g;
/** No private key is shorter than this, so anything less between its markers only stands for one. */
const MIN_KEY_CHARACTERS = 40;

/** Whether secretlint finds a vendor's key. A finding stands unless it is a placeholder, however little random it looks. */
export async function holdsKnownSecret(text: string): Promise<boolean> {
  for (let from = 0; from === 0 || from + OVERLAP < text.length; from += PIECE - OVERLAP) {
    const content = text.slice(from, from + PIECE);
    const source = { content, filePath: "file.txt", contentType: "text" } as const;
    const { messages } = await lintSource({ source, options: { config: CONFIG, noPhysicFilePath: true } });
    if (messages.some(({ range }) => !isExplained(content.slice(range[0], range[1])))) return true;
  }
  return false;
}

function isExplained(finding: string): boolean {
  if (finding.includes("PRIVATE KEY")) {
    const body = finding.replace(KEY_MARKER, "");
    return body.length < MIN_KEY_CHARACTERS || /\.\.\.|[<{$]|your|example|(.)\1{19}/i.test(body);
  }
  const [, user, password, host = ""] = ADDRESS.exec(finding) ?? [];
  if (!password) return isPlaceholder(finding.replace(/^.*(?:[=:] *["']?|\/services\/)(?=.{12})/s, ""));
  return isPlaceholder(password) || password === user || (TUTORIAL_HOST.test(host) && !looksRandom(password));
}
