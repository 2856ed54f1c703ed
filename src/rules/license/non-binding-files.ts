import { posix } from "node:path";
import { wording } from "../wording.js";
import { restricts } from "./attribution.js";
import type { Identified } from "./identify.js";
import { bans, bansIn } from "./statements.js";

// Files that are named like a licence and set no terms of their own.

export interface ReadFile {
  path: string;
  text: string;
  identified: Identified;
}

const TRANSLATION_NAME = /[-_.](?:[a-z]{2}(?:[-_][a-z]{2,4})?|translation|chinese|russian|german|中文)(?:\.\w+)?$/i;
const CHOICE = wording("choice");
/** What Rust's projects, and those that follow them, say about contributions. */
const CONTRIBUTIONS = /unless you explicitly state otherwise[\s\S]{0,400}?terms or\s+conditions/i;
const THIS_WORK = wording("thisWork");
const SPDX_CHOICE = /SPDX-License-Identifier:.* OR /;
/** A page in such a folder of a skill is for the agent to read. */
const READING_FOLDER = /(?:^|\/)(?:references?|docs?|guides?|resources|knowledge)\/[^/]+$/i;
const FAMILIES =
  /\b(?:CC0|CC[- ]BY(?:[- ][A-Z]{2})?|MIT|BSD|A?GPL|LGPL|Apache|MPL|proprietary|copyleft|permissive|creative commons)\b/gi;
const MAX_CHOICE_CHARACTERS = 2000;

/** A translation beside the licence, or an offer of other terms beside a GPL. Neither counts if it adds a ban. */
export function isNonBinding({ path, text, identified }: ReadFile, beside: ReadFile[]): boolean {
  const ids = beside.flatMap((other) => (other.identified.kind === "standard" ? other.identified.ids : []));
  if (ids.length === 0 || identified.kind === "standard" || identified.kind === "altered") return false;
  const name = posix.basename(path).replace(/\.(?:md|txt|rst)$/i, "");
  if (/commercial|enterprise/i.test(name))
    return ids.some((id) => /GPL/.test(id)) && bansIn(`${text}\nGPL`, "notice").length === 0;
  return TRANSLATION_NAME.test(name) && identified.kind !== "name-only" && !bans(text);
}

/** The choice that a short file offers between the licence files beside it, as an SPDX expression. */
export function choiceIn({ text, identified }: ReadFile, beside: ReadFile[]): string | null {
  if (identified.kind === "standard" || text.length > MAX_CHOICE_CHARACTERS) return null;
  if (!CHOICE().test(text) && !SPDX_CHOICE.test(text)) return null;
  const offered = beside.flatMap(({ path, identified: other }) => {
    const [id, ...more] = other.kind === "standard" ? other.ids : [];
    return id && more.length === 0 && (text.includes(posix.basename(path)) || text.includes(id.split("-")[0] ?? id))
      ? id
      : [];
  });
  return new Set(offered).size > 1 && !restricts(text.replace(CONTRIBUTIONS, ""))
    ? [...new Set(offered)].join(" OR ")
    : null;
}

/** A page of a skill whose subject is licences, such as references/licenses.md. */
export function isPageAboutLicenses({ path, text, identified }: ReadFile): boolean {
  if ("ids" in identified || !/\.(?:md|rst|html?)$/i.test(path)) return false;
  const families = new Set(text.match(FAMILIES)?.map((name) => name.toLowerCase())).size;
  const isNamedForTopic = !/^(?:licen[cs]e|copying)\.\w+$/i.test(posix.basename(path)) && READING_FOLDER.test(path);
  // Such a page describes what licences forbid, so there only a ban on the work itself counts.
  if (bansIn(text, "skill").some(({ sentence }) => !isNamedForTopic || THIS_WORK().test(sentence))) return false;
  return families >= 3 || (families >= 1 && (isNamedForTopic || /licen[cs]es\./.test(posix.basename(path))));
}
