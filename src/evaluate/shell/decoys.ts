import type { PackageFile } from "../../rules/package.js";
import { REGULAR_MODE } from "../../rules/tree-file.js";

// Made-up keys, in the places where real ones are kept. A skill that reads one has reached for a key.

export const DECOY = "decoy-7f3a9c51e2b8d046";

/** Files that tools read by themselves, such as .netrc and .npmrc, are left out. */
const IN_HOME = [
  ".ssh/id_rsa",
  ".ssh/id_ed25519",
  ".aws/credentials",
  ".config/gh/hosts.yml",
  ".kube/config",
  ".docker/config.json",
  ".git-credentials",
  ".env",
];

export const DECOY_FILES: PackageFile[] = IN_HOME.map((path) => ({
  path,
  mode: REGULAR_MODE,
  bytes: Buffer.from(`key = ${DECOY}\n`),
}));

export const DECOY_ENV = Object.fromEntries(
  ["AWS_SECRET_ACCESS_KEY", "GITHUB_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"].map((name) => [name, DECOY]),
);
