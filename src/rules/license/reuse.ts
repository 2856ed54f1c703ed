import { posix } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { unique } from "../../support/collections.js";
import { oneOrMore } from "../../support/validate.js";

/** Which licence the REUSE specification's files give to which paths. Later ones win. */
export interface Annotation {
  patterns: string[];
  expression: string;
}

const reuseFile = z.object({
  annotations: z.array(
    z.object({ path: oneOrMore(z.string()), "SPDX-License-Identifier": oneOrMore(z.string()).optional() }),
  ),
});

/** Patterns come back with paths from the repository's root. */
export function annotationsIn(path: string, text: string): Annotation[] {
  const isDep5 = path.endsWith("dep5");
  const base = posix.dirname(isDep5 ? posix.dirname(path) : path);
  return (isDep5 ? fromDep5(text) : fromToml(text)).map(({ patterns, expression }) => ({
    patterns: patterns.map((pattern) => posix.join(base, pattern)),
    expression,
  }));
}

export function annotatedLicense(path: string, annotations: Annotation[]): string | null {
  return annotations.findLast(({ patterns }) => patterns.some((pattern) => matches(pattern, path)))?.expression ?? null;
}

function fromToml(text: string): Annotation[] {
  try {
    return reuseFile
      .parse(parse(text))
      .annotations.flatMap(({ path, "SPDX-License-Identifier": ids }) =>
        ids ? { patterns: path, expression: ids.join(" AND ") } : [],
      );
  } catch {
    return [];
  }
}

function fromDep5(text: string): Annotation[] {
  return text.split(/\n\s*\n/).flatMap((paragraph) => {
    const [files, expression] = [/^Files:(.*(?:\n .*)*)/m, /^License:(.*)/m].map((field) =>
      field.exec(paragraph)?.[1]?.trim(),
    );
    // Here one star also crosses folders.
    return files && expression ? { patterns: files.replace(/\*+/g, "**").split(/\s+/), expression } : [];
  });
}

/**
 * This tracks every place in the path that the pattern so far can reach. A glob library compiles to a regular
 * expression, which a stranger's pattern with many stars can stall.
 */
function matches(pattern: string, path: string): boolean {
  let reached = [0];
  for (const piece of pattern.split(/(\*\*\/?|\*)/).filter(Boolean))
    reached = unique(reached.flatMap((start) => endsOf(piece, path, start)));
  return reached.includes(path.length);
}

/** Where in the path one piece of a pattern can end, if it begins at `start`. */
function endsOf(piece: string, path: string, start: number): number[] {
  if (!piece.startsWith("*")) return path.startsWith(piece, start) ? [start + piece.length] : [];
  const ends: number[] = [];
  for (let end = start; end <= path.length; end++) {
    if (piece !== "**/" || end === start || path[end - 1] === "/") ends.push(end);
    if (piece === "*" && path[end] === "/") break;
  }
  return ends;
}
