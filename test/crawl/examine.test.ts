import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, inspect, remove, serve, verify } from "../../dist/index.js";
import { entryIn, repositories } from "../support/cli.js";
import { git } from "../support/git.js";
import { FakeGithub } from "../support/github.js";
import { locate } from "../support/programs.js";
import { folder } from "../support/scratch.js";
import { clientFor } from "../support/service.js";
import { MIT, RESERVED, skill } from "../support/skills.js";

test("a build, inspect and the site give the same language, provenance and storage", async () => {
  // The credited skills lie where a small sample of the repository would miss them.
  const credited = (n) => skill("en", { extra: n % 2 ? `source: maker${n}/skills\n` : "" });
  const files = {
    LICENSE: MIT,
    "README.md": `# Skills\n\n${"An ordinary line.\n".repeat(10)}`,
    "a-closed/SKILL.md": skill("ru"),
    "a-closed/LICENSE": RESERVED,
    "a-open/SKILL.md": skill("zh", { extra: "license: MIT\n" }),
    "a-open/large.bin": Buffer.alloc(2 ** 21, 1),
    ...Object.fromEntries(Array.from({ length: 22 }, (_, n) => [`s${100 + n}/SKILL.md`, credited(n)])),
  };
  const github = await FakeGithub.start({ "host/x": files });
  const { env } = github;
  const address = `${github.url}/host/x`;
  const answer = ({ language, provenance, storage, license }) => [language, provenance.kind, storage, license.reason];
  const { manifest } = await build({ dir: folder(), env, from: [address], perRepository: 99 });
  const built = manifest.entries.toSorted((a, b) => a.path.localeCompare(b.path)).slice(0, 4);
  expect(built.map(answer)).toEqual([
    ["ru", "own", "pointer", "restrictive"],
    ["zh", "collected", "copy", "open"],
    ["en", "collected", "pointer", "collected"],
    ["en", "borrowed", "pointer", "installed"],
  ]);

  const clone = folder(files);
  for (const args of [["init"], ["remote", "add", "origin", address]]) git(clone, args);
  expect((await inspect(clone, { dir: folder() })).slice(0, 4).map(answer)).toEqual(built.map(answer));

  const site = await serve({ dir: folder(), env, port: 0, engines: ["hidden-chars"] });
  const client = clientFor(site.url);
  const shown = [];
  for (const { path } of built) {
    const [job] = await client.check(`${address}/tree/HEAD/${path.split("/")[0]}`);
    shown.push(answer(await client.call(`skills/${job.result.skill}`)));
  }
  await site.close();
  expect(shown).toEqual(built.map(answer));
});

/** Returns a manifest that stands alone, as older rules might have written it. */
function underOlderRules({ manifest }, change) {
  const older = { ...manifest, rulesVersion: 3, entries: manifest.entries.map(change) };
  return join(folder({ "manifest.json": JSON.stringify(older) }), "manifest.json");
}

test("when the rules have changed, --base examines its entries again at their pins", async () => {
  const github = await FakeGithub.start({
    "closed/x": {
      LICENSE: MIT,
      "README.md": "## License\n\nThese skills may not be redistributed.",
      "a/SKILL.md": skill(),
    },
    "open/x": { LICENSE: MIT, "a/SKILL.md": skill() },
    "known/x": { LICENSE: MIT, "a/SKILL.md": skill() },
  });
  const options = { env: github.env, languages: ["en"] };
  const first = await build({ ...options, dir: folder() });
  const reasons = { "closed/x": "open", "open/x": "unrecognised", "known/x": "closed-copy" };
  const base = underOlderRules(first, (entry) => ({
    ...entry,
    storage: entry.repository === "closed/x" ? "copy" : "pointer",
    license: { ...entry.license, reason: reasons[entry.repository], shipped: [] },
  }));
  github.push("closed/x", { "README.md": null });
  github.push("open/x", { LICENSE: RESERVED });

  const second = await build({ ...options, dir: folder(), base });
  const pins = ({ manifest }) => manifest.entries.map(({ id, commit }) => [id, commit]);
  expect(pins(second)).toEqual(pins(first));
  expect(second.manifest.entries.map(({ license }) => license.reason)).toEqual(["restrictive", "closed-copy", "open"]);
  expect((await verify(second.folder)).faults).toEqual([]);
});

test("a repository is read with at most six git processes", async () => {
  const world = Object.fromEntries(
    ["a/x", "b/x", "c/x"].map((name) => [name, { LICENSE: MIT, "a/SKILL.md": skill(), "b/c/SKILL.md": skill("de") }]),
  );
  const bin = folder();
  writeFileSync(join(bin, "git"), `#!/bin/sh\necho "$GIT_DIR" >> ${bin}/log\nexec ${locate("git")} "$@"\n`);
  chmodSync(join(bin, "git"), 0o755);
  const env = { ...process.env, PATH: `${bin}:${process.env.PATH}` };
  const version = await build({ dir: folder(), from: [repositories(world)], env });
  expect(entryIn(version, "b/x").storage).toBe("copy");
  const started = readFileSync(join(bin, "log"), "utf8").match(/b\/x\.git$/gm);
  expect(started.length).toBeLessThanOrEqual(6);
});

test("a build that cannot save what it has learnt of a request fails, and publishes nothing", async () => {
  const from = [repositories({ "a/x": { "SKILL.md": skill() }, "b/x": { "SKILL.md": skill() } })];
  const dir = folder();
  await build({ dir, from });
  await remove("a", { dir });
  const lock = join(dir, "removals.lock.json");
  const onProgress = () => {
    if (existsSync(join(lock, "full"))) return;
    rmSync(lock);
    mkdirSync(join(lock, "full"), { recursive: true });
  };
  await expect(build({ dir, from, name: "v2", onProgress })).rejects.toThrow(/removals\.lock\.json/);
  expect(existsSync(join(dir, "v2"))).toBe(false);
});
