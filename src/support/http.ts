import { createRequire } from "node:module";
import type { Dispatcher } from "undici";
import { lazy } from "./collections.js";
import { TOOL } from "./package-files.js";
import { withDeadline } from "./retry.js";

export const USER_AGENT = `${TOOL.name}/${TOOL.version}`;

const require = createRequire(import.meta.url);
/** The library takes a tenth of a second to load, which work on local files is spared. */
export const undici = lazy((): typeof import("undici") => require("undici"));

export interface HttpOptions {
  env: NodeJS.ProcessEnv;
  requestSeconds: number;
  signal?: AbortSignal | undefined;
}

/** It honours the proxy variables, which Node's own fetch ignores. */
export function dispatcherFor(env: NodeJS.ProcessEnv): Dispatcher {
  return new (undici().EnvHttpProxyAgent)({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY,
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY,
    noProxy: env.no_proxy ?? env.NO_PROXY,
  });
}

/** One GET for a short answer, with no retry. `url` is where redirects led. Null if nothing answered. */
export async function askOnce(
  address: string,
  headers: Record<string, string>,
  { env, requestSeconds, signal }: HttpOptions,
): Promise<{ status: number; url: string; text: string } | null> {
  const dispatcher = dispatcherFor(env);
  try {
    return await withDeadline(requestSeconds, signal, async (deadline) => {
      const init = { dispatcher, signal: deadline, headers: { "user-agent": USER_AGENT, ...headers } };
      const reply = await undici().fetch(address, init);
      return { status: reply.status, url: reply.url, text: await startOf(reply.body ?? []) };
    });
  } catch {
    signal?.throwIfAborted();
    return null;
  } finally {
    await dispatcher.destroy();
  }
}

const MAX_ANSWER_BYTES = 256 * 1024;

async function startOf(body: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<string> {
  let start = Buffer.alloc(0);
  for await (const chunk of body) {
    start = Buffer.concat([start, chunk]);
    if (start.length > MAX_ANSWER_BYTES) break;
  }
  return start.toString();
}
