import { SkillcorpusError } from "../../support/errors.js";
import { runProcess } from "../../support/process.js";

/** As with `gh`, a token for github.com never goes to an Enterprise server. A server on this machine takes either. */
function variablesFor(host: string): string[] {
  const cloud = ["GH_TOKEN", "GITHUB_TOKEN"];
  const enterprise = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
  if (host === "github.com" || host.endsWith(".ghe.com")) return cloud;
  return ["127.0.0.1", "localhost", "[::1]"].includes(host) ? [...enterprise, ...cloud] : enterprise;
}

export async function lookForToken(host: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  const token =
    variablesFor(host)
      .map((name) => env[name]?.trim())
      .find(Boolean) ?? (await askGh(host, env));
  if (token && !/^[!-~]+$/.test(token))
    throw new SkillcorpusError("The GitHub token holds a space or another odd character. Copy it again into GH_TOKEN.");
  return token || null;
}

export async function findToken(host: string, env: NodeJS.ProcessEnv): Promise<string> {
  const token = await lookForToken(host, env);
  if (!token) {
    throw new SkillcorpusError(
      `Code search needs a GitHub token. Set ${variablesFor(host).at(-2)} or run \`gh auth login\`; --sample and --from need none.`,
    );
  }
  return token;
}

async function askGh(host: string, env: NodeJS.ProcessEnv): Promise<string> {
  const result = await runProcess("gh", ["auth", "token", "--hostname", host], {
    env,
    seconds: 20,
    maxOutputBytes: 65536,
  }).catch(() => null);
  return result?.status === 0 ? result.stdout.toString().trim() : "";
}
