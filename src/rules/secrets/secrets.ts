import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { StreamedFile } from "../tree-file.js";
import { holdsToken, looksLive } from "./tokens.js";

// The profiler keeps a record of every rule run on every file, and searches all of them each time.
secretLintProfiler.mark = () => {};

// A comment in a stranger's file must not switch the check off.
const CONFIG = {
  rules: rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map((rule) => ({ id: rule.meta.id, rule })),
};

/** A text is read in pieces of this size, which bounds the time of every pattern. A private key fits the overlap. */
const PIECE = 16_384;
const OVERLAP = 4096;
const PASSWORD_IN_URL = /\/\/[^\s:/@]*:([^\s@]+)@/;
const KEY_MARKER = /-----[A-Z ]+-----|\\n|\s/g;
const MIN_VALUE_LENGTH = 12;

/** Whether a file holds a key, a token or a private key that looks live. The value itself never leaves this function. */
export async function holdsSecret(chunks: ReturnType<StreamedFile["chunks"]>): Promise<boolean> {
  let tail = "";
  for await (const chunk of chunks) {
    const text = tail + Buffer.from(chunk).toString("latin1");
    if (text.includes("\0")) return false;
    for (let from = 0; from === 0 || from + OVERLAP < text.length; from += PIECE - OVERLAP)
      if (await pieceHoldsSecret(text.slice(from, from + PIECE))) return true;
    tail = text.slice(-OVERLAP);
  }
  return false;
}

async function pieceHoldsSecret(content: string): Promise<boolean> {
  if (holdsToken(content)) return true;
  const source = { content, filePath: "file.txt", contentType: "text" } as const;
  const { messages } = await lintSource({ source, options: { config: CONFIG, noPhysicFilePath: true } });
  return messages.some(({ range }) => {
    const value = valueIn(content.slice(range[0], range[1]));
    return value.length >= MIN_VALUE_LENGTH && looksLive(value);
  });
}

/** The random part of a finding, which may be a whole URL, an assignment or a key between its markers. */
function valueIn(finding: string): string {
  if (finding.includes("PRIVATE KEY")) return finding.replace(KEY_MARKER, "").slice(50);
  return PASSWORD_IN_URL.exec(finding)?.[1] ?? finding.replace(/^.*(?:[=:] *["']?|\/services\/)(?=.{12})/s, "");
}
