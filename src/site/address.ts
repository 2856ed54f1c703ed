import ipaddr from "ipaddr.js";
import type { Endpoints } from "../clients/github/endpoints.js";
import { pageAt } from "../crawl/sources/links.js";
import { HttpError } from "./http-error.js";

const NAME = /^([A-Za-z0-9][\w-]{0,99}\/(?!\.+(?:\/|$))[\w.-]{1,100}?)(?:\.git)?(?:\/(.*))?$/;

/** Only `owner/name` is taken from what a visitor wrote. The address that is fetched is built anew from `server`. */
export function parseAddress(
  written: string,
  { server, raw }: Pick<Endpoints, "server" | "raw">,
): { repository: string; tree: string | null } {
  const { host } = new URL(server);
  const text = written
    .trim()
    .replace(/[?#].*/s, "")
    .replace(/^(?:https?:\/\/)?(?:www\.)?/i, (start) => (start.includes("/") ? "//" : ""));
  const rawStart = `${raw.replace(/^https?:/, "")}/`;
  const starts = [rawStart, rawStart.slice(2), `//${host}/`, `${host}/`, `git@${host}:`];
  const start = starts.find((each) => text.toLowerCase().startsWith(each)) ?? "";
  const [, repository, rest = ""] = NAME.exec(text.slice(start.length)) ?? [];
  if (!repository)
    throw new HttpError(
      400,
      "invalid_address",
      `Give the address of a public repository on ${host}, such as ${server}/owner/name.`,
    );
  const isRaw = raw !== server && starts.slice(0, 2).includes(start);
  return { repository, tree: pageAt(isRaw ? `raw/${rest}` : rest).pin?.ref ?? null };
}

/** One household has a whole IPv6 /64, so that counts as one client. */
export function clientOf(ip: string): string {
  if (!ipaddr.isValid(ip)) return ip;
  const address = ipaddr.process(ip);
  return address instanceof ipaddr.IPv6
    ? address.toNormalizedString().split(":").slice(0, 4).join(":")
    : address.toString();
}
