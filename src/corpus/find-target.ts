import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import { readCandidates, type Version } from "../format/version.js";
import { ownerOf } from "../rules/identity.js";
import { namesByName } from "../rules/rulings/ruling.js";
import { formatTarget, keysOfSkill, keysOfTarget, type SkillRef, type Target } from "../rules/target.js";
import { compareText, unique } from "../support/collections.js";

type KnownSkill = SkillRef & { path: string; name?: string };

const SUGGESTIONS = 3;

async function* skillsIn(versions: Version[]): AsyncGenerator<KnownSkill> {
  for (const version of versions) {
    yield* version.manifest.entries;
    yield* readCandidates(version);
  }
}

/**
 * Authors write `owner/repo/skill-name`, wherever the skill lies. Returns a target for each folder that holds a skill
 * of that name, or the target as it is if it is a path that the corpus knows, or nothing fits.
 */
export async function resolveSkillName(target: Target, versions: () => Promise<Version[]>): Promise<Target[]> {
  if (target.kind !== "repository" || !target.path || target.path.includes("/")) return [target];
  const exact = keysOfTarget(target);
  const paths: string[] = [];
  for await (const skill of skillsIn(await versions())) {
    const keys = keysOfSkill(skill);
    if (exact.some((key) => keys.includes(key))) return [target];
    const folder = posix.dirname(skill.path);
    if (namesByName(target, skill)) paths.push(folder === "." ? skill.path : folder);
  }
  return paths.length > 0 ? unique(paths).map((path) => ({ ...target, path })) : [target];
}

/** Returns the known targets of the same kind that are spelt most like this one. */
export async function nearestTargets(target: Target, versions: Version[]): Promise<string[]> {
  const written = formatTarget(target).toLowerCase();
  const distances = new Map<string, number>();
  for await (const { id = "", repository, path } of skillsIn(versions)) {
    const folder = posix.dirname(path);
    const spellings = {
      id: [id],
      owner: [ownerOf(repository)],
      repository: [repository],
      skill: [`${repository}/${folder}`, `${repository}/${posix.basename(folder)}`],
    };
    const [shown = "", ...others] = spellings[target.kind === "repository" && target.path ? "skill" : target.kind];
    const least =
      distances.get(shown) ?? Math.min(...[shown, ...others].map((each) => distance(written, each.toLowerCase())));
    if (least <= written.length / 2) distances.set(shown, least);
  }
  return [...distances]
    .sort(([a, far], [b, near]) => far - near || compareText(a, b))
    .slice(0, SUGGESTIONS)
    .map(([name]) => name);
}
