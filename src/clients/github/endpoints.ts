import { UsageError } from "../../support/errors.js";

export interface Endpoints {
  /** Without a port, since it goes into ids. */
  host: string;
  api: string;
  graphql: string;
  server: string;
  raw: string;
}

/** Whichever of the variables are set decide the rest, so that a token never goes to a host it was not made for. */
export function endpointsFrom(env: NodeJS.ProcessEnv): Endpoints {
  const [givenApi, givenGraphql, givenServer, givenRaw] = ["API", "GRAPHQL", "SERVER", "RAW"].map((name) =>
    urlIn(env, `GITHUB_${name}_URL`),
  );
  const anchor = givenApi ?? givenGraphql?.replace(/\/graphql$/, "").replace(/\/api$/, "/api/v3");
  const server = givenServer ?? anchor?.replace(/\/api\/v3$/, "").replace("://api.", "://") ?? "https://github.com";
  const host = new URL(server).hostname;
  const isCloud = host === "github.com" || host.endsWith(".ghe.com");
  const api = anchor ?? (isCloud ? `https://api.${host}` : `${server}/api/v3`);
  const graphql = givenGraphql ?? `${api.replace(/\/v3$/, "")}/graphql`;
  if (new URL(api).hostname !== new URL(graphql).hostname) {
    throw new UsageError("GITHUB_API_URL and GITHUB_GRAPHQL_URL name different hosts. Set both to the token's host.");
  }
  const rawHost = host === "github.com" ? "raw.githubusercontent.com" : `raw.${host}`;
  const raw = givenRaw ?? (isCloud ? `https://${rawHost}` : `${server}/raw`);
  return { host, api, graphql, server, raw };
}

export function remoteOn({ server }: Endpoints, repository: string): string {
  return `${server}/${repository}.git`;
}

function urlIn(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  if (!/^https?:\/\//.test(value) || !URL.canParse(value))
    throw new UsageError(`${name} must be a URL that starts with https://.`);
  const { origin, pathname } = new URL(value);
  return origin + pathname.replace(/\/+$/, "");
}
