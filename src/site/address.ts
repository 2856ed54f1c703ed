import { isIPv6 } from "node:net";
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
  const address = ip.replace(/^::ffff:(?=\d+\.)|%.*/gi, "");
  if (!isIPv6(address)) return address;
  const [before = [], after = []] = new URL(`http://[${address}]`).hostname
    .slice(1, -1)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  return [...before, ...Array(8 - before.length - after.length).fill("0"), ...after].slice(0, 4).join(":");
}
