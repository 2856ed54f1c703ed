/** A key of a frontmatter block with its value, as it is written. */
export interface WrittenField {
  /** The keys above it come first, and its own key is the last. */
  keys: string[];
  /** The value has no quotation marks, and includes the lines that are nested below the key. */
  value: string;
  /** Whether the nested lines have keys of their own, which are then fields too. */
  hasFields: boolean;
  line: number;
}

export interface WrittenFields {
  fields: WrittenField[];
  /** The number of lines up to the end of the last block. */
  lineCount: number;
}

const MARKER = /^(?:---+|\.\.\.)\s*$/;
const LINE_KEY = /^(\s*(?:- +)?)["']?([\p{L}_][\p{L}\p{N}_. -]{0,60}?)["']?\s*:(?:\s+|$)(.*)$/u;
/** Finds a key inside a line, as in a flow map or a string of JSON. */
const INNER_KEY =
  /[{,]\s*\\?["']?([\p{L}_][\p{L}\p{N}_.-]{0,60})\\?["']?\s*:\s*(?![\s{/])(\[[^\]]*\]|\\?"[^"]*"|[^,}]*)/gu;

/** A nested line is added to the value of each key above it, and this bounds that work. */
const MAX_OPEN_KEYS = 16;

/**
 * Returns every field of a SKILL.md's frontmatter, at any depth, and those of a second block right below it. It reads line
 * by line and not through a YAML parser, so that a field in broken YAML or in a string of JSON is found too.
 */
export function readWrittenFields(lines: string[]): WrittenFields {
  const blocks = blocksIn(lines);
  const fields = blocks.flatMap(({ from, to }) => fieldsIn(lines, from, to));
  return { fields, lineCount: (blocks.at(-1)?.to ?? -1) + 1 };
}

function blocksIn(lines: string[]): { from: number; to: number }[] {
  const blocks: { from: number; to: number }[] = [];
  let opening = lines.findIndex((line) => MARKER.test(line));
  while (opening >= 0 && LINE_KEY.test(lines.slice(opening + 1, opening + 20).find(isContent) ?? "")) {
    const closing = lines.findIndex((line, at) => at > opening && MARKER.test(line));
    if (closing < 0) break;
    blocks.push({ from: opening + 1, to: closing });
    const next = lines.findIndex((line, at) => at > closing && line.trim() !== "");
    opening = MARKER.test(lines[next] ?? "") ? next : -1;
  }
  return blocks;
}

function isContent(line: string): boolean {
  return !/^\s*(?:#|$)/.test(line);
}

function fieldsIn(lines: string[], from: number, to: number): WrittenField[] {
  const fields: WrittenField[] = [];
  const open: { indent: number; field: WrittenField }[] = [];
  for (let at = from; at < to; at++) {
    const written = lines[at] ?? "";
    const [, lead = "", key, rest = written] = LINE_KEY.exec(written) ?? [];
    while (key && (open.at(-1)?.indent ?? -1) >= lead.length) open.pop();
    for (const { field } of open) {
      field.value += `\n${written}`;
      field.hasFields ||= key !== undefined;
    }
    const above = open.map(({ field }) => field.keys.at(-1) ?? "");
    const keys = key ? [...above, key] : above;
    if (key) {
      const field = { keys, value: rest, hasFields: /^["']?\s*\{/.test(rest), line: at + 1 };
      fields.push(field);
      open.splice(MAX_OPEN_KEYS, 1, { indent: lead.length, field });
    }
    fields.push(...fieldsInLine(rest, keys, at + 1));
  }
  return fields.map((field) => ({ ...field, value: bare(field.value) }));
}

function fieldsInLine(text: string, above: string[], line: number): WrittenField[] {
  const inner = /[{"]/.test(text) ? [...`,${text}`.matchAll(INNER_KEY)] : [];
  return inner.map(([, key = "", value = ""]) => ({ keys: [...above, key], value, hasFields: false, line }));
}

function bare(value: string): string {
  return value
    .replace(/^[|>][-+]?\s*\n/, "")
    .trim()
    .replace(/^\\?["']|\\?["'],?$/g, "");
}
