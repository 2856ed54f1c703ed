import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, posix, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { type Address, nameFromPath, type Place, parseRemote } from "../../clients/git/address.js";
import { gitDirOf, pathOfFileUrl, repositoryRoot } from "../../clients/git/local.js";
import { LocalRepository } from "../../clients/git/repository.js";
import type { GitOptions } from "../../clients/git/run.js";
import { decode } from "../../support/decode.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { isFolder } from "../../support/files.js";
import { plural, shorten } from "../../support/text.js";
import { type Page, type Pin, pageAt, splitPage } from "./links.js";
import { type Listed, parseList } from "./list.js";

/** A part of a repository: the first of these paths that holds skills, or the skill whose folder has this name. */
export type Part = { paths: string[] } | { name: string };

export interface ListedPlace extends Place {
  part?: Part | undefined;
  pin?: Pin | undefined;
  /** The remotes of a clone besides its origin. Its commits may have come from any of them. */
  otherRemotes?: Address[];
  /** It is a clone that was made with a key or a password, as one of a private repository must be. */
  isAuthenticated?: boolean | undefined;
}

/** A folder on this machine, or an address. */
type Found = { at: string | Address; part?: Part | undefined; pin?: Pin | undefined };

const OWNER_AND_NAME = /^[A-Za-z0-9][\w-]*\/(?!\.+$)[\w.-]+$/;
/** Pages of a forge that look like owner/name. */
const NO_OWNER = /^(?:topics|orgs|sponsors|marketplace|features|settings|users|apps|collections|user-attachments)\//;
const MAX_FOLDER_DEPTH = 4;
const MAX_LIST_BYTES = 64 * 1024 * 1024;
const SKIPPED_SHOWN = 10;
const FORMS = "a git repository, a folder of them, a git URL, owner/name, a file that lists such, or a GitSkills table";

/** Turns what `--from` was given into repositories. `server` is where `owner/name` lives. */
export async function resolvePlaces(written: string[], server: string, options: GitOptions): Promise<ListedPlace[]> {
  const finder = new Finder(server, options);
  const places: ListedPlace[] = [];
  for (const text of written) {
    const found = finder.expand({ where: "", text }, process.cwd(), []);
    if (typeof found === "string")
      throw new UsageError(`The source "${withoutSecrets(text)}" ${found}. Give ${FORMS}.`);
    for (const { at, part, pin } of found)
      places.push({
        ...(typeof at === "string" ? await describeLocal(at, options) : { ...at, gitDir: null }),
        part,
        pin,
      });
  }
  return places;
}

class Finder {
  constructor(
    private readonly server: string,
    private readonly options: GitOptions,
  ) {}

  /** The repositories that an item names, or why it names none. */
  expand(item: Listed, base: string, lists: string[]): Found[] | string {
    if (item.skipped) return `is left out: ${item.skipped}`;
    if (item.isOwn) return ownRepository(item.paths ?? ["."], base);
    const { text } = item;
    const part = partNamedBy(item);
    const pin = item.ref ? { ref: item.ref } : undefined;
    const path = /^(?:git\+)?file:/.test(text)
      ? pathOfFileUrl(text.replace(/^git\+/, ""))
      : resolve(base, text.replace(/^~(?=\/)/, homedir()));
    if (path && text && existsSync(path))
      return isFolder(path) ? repositoriesBelow(path, { part, pin }) : this.#read(path, lists);
    // What follows an address on its line is a remark.
    const remote = this.#onServer(lists.length > 0 ? text.replace(/[\s,;].*/s, "") : text, item.isLink === true);
    if (!remote) return item.isLink ? "is no link to a repository" : "was not found";
    return [{ at: remote.at, part: part ?? remote.part, pin: pin ?? remote.pin }];
  }

  #read(file: string, lists: string[]): Found[] | string {
    if (lists.includes(file)) return "lists itself";
    const stats = statSync(file);
    const items = stats.size <= MAX_LIST_BYTES ? parseList(decode(readFileSync(file)).text, file) : null;
    if (!items) return "is no list: as JSON, it must be a skills-lock.json or a marketplace.json";
    const found: Found[][] = [];
    const skipped: string[] = [];
    for (const item of items) {
      const result = this.expand(item, dirname(file), [...lists, file]);
      if (typeof result === "string")
        skipped.push(`${item.where}: "${shorten(withoutSecrets(item.text), 80)}" ${result}`);
      else found.push(result);
    }
    const more = skipped.length > SKIPPED_SHOWN ? [`and ${skipped.length - SKIPPED_SHOWN} more`] : [];
    const shown = [...skipped.slice(0, SKIPPED_SHOWN), ...more].join("; ");
    if (found.length === 0) return `lists no repository${shown ? ` (${shown})` : ""}`;
    if (skipped.length > 0)
      this.options.onProgress?.({
        type: "warning",
        message: `${file}: skipped ${plural(skipped.length, "line")}. ${shown}.`,
      });
    return found.flat();
  }

  #onServer(written: string, isLink: boolean): (Found & { at: Address }) | null {
    // In a page of links, what follows a # is a place on the repository's page and no branch.
    const url = this.#toUrl(isLink ? written.replace(/(?<!\.git)#.*/, "") : written);
    const isOnForge = url.startsWith(`${this.server}/`) || /^https?:\/\/(?:www\.)?github\.com\//i.test(url);
    if (!isOnForge && isLink && !/\.git\/?(?:#|$)/.test(url)) return null;
    if (!isOnForge) {
      const { repository, page } = splitPage(url);
      return foundAt(parseRemote(repository), page);
    }
    const server = url.startsWith(`${this.server}/`) ? this.server : "https://github.com";
    const [owner, name = "", ...page] = url
      .replace(/^https?:\/\/www\./i, "https://")
      .replace(/^http:(?=\/\/github)/i, "https:")
      .slice(server.length + 1)
      .replace(/[?#].*/, "")
      .split("/");
    const repository = `${owner}/${name.replace(/\.git$/, "")}`;
    if (!OWNER_AND_NAME.test(repository) || NO_OWNER.test(repository)) return null;
    const inAddress = page.some(Boolean) ? pageAt(page.join("/")) : splitPage(url).page;
    return foundAt(parseRemote(`${server}/${owner}/${name}`), inAddress);
  }

  #toUrl(written: string): string {
    const [name = "", ref] = written.split("#");
    const short = name.replace(/\/$/, "").replace(/\.git$/, "");
    if (OWNER_AND_NAME.test(short)) return `${this.server}/${short}.git${ref ? `#${ref}` : ""}`;
    const { host, protocol, hostname } = new URL(this.server);
    if (written.startsWith(`${host}/`)) return `${protocol}//${written}`;
    const url = written
      .replace(/^(?=(?:www\.)?github\.com\/)/i, "https://")
      .replace(/^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)/i, "https://github.com/$1/raw");
    // A server on this machine can only be a mirror of GitHub, or a stand-in for it.
    const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(hostname);
    return isLocal ? url.replace(/^https?:\/\/(?:www\.)?github\.com(?=\/)/i, this.server) : url;
  }
}

function foundAt(at: Address | null, { pin, path }: Page): (Found & { at: Address }) | null {
  return at && { at, pin, part: partOf([path ?? "."]) };
}

function partNamedBy({ paths, name }: Listed): Part | undefined {
  if (paths) return partOf(paths);
  return name ? { name } : undefined;
}

/** Undefined if the first reading is the whole repository. */
export function partOf(readings: string[]): Part | undefined {
  const paths = readings.map((path) => posix.normalize(path).replace(/^\/|\/$/g, "") || ".");
  return paths[0] === "." ? undefined : { paths };
}

/** A marketplace's paths start above the hidden folder that it is kept in. */
function ownRepository(paths: string[], base: string): Found[] | string {
  const start = base.replace(/[/\\](?:\.[\w-]+-plugin|\.[\w-]+[/\\]plugins?)$/, "");
  const root = repositoryRoot(start);
  if (!root) return "is relative, and the file lies in no git repository";
  const prefix = relative(root, start).split(sep).join("/");
  return [{ at: root, part: partOf(paths.map((path) => posix.join(prefix, path))) }];
}

function withoutSecrets(text: string): string {
  return text.replace(/\/\/[^/]*@/, "//");
}

function repositoriesBelow(folder: string, where: Omit<Found, "at">): Found[] | string {
  const found = findRepositories(folder, MAX_FOLDER_DEPTH).map((at) => ({ at, ...where }));
  return found.length > 0 ? found : "holds no git repository";
}

function findRepositories(folder: string, depth: number): string[] {
  if (gitDirOf(folder)) return [folder];
  if (depth === 0) return [];
  return readdirSync(folder)
    .filter((name) => name !== "node_modules" && name !== ".cache")
    .sort()
    .map((name) => join(folder, name))
    .filter(isFolder)
    .flatMap((path) => findRepositories(path, depth - 1));
}

async function describeLocal(folder: string, options: GitOptions): Promise<ListedPlace> {
  const gitDir = gitDirOf(folder) ?? folder;
  const { origin, others } = await new LocalRepository(gitDir, options).remotes().catch((error: unknown) => {
    options.signal?.throwIfAborted();
    throw new UsageError(`git cannot read ${folder} (${messageOf(error)}). Repair it or leave it out.`);
  });
  const address = origin ? parseRemote(origin) : null;
  const otherRemotes = await serversBehind(
    address ? others : [...(origin ? [origin] : []), ...others],
    folder,
    new Set(),
    options,
  );
  if (address)
    return { ...address, gitDir, otherRemotes, isAuthenticated: !/^(?:https?|git):\/\/[^/@]+\//.test(origin ?? "") };
  const named = pathOfFileUrl(origin ?? "") ?? resolve(folder, origin ?? "");
  return {
    host: "local",
    repository: nameFromPath(named),
    remote: pathToFileURL(realpathSync(folder)).href,
    gitDir,
    otherRemotes,
  };
}

/** A clone of a clone has its commits from wherever that one has them. A local remote that cannot be read stands for itself. */
async function serversBehind(
  remotes: string[],
  base: string,
  seen: Set<string>,
  options: GitOptions,
): Promise<Address[]> {
  const servers: Address[] = [];
  for (const remote of remotes) {
    const address = parseRemote(remote);
    const folder = pathOfFileUrl(remote) ?? resolve(base, remote);
    if (address) servers.push(address);
    if (address || seen.has(folder)) continue;
    const gitDir = gitDirOf(folder);
    const own = gitDir && (await new LocalRepository(gitDir, options).remotes().catch(() => null));
    const further = own ? [...(own.origin ? [own.origin] : []), ...own.others] : [];
    if (!own) servers.push({ host: "local", repository: nameFromPath(folder), remote: pathToFileURL(folder).href });
    servers.push(...(await serversBehind(further, folder, seen.add(folder), options)));
  }
  return servers;
}
