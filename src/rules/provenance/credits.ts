import { wording } from "../wording.js";
import { repositoriesIn, slugOf } from "./names.js";

// Finds lines of prose that say where a skill was taken from.

/** A line that names repositories, with the words in it that may be names of skills. */
export interface Credit {
  upstreams: string[];
  names: Set<string>;
}

const TAKEN_FROM = wording("takenFrom");
const SOURCE_LABEL = wording("sourceLabel");
const CREDITS_TITLE = wording("creditsTitle");
const GATHERS = wording("gathers");
const TRANSLATION_OF = wording("translationOf");
const FORK_OF = wording("forkOf");
const ITS_TRANSLATION = wording("itsTranslation");
const MAX_CREDIT_CHARACTERS = 160;
const MAX_LINE_CHARACTERS = 1000;
/** A credit opens its line, where an instruction that merely has the same words does not. */
const MAX_LEAD_CHARACTERS = 60;
const NAME =
  /`([\w.-]+)\/?`|\[([\w.-]+)\]|\*\*([\w.-]+)\*\*|skills\/([\w.-]+)|^\W{0,4}([\w.-]+) *[\t|:]|\b(\w+(?:-\w+)+)/g;

/** The repository that a skill's own text, or the README in its folder, credits it to. */
export function creditedIn(text: string): string | null {
  if (!/git(?:hub(?:usercontent)?|lab)\.com|\/[\w.-]{0,80}skill/i.test(text)) return null;
  for (const line of linesOf(text)) {
    const upstream = line.includes("/") ? upstreamInLine(line) : undefined;
    if (upstream) return upstream;
  }
  return null;
}

function upstreamInLine(line: string): string | undefined {
  const at = line.search(TAKEN_FROM());
  if (at >= 0 && at <= MAX_LEAD_CHARACTERS) return repositoriesIn(line.slice(at))[0];
  // "Source" may name the tool that a skill is about, so it counts only for a repository of skills.
  return SOURCE_LABEL().test(line) ? repositoriesIn(line).find((name) => /skill/i.test(name)) : undefined;
}

/** The credits in a page about a whole repository. In a notice, every line that names a repository is one. */
export function creditsIn(text: string, isNotice: boolean): Credit[] {
  const credits: Credit[] = [];
  let heading = "";
  for (const line of linesOf(text)) {
    if (/^#{1,6} /.test(line)) heading = line;
    const upstreams = line.includes("/") ? repositoriesIn(line) : [];
    if (upstreams.length === 0) continue;
    if (!isNotice && !CREDITS_TITLE().test(heading) && !TAKEN_FROM().test(line)) continue;
    const words = `${line.replace(/\(?https?:\S+/g, " ")}\n${isNotice ? heading : ""}`;
    const names = [...words.matchAll(NAME)].map(([, ...groups]) => slugOf(groups.find(Boolean) ?? ""));
    credits.push({ upstreams, names: new Set(names) });
  }
  return credits;
}

/**
 * Returns the repositories that a README says it is a translation of. An original lists its translations too, so a
 * line of a list or a table does not count, nor a repository whose name is this one's with an ending.
 */
export function translatedFrom(readme: string, repository: string): string[] {
  const ownName = repository.toLowerCase().split("/")[1];
  const found = statementsIn(readme).flatMap((line) => {
    const after = TRANSLATION_OF().test(line) ? null : ITS_TRANSLATION().exec(line);
    if (!after) return namedAfter(TRANSLATION_OF(), line);
    return repositoriesIn(line.slice(Math.max(0, after.index - MAX_CREDIT_CHARACTERS), after.index)).slice(-1);
  });
  return found.filter((name) => !name.toLowerCase().split("/")[1]?.startsWith(`${ownName}-`));
}

/** Returns the repositories that a README says it is a fork of. */
export function forkedFrom(readme: string): string[] {
  return statementsIn(readme).flatMap((line) => namedAfter(FORK_OF(), line));
}

function statementsIn(readme: string): string[] {
  return linesOf(readme).filter((line) => line.includes("/") && !/^\s*(?:[-*+|]|\d+\.)\s/.test(line));
}

function namedAfter(phrase: RegExp, line: string): string[] {
  const at = line.search(phrase);
  return at < 0 ? [] : repositoriesIn(line.slice(at, at + MAX_CREDIT_CHARACTERS)).slice(0, 1);
}

export function saysItGathers(readme: string): boolean {
  return linesOf(readme).some((line) => GATHERS().test(line.replace(/[*_`]/g, "")));
}

function linesOf(text: string): string[] {
  return text.split("\n").map((line) => line.slice(0, MAX_LINE_CHARACTERS));
}
