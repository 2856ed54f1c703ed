import { decodePath, encodePath } from "../../support/text.js";

export interface Address {
  host: string;
  /** `owner/name`. Subgroups go into the name, as in `group/subgroup--name`. */
  repository: string;
  /** What anyone can fetch: no credentials, and HTTPS in place of SSH. */
  remote: string;
}

/** A repository to read. `gitDir` is set when it is on this machine. */
export interface Place extends Address {
  gitDir: string | null;
}

const SCP_FORM = /^(?:[\w.-]+@)?([\w-][\w.-]+):(?!:|\/\/)\/?(\S+)$/;

/** Null for anything but the URL of a repository on a server. */
export function parseRemote(written: string): Address | null {
  const text = written.replace(/^git\+/, "").replace(SCP_FORM, "ssh://$1/$2");
  if (!URL.canParse(text)) return null;
  const url = new URL(text);
  if (!["https:", "http:", "git:", "ssh:"].includes(url.protocol) || !/^[\w[]/.test(url.hostname)) return null;
  const path = url.pathname.replace(/\/+$/, "");
  if (!path) return null;
  const origin = url.protocol === "ssh:" ? `https://${url.hostname}` : `${url.protocol}//${url.host}`;
  const host = url.hostname.toLowerCase().replace(/^www\./, "");
  const [owner, ...rest] = decodePath(path)
    .split("/")
    .filter((part) => part && !/^(?:_git|scm|git)$/.test(part));
  const flat = rest.length > 1 ? `${owner}/${rest.join("--")}` : `${host}${decodePath(path)}`;
  return { host, repository: nameFromPath(flat), remote: origin + path };
}

export function nameFromPath(path: string): string {
  const parts = path
    .replace(/[/\\]?\.git[/\\]?$/, "")
    .split(/[/\\]/)
    .filter(Boolean);
  return ["local", "local", ...parts].slice(-2).join("/");
}

/** Where a person can see a file at a commit. */
export function webUrl(remote: string, commit: string, path: string): string {
  if (remote.startsWith("file:")) return `${remote}#${commit}:${encodePath(path)}`;
  return `${remote.replace(/^git:/, "https:").replace(/\.git$/, "")}/blob/${commit}/${encodePath(path)}`;
}
