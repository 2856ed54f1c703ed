import type { Assertion } from "./cases.js";

// Reads one assertion, in any of the forms that authors write. What code cannot check exactly goes to the judge, with a warning.

export interface ReadAssertion {
  checks: Assertion[];
  isNegative: boolean;
  /** It was meant for code, in a form that is not known. */
  isUnknown?: boolean;
}

type Written = Record<string, unknown>;

const TYPE_KEYS = ["type", "check", "check_type", "kind", "op", "operator", "assert"];
const PROSE_KEYS = ["text", "criterion", "criteria", "description", "rubric", "assertion", "expectation", "name"];
const VALUE_KEYS = ["values", "value", "phrases", "phrase", "strings", "keywords", "substring", "needle", "expected"];
const PATTERN_KEYS = ["patterns", "pattern", "regex"];
const PATH_KEYS = ["path", "file", "file_path", "filename", "target"];
const OTHER_KEYS = [
  "id",
  "weight",
  "severity",
  "required",
  "note",
  "message",
  "category",
  "negate",
  "flags",
  "case_sensitive",
  "ignore_case",
];
const KNOWN_KEYS = new Set([...TYPE_KEYS, ...PROSE_KEYS, ...VALUE_KEYS, ...PATTERN_KEYS, ...PATH_KEYS, ...OTHER_KEYS]);

const NEGATIVE = /(?:^|_)(?:not?|none|absent|missing|lacks?|forbid\w*|exclud\w*)(?:$|_)/;
const FOR_JUDGE = /semantic|llm|rubric|judge|qualit|manual|behavio|subjective/;
/** A type that has none but these words is about text in the answer or in a file. */
const TEXT_TYPE =
  /^(?:_?(?:must|should|does|not?|none|absent|lacks?|forbid\w*|exclud\w*|file|content|output|response|answer|text|string|phrase|keywords?|i?contains?|includes?|has|match(?:es)?|regexp?|pattern|equals?|exact|(?:starts|ends)_with|all|any|of|one))*$/;
const EXISTS_TYPE = /^(?:not?_)?(?:file_|path_)?(?:not_)?(?:exists?|created|present)$|^file_(?:absent|missing)$/;
const THE_ANSWER = /^(?:output|response|answer|stdout|final_output|reply|text|content)$/;

export function readAssertion(written: Written): ReadAssertion {
  const first = (keys: string[]): unknown =>
    keys.map((key) => written[key]).find((value) => value !== undefined && value !== null);
  const type = String(first(TYPE_KEYS) ?? "")
    .replace(/(?<=[a-z])(?=[A-Z])|[- ]/g, "_")
    .toLowerCase();
  const [patterns, values, [named]] = [
    textsIn(first(PATTERN_KEYS)),
    textsIn(first(VALUE_KEYS)),
    textsIn(first(PATH_KEYS)),
  ];
  const isNegative = NEGATIVE.test(type) !== (written.negate === true);
  const path = named && !THE_ANSWER.test(named) ? named : undefined;
  const file = path ?? values[0] ?? patterns[0];
  const isPlain = hasOnlyKnownFields(written, path);
  if (isPlain && file && EXISTS_TYPE.test(type)) return { checks: [{ value: file, check_type: "exists" }], isNegative };
  const isMeantForCode =
    patterns.length > 0 || written.phrase !== undefined || (values.length > 0 && type !== "" && !FOR_JUDGE.test(type));
  const lacksFile = type.startsWith("file") && !path;
  if (isMeantForCode && isPlain && TEXT_TYPE.test(type) && !lacksFile)
    return {
      checks: textChecks(type, { patterns, values }, written).map((check) => (path ? { ...check, path } : check)),
      isNegative,
    };
  const prose = textsIn(first(PROSE_KEYS))[0] ?? values[0];
  const isProse = !isMeantForCode && !path && prose !== undefined;
  return {
    checks: [{ value: isProse ? prose : JSON.stringify(written), check_type: "semantic" }],
    isNegative: false,
    isUnknown: !isProse,
  };
}

/** A `target` that is neither the answer nor a file may be anything, such as the agent's calls. */
function hasOnlyKnownFields(written: Written, path: string | undefined): boolean {
  return Object.keys(written).every((key) => KNOWN_KEYS.has(key)) && (!written.target || !path || /[./]/.test(path));
}

function textChecks(
  type: string,
  { patterns, values }: Record<"patterns" | "values", string[]>,
  written: Written,
): Assertion[] {
  const { flags, case_sensitive, ignore_case } = written;
  const isBlind =
    /icontain/.test(type) || case_sensitive === false || ignore_case === true || String(flags ?? "").includes("i");
  const isPattern = patterns.length > 0 || /regex|matches|pattern/.test(type);
  const isAny = /(?:^|_)(?:any|one)(?:$|_)/.test(type);
  const [start, end] = [/starts_with|equal/.test(type), /ends_with|equal/.test(type)];
  const given = patterns.length > 0 ? patterns : values;
  if (!isPattern && !isBlind && !isAny && !start && !end) return given.map((value) => ({ value, check_type: "exact" }));
  const bounded = (value: string): string =>
    (start ? "(?<![\\s\\S])\\s*" : "") + value.replace(/[.*+?^${}()|[\]\\]/g, "\\$&") + (end ? "\\s*(?![\\s\\S])" : "");
  const sources = isPattern ? given : given.map(bounded);
  return (isAny ? [sources.join("|")] : sources).map((source) => ({
    value: (isBlind ? "(?i)" : "") + source,
    check_type: "regex",
  }));
}

function textsIn(value: unknown): string[] {
  return [value]
    .flat()
    .flatMap((each) => (["string", "number"].includes(typeof each) && each !== "" ? String(each) : []));
}
