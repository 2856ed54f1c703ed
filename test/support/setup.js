import { tmpdir } from "node:os";
import fc from "fast-check";
import { afterAll } from "vitest";
import "./offline.js";
import { cleanUp, folder } from "./scratch.js";
import { restartRandom } from "./skills.js";

const NOWHERE = "http://127.0.0.1:9";

for (const name of Object.keys(process.env)) {
  if (
    /^(GH_|GITHUB_|GIT_|SOURCE_DATE_EPOCH$|SKILLCORPUS_(?!TEST)|OPENAI|ANTHROPIC|CLAUDE|CODEX|CURSOR|OPENCLAW|AI_GATEWAY)|_(proxy|API_KEY)$/i.test(
      name,
    )
  )
    delete process.env[name];
}
// One process runs several files, and the last one's temporary folder is gone.
process.env.SKILLCORPUS_TEST_TMPDIR ??= tmpdir();
process.env.TMPDIR = process.env.SKILLCORPUS_TEST_TMPDIR;
Object.assign(process.env, {
  // What a killed process leaves there goes with it.
  TMPDIR: folder(),
  GITHUB_API_URL: NOWHERE,
  GITHUB_SERVER_URL: NOWHERE,
  GITHUB_RAW_URL: NOWHERE,
  // Git is no Node process, so a dead proxy is what keeps it in.
  http_proxy: NOWHERE,
  https_proxy: NOWHERE,
  no_proxy: "127.0.0.1",
  NODE_OPTIONS: `--import=${new URL("offline.js", import.meta.url)}`,
});

restartRandom();
fc.configureGlobal({ seed: 20261225 });
afterAll(cleanUp);
