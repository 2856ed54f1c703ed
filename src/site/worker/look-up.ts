import { posix } from "node:path";
import { identityOf, skillId } from "../../rules/identity.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { isSafePath, Tree } from "../../rules/package.js";
import { readFrontmatter } from "../../rules/skill/frontmatter.js";
import { isRegular } from "../../rules/tree-file.js";
import { decode } from "../../support/decode.js";
import { shorten } from "../../support/text.js";
import type { CloneCache } from "../clone-cache.js";
import type { SiteStore } from "../database/store.js";
import { removed, unsupported } from "../http-error.js";
import type { LookupInput, LookupResult } from "../records.js";

/** Enough for any name. Parsing more, for hundreds of files, would hold up requests. */
const FRONTMATTER_BYTES = 8192;

/** Pins a repository's default branch, and lists its skills. */
export async function lookUp(
  { place, tree }: LookupInput,
  {
    store,
    repositories,
    most,
    signal,
  }: { store: SiteStore; repositories: CloneCache; most: number; signal: AbortSignal },
): Promise<LookupResult> {
  const facts = await repositories.admit(place.repository, signal);
  const identity = identityOf(facts);
  const policy = await store.policyFor(identity);
  if (policy.drops(identity)) throw removed();
  return repositories.use(identity, signal, async (repository) => {
    const commit = await repository.head();
    const all = commit ? new Tree(await repository.files(commit)).skills() : [];
    const folder = folderIn(tree, [facts.defaultBranch ?? "main", "HEAD", commit ?? "HEAD"]);
    const found = all
      .filter((file) => isRegular(file) && isSafePath(file.path) && `${file.path}/`.startsWith(folder))
      .map((file) => ({ ...file, id: skillId(identity, file.path) }));
    const allowed = found.filter(({ id, path }) => !policy.drops({ ...identity, id, path }));
    if (found.length > 0 && allowed.length === 0) throw removed();
    if (!commit || found.length === 0)
      throw unsupported("no_skill", `There is no SKILL.md ${folder ? "in that folder" : "in the repository"}.`);
    const listed = allowed.slice(0, most);
    const texts = await repository.read(
      listed.map(({ blob }) => blob),
      DEFAULT_LIMITS.skillBytes,
    );
    const skills = listed.map(({ id, path, blob }) => {
      const { text } = decode(texts.get(blob)?.subarray(0, FRONTMATTER_BYTES) ?? Buffer.alloc(0));
      const { name } = readFrontmatter(text, { maxBytes: FRONTMATTER_BYTES, lenient: true });
      return { id, path, name: shorten(name ?? posix.basename(posix.dirname(`${identity.repository}/${path}`)), 200) };
    });
    return { place: identity, repository: identity.repository, commit, skills, more: allowed.length - skills.length };
  });
}

/** Anyone can submit, so another branch or an old commit must not be able to set a skill's score. */
function folderIn(tree: string | null, refs: string[]): string {
  if (tree === null) return "";
  const ref = refs.find((name) => `${tree}/`.startsWith(`${name}/`));
  if (ref === undefined)
    throw unsupported(
      "other_branch",
      `Only the default branch, ${refs[0]}, is checked. Give an address on that branch.`,
    );
  return `${tree}/`.slice(ref.length + 1);
}
