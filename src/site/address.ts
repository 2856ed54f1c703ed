import ipaddr from "ipaddr.js";
import { decodePath } from "../support/text.js";
import { HttpError } from "./http-error.js";

const NAME = /^([A-Za-z0-9][\w-]{0,99}\/(?!\.+(?:\/|$))[\w.-]{1,100}?)(?:\.git)?(?:\/(?:tree|blob)\/(.+?))?\/?$/;

/** Only `owner/name` is taken from what a visitor wrote. The address that is fetched is built anew from `server`. */
export function parseAddress(written: string, server: string): { repository: string; tree: string | null } {
  const { host } = new URL(server);
  const text = written
    .trim()
    .replace(/[?#].*/s, "")
    .replace(/^(?:https?:\/\/)?(?:www\.)?/i, (start) => (start.includes("/") ? "//" : ""));
  const start = [`//${host}/`, `${host}/`, `git@${host}:`].find((each) => text.toLowerCase().startsWith(each)) ?? "";
  const [, repository, tree] = NAME.exec(text.slice(start.length)) ?? [];
  if (!repository)
    throw new HttpError(
      400,
      "invalid_address",
      `Give the address of a public repository on ${host}, such as ${server}/owner/name.`,
    );
  return { repository, tree: tree ? decodePath(tree) : null };
}

/** One household has a whole IPv6 /64, so that counts as one client. */
export function clientOf(ip: string): string {
  if (!ipaddr.isValid(ip)) return ip;
  const address = ipaddr.process(ip);
  return address instanceof ipaddr.IPv6
    ? address.toNormalizedString().split(":").slice(0, 4).join(":")
    : address.toString();
}
