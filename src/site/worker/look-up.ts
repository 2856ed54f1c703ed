import type { LocalRepository } from "../../clients/git/repository.js";
import { remoteOn } from "../../clients/github/endpoints.js";
import { resolvePin } from "../../crawl/sources/links.js";
import { identityOf, type RepositoryIdentity, skillId } from "../../rules/identity.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { SkillRef } from "../../rules/target.js";
import type { TreeFile } from "../../rules/tree-file.js";
import { folderNameOf } from "../../scan/subjects.js";
import { lazy } from "../../support/collections.js";
import { shorten } from "../../support/text.js";
import type { CloneCache } from "../clone-cache.js";
import type { SiteStore } from "../database/store.js";
import { type HttpError, removed, unsupported } from "../http-error.js";
import type { BoardSkill, LookupInput, LookupResult } from "../records.js";
import { documentOf, reconcile, skillsIn } from "./reconcile.js";

/** Enough for any name. Parsing more, for hundreds of files, would hold up requests. */
const NAME_BYTES = 8192;

interface LookupDeps {
  store: SiteStore;
  repositories: CloneCache;
  most: number;
  signal: AbortSignal;
}

/** Pins a repository, brings its rows up to date, and lists its skills. `wanted` are the rows to check now. */
export async function lookUp(
  { place, tree, recheck, isSweep }: LookupInput,
  { store, repositories, most, signal }: LookupDeps,
): Promise<{ listing: LookupResult; wanted: BoardSkill[] }> {
  const facts = await repositories.admit(place, signal);
  const identity = identityOf(facts);
  const rulings = await store.rulingsFor(identity);
  if (rulings.drops(identity)) throw removed();
  return repositories.use(identity, signal, async (repository) => {
    const head = await repository.head();
    const files = head ? await repository.files(head) : [];
    const remote = remoteOn(repositories.endpoints, identity.repository);
    const stale = await reconcile(store, repository, { identity, remote, commit: head ?? "", files });
    if (!head) throw noSkill("");
    store.heads.see(identity, head, facts.createdAt ?? null, store.now());
    const about = { place: identity, repository: identity.repository };
    const unlisted = { ...about, commit: head, skills: [], more: 0 };
    if (recheck) return { listing: unlisted, wanted: [rowOf(store, recheck)] };
    if (isSweep) return { listing: unlisted, wanted: stale };

    const { commit, folder, ref } = await pinOf(tree, repository, head, facts.defaultBranch);
    const allowed = allowedIn(commit === head ? files : await repository.files(commit), folder, identity, rulings);
    const skills = await named(allowed.slice(0, most), repository, identity);
    return { listing: { ...about, commit, ref, skills, more: allowed.length - skills.length }, wanted: [] };
  });
}

function allowedIn(
  files: TreeFile[],
  folder: string,
  identity: RepositoryIdentity,
  rulings: Rulings,
): (TreeFile & { id: string })[] {
  const found = skillsIn(files)
    .filter(({ path }) => `${path}/`.startsWith(folder))
    .map((file) => ({ ...file, id: skillId(identity, file.path) }));
  if (found.length === 0) throw noSkill(folder);
  // A text that only repeats a removed one is listed, since its check may show that it is the original.
  const isNamed = (skill: SkillRef & { blob: string }): boolean =>
    rulings.drops({ ...skill, blob: undefined }) && rulings.drops(skill);
  const allowed = found.filter(({ id, path, blob }) => !isNamed({ ...identity, id, path, blob }));
  if (allowed.length === 0) throw removed();
  return allowed;
}

function rowOf(store: SiteStore, id: string): BoardSkill {
  const row = store.skills.follow(id);
  if (!row) throw unsupported("gone", "The skill is no longer in its repository, so it has left the board.");
  return row;
}

async function pinOf(
  tree: string | null,
  repository: LocalRepository,
  head: string,
  defaultBranch = "main",
): Promise<{ commit: string; folder: string; ref?: string | undefined }> {
  if (tree === null) return { commit: head, folder: "" };
  const onDefault = [defaultBranch, "HEAD", head].find((name) => `${tree}/`.startsWith(`${name}/`));
  if (onDefault) return { commit: head, folder: `${tree}/`.slice(onDefault.length + 1) };
  const pin = await resolvePin(
    { ref: tree, hasPath: true },
    repository,
    lazy(() => repository.refs()),
  );
  if (!pin)
    throw unsupported(
      "unknown_ref",
      `The repository has no such branch, tag or commit. Its default branch is ${defaultBranch}.`,
    );
  const ref = pin.path ? tree.slice(0, -pin.path.length - 1) : tree;
  return { commit: pin.commit, folder: pin.path && `${pin.path}/`, ref };
}

async function named(
  files: (TreeFile & { id: string })[],
  repository: LocalRepository,
  identity: RepositoryIdentity,
): Promise<LookupResult["skills"]> {
  const texts = await repository.read(
    files.map(({ blob }) => blob),
    DEFAULT_LIMITS.skillBytes,
  );
  return files.map(({ id, path, blob }) => {
    const { name } = documentOf(texts.get(blob), NAME_BYTES);
    return { id, path, name: shorten(name ?? folderNameOf({ ...identity, id, path }), 200) };
  });
}

function noSkill(folder: string): HttpError {
  return unsupported(
    "no_skill",
    folder
      ? "There is no SKILL.md in that folder. Check its spelling, or give the repository alone to see all of its skills."
      : "There is no SKILL.md in the repository. A skill is a folder with such a file: push one, or give the address of the branch that has it.",
  );
}
