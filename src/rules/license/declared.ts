import { toExpression } from "./spdx.js";
import { anyOf, forbidsCopying, isCredit } from "./wording.js";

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
const ROOT = /\b(?:root|repo|repository|project|top-level)\b|根目[录錄]|仓库|корн|репозитор/i;
/** The words that lead a reader to a file, and add no terms of their own. */
const SIGNPOSTS = new RegExp(
  anyOf(
    /\b(?:see|refer|to|in|at|the|of|for|has|have|contains?|is|are|file|complete|full|terms|text|details?|more|information)\b/,
    /\b(?:and conditions|licen[cs]e|bundled|included|accompanying|please|this|root|repo|repository|project|top-level|folder)\b/,
    /\b(?:siehe|vollständigen?|bedingungen|lizenzbedingungen|die|der|datei|voir|ver|consulte|términos|termos|completos|en|em)\b/,
    /(?<![а-яё])(?:см|смотрите|полные|полный|условия|текст|лицензии|в|файле?|корне|репозитория)(?![а-яё])/,
    /完整|完全な|[条條]款|条項|[请請]|[参參][阅閱见見考照]|[详詳][见見情細]|[见見]|包含|文件|根目[录錄]|仓库|[的在中はを]/,
  ),
  "gi",
);

export function readDeclared(value: string): Declared {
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
    .replace(SIGNPOSTS, " ")
    .replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}+]+$/gu, "");
  const named = rest ? toExpression(rest) : null;
  return rest && !named ? { kind: "unrecognised" } : { kind: "file", file, expression: named, atRoot: ROOT.test(text) };
}

/** The licence whose page has this address. */
function shownAt(address: string): string | null {
  const page = PAGE_ADDRESS.exec(address)?.[1] ?? "";
  const known = LICENSE_PAGES.find(([pattern]) => pattern.test(page));
  return known ? toExpression(page.replace(...known)) : null;
}

/** "MIT, copyright 2026 Example". */
function withoutCredit(text: string): string | null {
  const [, named, credit = ""] = /^(.+?)(?:[.,;]\s| - |\s(?=[(©]))(.+)$/.exec(text) ?? [];
  return named && isCredit(credit) && !credit.match(FILE_REFERENCE) ? toExpression(named) : null;
}
