import { isGitFailure } from "../../clients/git/run.js";
import { decodeOutline, type Outline, outlineOf } from "../../rules/family/outline.js";
import type { Limits } from "../../rules/limits.js";
import { parseSkill } from "../../rules/skill/document.js";
import { decode } from "../../support/decode.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Lead } from "../database/run/works.js";
import type { Open } from "../sources/plan.js";

const VERSIONS_A_SKILL = 6;
const MAX_VERSIONS_READ = 1500;

/** Returns a function that reads the outlines of older versions from a repository's history. No text is kept. */
export function olderOutlineReader(db: RunDb, open: Open, limits: Limits): (skills: Lead[]) => Promise<Outline[][]> {
  let last: { repository: number; outlines: Outline[][] } | undefined;
  const read = async (skills: Lead[], repository: number): Promise<Outline[][]> => {
    const shown = skills.map((skill) =>
      db.decisions.of(skill.candidate)?.hidden === "removed" ? [] : db.works.versionsOf(skill),
    );
    const blobs = shown.map((versions) => evenlySpaced(versions.slice(0, -1)).map(({ blob }) => blob));
    const wanted = blobs.flat().slice(0, MAX_VERSIONS_READ);
    if (wanted.length === 0) return [];
    const contents = await open(db.repositories.at(repository)).read(wanted, limits.skillBytes).catch(withoutHistory);
    return skills.map((skill, at) => {
      const { language } = decodeOutline(Buffer.from(skill.outline, "base64")) as Outline;
      return (blobs[at] ?? []).flatMap((blob) => {
        const text = decode(contents.get(blob) ?? Buffer.alloc(0)).text;
        const document = parseSkill(text, limits);
        return document.name ? outlineOf(document, document.name, language) : [];
      });
    });
  };
  return async (skills) => {
    const repository = skills[0]?.repository ?? 0;
    if (last?.repository !== repository) last = { repository, outlines: await read(skills, repository) };
    return last.outlines;
  };
}

function evenlySpaced<Item>(items: Item[]): Item[] {
  const step = Math.ceil(items.length / VERSIONS_A_SKILL);
  return items.filter((_, at) => at % step === 0);
}

/** Older versions are only more evidence, and a partial clone may lack them. */
function withoutHistory(error: unknown): Map<string, Buffer> {
  if (!isGitFailure(error)) throw error;
  return new Map();
}
