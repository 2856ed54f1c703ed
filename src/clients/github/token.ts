import { SkillcorpusError } from "../../support/errors.js";
import { runProcess } from "../../support/process.js";

export async function lookForToken(host: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  const token = env.GH_TOKEN?.trim() || env.GITHUB_TOKEN?.trim() || (await askGh(host, env));
  if (token && !/^[!-~]+$/.test(token))
    throw new SkillcorpusError("The GitHub token holds a space or another odd character. Copy it again into GH_TOKEN.");
  return token || null;
}

export async function findToken(host: string, env: NodeJS.ProcessEnv): Promise<string> {
  const token = await lookForToken(host, env);
  if (!token) {
    throw new SkillcorpusError(
      "Code search needs a GitHub token. Set GH_TOKEN or run `gh auth login`; --sample and --from need none.",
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
