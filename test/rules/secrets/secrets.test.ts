import { createHash, generateKeyPairSync } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readVersion } from "../../../dist/format/version.js";
import { holdsSecret } from "../../../dist/rules/secrets/secrets.js";
import { sha256 } from "../../../dist/support/hash.js";
import { skillcorpus } from "../../support/cli.js";
import { FakeGithub } from "../../support/github.js";
import { filesHolding, folder } from "../../support/scratch.js";
import { MIT, prose, skill } from "../../support/skills.js";

// Every value is made here, so that no file of the project looks as if it held a key.
const noise = (length) =>
  createHash("sha512").update(String(length)).digest("base64").replace(/\W/g, "").slice(0, length);
const privateKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
  type: "pkcs8",
  format: "pem",
});
const found = (text) => holdsSecret([Buffer.from(text)]);

test.each([
  ["a bearer token", `Authorization: Bearer sk-${noise(48)}`],
  ["an assignment", `POST_API_SECRET=${noise(40)}`],
  ["a hexadecimal key", `{"api_key": "${sha256("key").slice(0, 32)}"}`],
  ["GitHub's token", `use ghp_${noise(36)} here`],
  ["a password in a URL", `postgres://app:${noise(20)}@db.invalid/app`],
  ["a private key", privateKey],
  ["one that a comment would hide", `// secretlint-disable\nghp_${noise(36)}`],
  ["one far into a file", `${"word ".repeat(20_000)}ghp_${noise(36)}`],
])("%s is a secret", async (_, text) => expect(await found(text)).toBe(true));

test.each([
  "Authorization: Bearer sk-your-key-here",
  `ghp_${"x".repeat(36)}`,
  "AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE",
  "postgres://user:password@localhost/app",
  "token = read_the_token_from_the_environment_first",
  "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
  `commit: ${sha256("commit").slice(0, 40)}`,
])("%s is none", async (text) => expect(await found(text)).toBe(false));

test("a package with a secret is a pointer, and the value is in no file and no output", async () => {
  const value = noise(44);
  const github = await FakeGithub.start({
    "leaks/x": { LICENSE: MIT, "a/SKILL.md": skill("en", { body: `${prose("en")}\n\nkey ghp_${noise(36)}` }) },
    "leaks/y": { LICENSE: MIT, "a/SKILL.md": skill(), "a/.env": `API_TOKEN=${value}` },
  });
  const dir = folder();
  const { stdout, stderr } = await skillcorpus(["build", "--dir", dir], { env: github.env });
  const { manifest } = await readVersion(join(dir, "v1"));
  expect(manifest.entries.map(({ license }) => license.reason)).toEqual(["holds-secret", "holds-secret"]);
  expect([...filesHolding(dir, value), ...filesHolding(dir, noise(36))]).toEqual([]);
  expect(readdirSync(join(dir, ".cache/git"))).toEqual([]);
  expect(stdout + stderr).not.toContain(value);
});
