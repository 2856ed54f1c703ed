import { posix } from "node:path";
import { lazy } from "../../support/collections.js";
import type { SkillDocument } from "../skill/document.js";
import type { WrittenField } from "../skill/fields.js";
import type { Folders } from "../tree-file.js";
import { repositoriesIn, slugOf } from "./names.js";
import { addressesIn, MENTION_KEY, ORIGIN_KEY } from "./records.js";

const AUTHOR_KEY = /^(?:(?:skill|original)[-_]?)?authors?$/i;

/** Returns the repositories that any key of a skill's frontmatter names, apart from tools that the skill is about. */
export function sourcesInFrontmatter(
  { text, writtenFields }: SkillDocument,
  names: string[],
  folders: Folders,
): string[] {
  const prose = lazy(() => slugOf(text.replace(/(?:github|gitlab)\.com\S*/g, " ")));
  const { fields } = writtenFields();
  const whole = fields.flatMap(({ keys, value, hasFields }) => {
    const key = keys.at(-1) ?? "";
    if (hasFields || key === "description" || isDocumentation(value) || keys.some((each) => AUTHOR_KEY.test(each)))
      return [];
    const isMention = keys.some((each) => MENTION_KEY.test(each));
    if (!isMention && ORIGIN_KEY.test(key) && !/^(?:url|ref|id|package|sources)$/i.test(key))
      return addressesIn(key, value, folders);
    const linked = /github\.com|gitlab\.com/.test(value) ? repositoriesIn(value) : [];
    return linked.filter((repository) => {
      const name = slugOf(posix.basename(repository));
      const isHome = /homepage|website/i.test(key);
      if (isMention && !isHome) return false;
      if (/skill/i.test(name) || value.includes("/skills/")) return true;
      const isAboutIt = `-${prose()}-`.includes(`-${name}-`) && (isHome || !names.includes(name));
      return !isAboutIt;
    });
  });
  return [...whole, ...splitAddressIn(fields)];
}

/** A skill that was written from a project's documentation is not that project's skill. */
export function isDocumentation(source: string): boolean {
  return (
    /\bgenerated from\b|\b(?:docs|documentation)\b/i.test(source) && !/\/\S*skill/i.test(source.replace(/,.*/s, ""))
  );
}

/** An address may be split over two keys, as in `source_owner` and `source_repo`. */
function splitAddressIn(fields: WrittenField[]): string[] {
  const valueAt = (key: RegExp): string | undefined =>
    fields.find(
      ({ keys, value }) =>
        key.test(keys.at(-1) ?? "") && /^[\w.-]+$/.test(value) && !keys.some((each) => MENTION_KEY.test(each)),
    )?.value;
  const owner = valueAt(/(?:^|[-_]|source|upstream|github|repo)(?:owner|org|organi[sz]ation|user)$/i);
  const name = valueAt(/repo(?:sitory)?(?:[-_]?name)?$/i);
  return owner && name ? [`${owner}/${name}`] : [];
}

/** Returns the author that a second frontmatter block names, which a re-host may have put its own block above. */
export function authorInFields({ writtenFields }: SkillDocument): string | null {
  const authors = writtenFields().fields.filter(
    ({ keys, hasFields }) => keys.length === 1 && AUTHOR_KEY.test(keys[0] ?? "") && !hasFields,
  );
  return (
    authors
      .at(-1)
      ?.value.replace(/^[-[\s"']+|["'\]]+$/g, "")
      .split("\n")[0]
      ?.slice(0, 120) || null
  );
}
