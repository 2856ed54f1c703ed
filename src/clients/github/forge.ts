import { z } from "zod";
import { tryParseJson } from "../../support/validate.js";
import type { Forge, Visibility } from "../git/access.js";
import type { GitOptions } from "../git/run.js";
import { endpointsFrom } from "./endpoints.js";
import { lookForToken } from "./token.js";

const repository = z.object({ private: z.boolean() });

/** The configured GitHub, as git needs it. Nothing is asked and no token is looked for until git is refused. */
export function forgeFrom(options: GitOptions): Forge {
  const { api, server, host } = endpointsFrom(options.env);
  let found: Promise<string | null> | undefined;
  const token = (): Promise<string | null> => {
    found ??= lookForToken(host, options.env);
    return found;
  };
  const ask = async (url: string, credential: string | null): Promise<Visibility> => {
    const { askOnce } = await import("../../support/http.js");
    const name = url.slice(server.length + 1).replace(/\.git$/, "");
    const answer = await askOnce(
      `${api}/repos/${name}`,
      credential ? { authorization: `token ${credential}` } : {},
      options,
    );
    if (!answer) return "unknown";
    if (answer.status === 200) return visibilityIn(answer.text);
    if ([404, 410, 451].includes(answer.status) || /access blocked/i.test(answer.text)) return "gone";
    return credential ? ask(url, null) : "unknown";
  };
  return { server, token, visibility: async (url) => ask(url, await token()) };
}

function visibilityIn(text: string): Visibility {
  const found = repository.safeParse(tryParseJson(text)).data;
  if (!found) return "unknown";
  return found.private ? "private" : "public";
}
