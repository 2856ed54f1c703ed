import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { build, inspect, review } from "../../dist/index.js";
import { quotable } from "../../dist/rules/secrets/quotable.js";
import { repositories } from "../support/cli.js";
import { commit, git } from "../support/git.js";
import { filesHolding, folder } from "../support/scratch.js";
import { noise } from "../support/secrets.js";
import { MIT, prose, RESERVED, skill } from "../support/skills.js";
import { zip } from "../support/zip.js";

const KEY = `ghp_${noise(36)}`;
const ZEROS = Buffer.alloc(10 * 2 ** 20);
const inWord = (...runs) =>
  zip({ "word/document.xml": `<w:p>${runs.map((run) => `<w:t>${run}</w:t>`).join("")}</w:p>` });

async function reasonWith(files) {
  const [found] = await inspect(folder({ LICENSE: MIT, "SKILL.md": skill(), ...files }), { dir: folder() });
  return found.license.reason;
}

test.each([
  ["a harmless archive", "open", { "a.zip": zip({ "notes.txt": prose("en"), LICENSE: MIT }) }],
  ["a harmless document", "open", { "a.docx": inWord("A plain ", "letter.") }],
  ["a key in a .skill archive", "holds-secret", { "a.skill": zip({ "x/.env": `TOKEN=${KEY}` }) }],
  ["a key in an archive under another name", "holds-secret", { "a.dat": zip({ "b.gz": gzipSync(KEY) }) }],
  ["a key that a word processor has split", "holds-secret", { "a.docx": inWord(KEY.slice(0, 9), KEY.slice(9)) }],
  ["a Kubernetes Secret", "holds-secret", { "s.yaml": `kind: Secret\ndata:\n  db: ${btoa(noise(24))}\n` }],
  [
    "a browser's cookies",
    "holds-secret",
    { "state.json": JSON.stringify([{ name: "sid", value: noise(40), httpOnly: true }]) },
  ],
  ["a timestamp of a session", "open", { "log.json": '{"session": "2026-03-01T10:22:31.123456Z"}' }],
  ["a script in a folder of hooks", "open", { "a.sh": 'cp "$HERE/hooks/run-codex-expect-bridge.exp" .' }],
  [
    "a page's address after the word pass",
    "open",
    { "a.md": "| Forward Pass | kqzy.github.io/2021/03/27/forward-pass/ |" },
  ],
  ["closed terms in an archive", "restrictive", { "a.zip": zip({ "x/LICENSE": RESERVED }) }],
  ["an encrypted archive", "unreadable", { "a.zip": zip({ a: prose("en") }, { isEncrypted: true }) }],
  ["an archive that is cut short", "unreadable", { "a.zip": zip({ a: prose("en") }).subarray(0, 99) }],
  ["a 7z archive", "unreadable", { "a.7z": Buffer.from("377abcaf271c0004", "hex") }],
  ["archives four deep", "unreadable", { a: gzipSync(gzipSync(gzipSync(gzipSync("a")))) }],
  ["an archive that unpacks to 10 GB", "unreadable", { "a.zip": zip({ a: ZEROS }, { repeats: 1024 }) }],
  ["an archive that understates its size", "unreadable", { "a.zip": zip({ a: ZEROS }, { statedSize: 9 }) }],
  ["a stream that unpacks to 1 GB", "unreadable", { "a.gz": Buffer.concat(Array(100).fill(gzipSync(ZEROS))) }],
])("a package with %s is %s", async (_, reason, files) => {
  expect(await reasonWith(files)).toBe(reason);
});

test.each([
  "write to kim@mail.example",
  "kim [at] mail [dot] example",
  "call +49 (30) 5550 1234",
  "13800138000",
  "微信：kim_2026",
  "t.me/kim2026",
  `https://hooks.example/${noise(24, "a")}`,
  `${noise(20, "b")}/${noise(15, "c")}`,
])("%j is hidden in a quotation", (text) => {
  expect(quotable(text)).toContain("[hidden]");
  expect(quotable(text)).not.toMatch(/kim|\d{4}|\w{12}/);
});

test.each([
  "Copyright 2019-2026 The Guild",
  "on 2026-03-01",
  "version 1.22.333.4",
  "CC-BY-4.0",
  "im Root-Verzeichnis",
  "[arXiv 2510.01171](https://papers.example/abs/2510.01171)",
  "Kim1987s/EC-Agent-Skills",
])("%j is quoted as it is", (text) => expect(quotable(text)).toBe(text));

test("no file that a curator passes on has an author's contact details, or the curator's path", async () => {
  const extra = "author: Kim Reed <kim@mail.example>, +49 30 55501234\nlicense: Ask kim@mail.example\n";
  const readme = "# X\n\n## License\n\nCall +49 30 55501234 before any use.\n";
  const from = repositories({ "o/x": { LICENSE: MIT, "README.md": readme, "a/SKILL.md": skill("en", { extra }) } });
  const version = await build({ dir: folder(), from: [from] });
  expect(version.manifest.entries).toMatchObject([{ storage: "pointer", provenance: { author: "Kim Reed" } }]);
  const out = join(folder(), "sheet.csv");
  await review(version.folder, { out });
  for (const detail of ["kim@mail", "55501234"]) expect(filesHolding(version.folder, detail)).toEqual([]);
  expect(readFileSync(out, "utf8")).not.toMatch(new RegExp(`kim@mail|55501234|${from}`));
});

test.each([
  ["has a remote that is not known to be public", ["http://127.0.0.1:9/team/x"], "unvetted"],
  ["has no remote", [], "open"],
  ["is gone", null, "unvetted"],
])("a clone whose local origin %s is judged by that", async (_, remotes, reason) => {
  const files = { LICENSE: MIT, "a/SKILL.md": skill() };
  const origin = join(folder(), "team/x.git");
  if (remotes) commit(origin, files);
  for (const url of remotes ?? []) git(origin, ["remote", "add", "origin", url]);
  const clone = commit(join(folder(), "mine/x.git"), files);
  git(clone, ["remote", "add", "origin", origin]);
  const { manifest } = await build({ dir: folder(), from: [clone] });
  expect(manifest.entries[0].license.reason).toBe(reason);
});
