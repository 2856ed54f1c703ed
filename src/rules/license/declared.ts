import { lazy } from "../../support/collections.js";
import { wording } from "../wording.js";
import { forbidsCopying, isCredit } from "./attribution.js";
import { toExpression } from "./spdx.js";

/** What one `license` value in frontmatter says. */
export type Declared =
  | { kind: "spdx"; expression: string }
  /** `expression` is set when the value names a licence as well; `atRoot` when it sends the reader to the repository. */
  | { kind: "file"; file: string; expression: string | null; atRoot: boolean }
  | { kind: "forbids" }
  | { kind: "unrecognised" };

const FILE_REFERENCE =
  /(?:\.{0,2}\/)?(?:[\w.-]+\/)*(?:[\w-]+(?:\.[\w-]+)*\.(?:txt|md|rst|html?|pdf)\b|(?:LICEN[CS]E|COPYING)(?:[-.][A-Z0-9][\w.-]*\w)?\b)/g;
/** Pages that show one licence, without their scheme, each with the name that it gives. */
const LICENSE_PAGES: [RegExp, string][] = [
  [/^(?:opensource\.org|spdx\.org|choosealicense\.com)\/licenses?\/([\w.-]+)$/, "$1"],
  [/^creativecommons\.org\/licenses\/([a-z-]+)\/(\d\.\d)$/, "CC-$1-$2"],
  [/^creativecommons\.org\/publicdomain\/zero\/(\d\.\d)$/, "CC0-$1"],
  [/^apache\.org\/licenses\/LICENSE-(\d\.\d)$/, "Apache-$1"],
  [/^gnu\.org\/licenses\/(?:old-licenses\/)?([al]?gpl-\d\.\d)$/, "$1"],
  [/^mozilla\.org\/(?:[\w-]+\/)?MPL\/(\d\.\d)$/, "MPL-$1"],
];
const PAGE_ADDRESS = /^https?:\/\/(?:www\.)?(\S+?)(?:\/(?:deed|legalcode)(?:\.[\w-]+)?|(?:\.en)?\.(?:html|txt))?\/?$/;
const ROOT = wording("repositoryRoot");
/** Signposts are the words that lead a reader to a file, and add no terms of their own. */
const SIGNPOSTS = lazy(() => new RegExp(wording("signpost")(), "gi"));

/** This limit bounds the time of the patterns here. A package.json may hold a value of any length. */
const MAX_VALUE_CHARACTERS = 1000;

export function readDeclared(value: string): Declared {
  if (value.length > MAX_VALUE_CHARACTERS) return { kind: "unrecognised" };
  const listed = /^\[(.*)\]$|^- (.*)$/.exec(value);
  const text = listed ? (listed[1] ?? listed[2] ?? "").split(/,| - /).join(" AND ") : value;
  const plain = toExpression(text);
  if (!plain && forbidsCopying(text)) return { kind: "forbids" };
  const expression = plain ?? shownAt(text) ?? withoutCredit(text);
  if (expression) return { kind: "spdx", expression };

  const linkless = text.replace(
    /\[([^\]]*)\]\(([^)]*)\)/g,
    (_, label, target) => `${label.replace(FILE_REFERENCE, "")} ${target}`,
  );
  const file = linkless.match(FILE_REFERENCE)?.at(-1);
  if (!file || /:\/\//.test(linkless)) return { kind: "unrecognised" };
  const rest = linkless
    .replace(file, " ")
    .replace(SIGNPOSTS(), " ")
    .replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}+]+$/gu, "");
  const named = rest ? toExpression(rest) : null;
  return rest && !named
    ? { kind: "unrecognised" }
    : { kind: "file", file, expression: named, atRoot: ROOT().test(text) };
}

/** The licence whose page has this address. */
function shownAt(address: string): string | null {
  const page = PAGE_ADDRESS.exec(address)?.[1] ?? "";
  const known = LICENSE_PAGES.find(([pattern]) => pattern.test(page));
  return known ? toExpression(page.replace(...known)) : null;
}

/** The licence in a value such as "MIT, copyright 2026 Example". */
function withoutCredit(text: string): string | null {
  const [, named, credit = ""] = /^(.+?)(?:[.,;]\s| - |\s(?=[(©]))(.+)$/.exec(text) ?? [];
  return named && isCredit(credit) && !credit.match(FILE_REFERENCE) ? toExpression(named) : null;
}
