import { generateKeyPairSync } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readVersion } from "../../../dist/format/version.js";
import { holdsSecret } from "../../../dist/rules/secrets/secrets.js";
import { tokensIn } from "../../../dist/rules/secrets/tokens.js";
import { sha256 } from "../../../dist/support/hash.js";
import { skillcorpus } from "../../support/cli.js";
import { FakeGithub } from "../../support/github.js";
import { filesHolding, folder } from "../../support/scratch.js";
import { noise } from "../../support/secrets.js";
import { MIT, prose, skill } from "../../support/skills.js";

const privateKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
  type: "pkcs8",
  format: "pem",
});
const found = (text, path = "file.txt") => holdsSecret({ path, chunks: () => [Buffer.from(text)] });

test.each([
  ["a bearer token", `Authorization: Bearer sk-${noise(48)}`],
  ["an assignment", `POST_API_SECRET=${noise(40)}`],
  ["a hexadecimal key", `{"api_key": "${sha256("key").slice(0, 32)}"}`],
  ["GitHub's token", `use ghp_${noise(36)} here`],
  ["a password in a URL", `postgres://app:${noise(20)}@db.invalid/app`],
  ["a private key", privateKey],
  ["one that a comment would hide", `// secretlint-disable\nghp_${noise(36)}`],
  ["a typed assignment", `const apiKey: string = "${noise(32)}";`],
  ["an argument", `connect(host, password="${noise(14)}")`],
  ["a flag", `deploy --token ${noise(28)}`],
  ["an element", `<ClientSecret>${noise(30)}</ClientSecret>`],
  ["a default value", `os.getenv("MAIL_TOKEN", "${noise(24)}")`],
  ["a name in Russian", `Пароль: ${noise(16)}`],
  ["a name in Chinese", `密钥：${sha256("zh").slice(0, 32)}`],
  ["a row of a table", `| API key | \`${noise(26)}\` |`],
  ["a query", `https://maps.invalid/v1?z=3&access_token=${noise(40)}&x=1`],
  ["a webhook", `https://chat.invalid/api/webhooks/81/${noise(60)}`],
  ["an unknown vendor's prefix", `run("vnd_live_${noise(34)}")`],
  ["a key whose prefix says test", `STRIPE_KEY=sk_test_${noise(30)}`],
  [
    "a finding of secretlint that is mostly digits",
    ["xoxp", "8471920356", "9182736450918", "5647382910564", sha256("s").slice(0, 32)].join("-"),
  ],
  ["one in UTF-16", Buffer.from(`$Token = "${noise(40)}"`, "utf16le")],
  ["one in a binary file", Buffer.concat([Buffer.alloc(9), Buffer.from(`api_key=${noise(40)}`), Buffer.alloc(9)])],
  ["a private key in JSON", JSON.stringify({ pem: privateKey })],
  ["one far into a file", `${"word ".repeat(20_000)}ghp_${noise(36)}`],
])("%s is a secret", async (_, text) => expect(await found(text)).toBe(true));

test.each([
  "Authorization: Bearer sk-your-key-here",
  `ghp_${"x".repeat(36)}`,
  "AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE",
  "postgres://user:password@localhost/app",
  "token = read_the_token_from_the_environment_first",
  "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
  `cache_key = "${sha256("cache").slice(0, 32)}"`,
  `"integrity": "sha512-${noise(86)}=="`,
  'session_key = "3f2b8c1e-9d4a-4c7b-a1e5-6b0d2f8c9a47"',
  `STRIPE_KEY=pk_live_${noise(30)}`,
  `<img src="data:image/png;base64,${noise(120)}">`,
  "apiKey = settings.getProviderCredentials",
  "Passwort: Netzwerkschnittstellenverwaltung",
  `Authorization: Basic ${btoa("user:password")}`,
  `commit: ${sha256("commit").slice(0, 40)}`,
])("%s is none", async (text) => expect(await found(text)).toBe(false));

test("a file of credentials is a secret whatever its values look like, and a sample of one is none", async () => {
  const settings = "DB_PASSWORD=winterland";
  const files = [
    [settings, ".env"],
    ["\0\x01", "release.jks"],
    [settings, ".env.example"],
    ["TOKEN=your-token", ".env"],
  ];
  expect(await Promise.all(files.map((file) => found(...file)))).toEqual([true, true, false, false]);
});

test.each([
  ["letters and digits", (n) => noise(24, n)],
  ["hexadecimal digits", (n) => sha256(String(n)).slice(0, 32)],
  ["small letters and digits", (n) => noise(32, n).toLowerCase()],
])("of 1,000 keys of %s beside a name, at most 5 are missed", (_, make) => {
  const missed = Array.from({ length: 1000 }, (_, n) => make(n)).filter(
    (key) => tokensIn(`api_key = "${key}"`).length === 0,
  );
  expect(missed.length, missed.join(" ")).toBeLessThanOrEqual(5);
});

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
