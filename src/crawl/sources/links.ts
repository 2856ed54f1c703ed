import type { LocalRepository } from "../../clients/git/repository.js";
import { isSkillFile } from "../../rules/identity.js";
import { decodePath } from "../../support/text.js";

// What the address of a page on a forge says beyond its repository: a branch, a tag or a commit, and a folder.

/** Where in a repository a list points. */
export interface Pin {
  /** A branch, a tag or a commit. If `hasPath`, a path follows it, and only the repository's refs tell where that starts. */
  ref: string;
  hasPath?: boolean | undefined;
}

export interface Page {
  pin?: Pin | undefined;
  path?: string | undefined;
}

/** The first part of a page's path, on GitHub, GitLab, Gitea and Bitbucket. */
const PAGE = /^(?:-\/)?(tree|blob|raw|blame|src(?:\/(?:branch|tag|commit))?|commits?|releases\/tag)\/(.+)$/;
const PAGE_START = /^(https?:\/\/[^/]+\/[^/]+\/.+?)\/((?:-\/)?(?:tree|blob|raw|src|commits?)\/.+)$/;

/** Cuts the address of a page on another forge into its repository's and the rest. */
export function splitPage(url: string): { repository: string; page: Page } {
  const [, base = url, query = "", fragment = ""] = /^([^?#]*)(\?[^#]*)?#?(.*)$/s.exec(url) ?? [];
  const [, repository = base, rest = ""] = PAGE_START.exec(base) ?? [];
  return { repository, page: rest ? pageAt(rest) : pageInQuery(query, /^readme/i.test(fragment) ? "" : fragment) };
}

/** `rest` is what follows the repository in the address. */
export function pageAt(rest: string): Page {
  const [, kind, after] = PAGE.exec(rest) ?? [];
  if (!kind || !after) return {};
  const parts = after.split("/").filter(Boolean).map(decodePath);
  const isFile = ["blob", "raw", "blame"].includes(kind);
  if (isFile && parts.length > 1 && !isSkillFile(parts.at(-1) ?? "")) parts.pop();
  return { pin: { ref: parts.join("/").replace(/^refs\/(?:heads|tags)\//, ""), hasPath: true } };
}

/** Azure Repos writes a branch as `version=GBmain`, a tag with GT and a commit with GC. */
function pageInQuery(query: string, fragment: string): Page {
  const asked = new URLSearchParams(query);
  const written = asked.get("version")?.replace(/^G[BTC]/, "") ?? asked.get("ref") ?? asked.get("at") ?? fragment;
  const ref = written.replace(/^refs\/(?:heads|tags)\//, "");
  return { pin: ref ? { ref } : undefined, path: asked.get("path") ?? undefined };
}

/** The commit that a pin names, and the path that follows it. Null if the repository has no such ref. */
export async function resolvePin(
  { ref, hasPath }: Pin,
  git: LocalRepository,
  refs: () => Promise<Map<string, string>>,
): Promise<{ commit: string; path: string } | null> {
  const parts = ref.split("/");
  const lengths = hasPath ? parts.map((_, at) => parts.length - at) : [parts.length];
  for (const length of lengths) {
    const name = parts.slice(0, length).join("/");
    const known = name === "HEAD" ? await git.head() : (await refs()).get(name);
    // A tag or an id may name a tree or a file, which is no pin.
    const id = known ?? (/^[0-9a-f]{7,64}$/.test(name) ? name : undefined);
    const commit = id && (await git.commitNamed(id));
    if (commit) return { commit, path: parts.slice(length).join("/") };
  }
  return null;
}
