import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { build, remove, scan, verify } from "../../dist/index.js";
import { onFailingDisk } from "../support/failing-disk.js";
import { FakeGithub } from "../support/github.js";
import { filesHolding, folder } from "../support/scratch.js";
import { MIT, prose, skill } from "../support/skills.js";

async function twice(failAt, command, isDone = () => false) {
  const failure = await onFailingDisk(failAt, command).then(
    () => null,
    (error) => error,
  );
  if (failure) expect(failure.message).toContain("injected");
  if (failure && !isDone()) await command();
}

async function startHistory() {
  const github = await FakeGithub.start({ "stayer/x": { LICENSE: MIT, "s/SKILL.md": skill() } });
  const authors = ["first-author", "second-author"].map((name) => {
    const mark = `Written by nobody but number ${name.length}`;
    const files = { LICENSE: MIT, "s/SKILL.md": skill("en", { body: `${mark}\n${prose("en", 30)}` }) };
    github.add(`${name}/x`, files);
    return { names: [name], mark, files, cleanFrom: null };
  });
  const results = folder();
  const options = { dir: folder(), env: github.env, languages: ["en"] };
  const versions = [(await build(options)).folder];
  await scan(versions[0], { engines: ["hidden-chars"], results, samples: false, env: github.env });
  return { github, authors, results, options, versions };
}

async function buildNext({ options, versions }, failAt, more) {
  const name = `v${versions.length + 1}`;
  const path = join(options.dir, name);
  await twice(
    failAt,
    () => build({ ...options, name, ...more }),
    () => existsSync(path),
  );
  versions.push(path);
}

async function removeAuthor({ options, versions }, author, failAt, redact) {
  await twice(failAt, () => remove(author.names.at(-1), { ...options, redact }));
  author.cleanFrom = redact ? 0 : (author.cleanFrom ?? versions.length);
}

const ACTIONS = {
  build: (history, { failAt }) => buildNext(history, failAt),
  base: (history, { failAt }) => buildNext(history, failAt, { base: `v${history.versions.length}` }),
  refresh: (history, { failAt }) => buildNext(history, failAt, { base: "latest", refresh: true }),
  move({ github }, { author, index }) {
    const [path, text] = Object.entries(author.files).at(-1);
    const moved = { [`moved${index}/SKILL.md`]: `${text}Moved.` };
    github.push(`${author.names.at(-1)}/x`, { [path]: null, ...moved });
    author.files = { LICENSE: MIT, ...moved };
  },
  rename({ github }, { author, index }) {
    github.renameOwner(author.names.at(-1), `renamed-${index}`);
    author.names.push(`renamed-${index}`);
  },
  recreate({ github }, { author }) {
    github.get(`${author.names.at(-1)}/x`).gone = true;
    github.add(`${author.names.at(-1)}/x`, author.files);
  },
  rehost({ github }, { author, index, failAt }) {
    const text = Object.values(author.files).at(-1);
    const files = failAt % 2 ? { "SKILL.md": `${text}Mirrored.` } : { "SKILL.md": skill(), "old.md": text };
    github.add(`host${index}/x`, { LICENSE: MIT, ...files });
  },
  remove: (history, { author, failAt }) => removeAuthor(history, author, failAt, false),
  redact: (history, { author, failAt }) => removeAuthor(history, author, failAt, true),
};

const step = fc.record({
  action: fc.constantFrom(...Object.keys(ACTIONS), "redact"),
  who: fc.nat(1),
  failAt: fc.nat(120),
});

async function expectRemovalsToHold({ authors, versions, results }) {
  for (const version of versions) expect(await verify(version)).toMatchObject({ faults: [] });
  for (const { names, mark, cleanFrom } of authors.filter((author) => author.cleanFrom !== null)) {
    for (const place of [...versions.slice(cleanFrom), results])
      for (const trace of [mark, ...names]) expect(filesHolding(place, trace)).toEqual([]);
  }
}

test("whatever happens, and wherever it is cut short, a removal holds and every version verifies", async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 7 }), async (steps) => {
    const history = await startHistory();
    for (const [index, { action, who, failAt }] of [
      ...steps,
      { action: steps.length % 2 ? "base" : "refresh", who: 0, failAt: 9999 },
    ].entries()) {
      await ACTIONS[action](history, { author: history.authors[who], index, failAt });
      history.github.reindex();
    }
    await expectRemovalsToHold(history);
  });
  const numRuns = Number(process.env.HISTORIES ?? (import.meta.env.MODE === "full" ? 6 : 3));
  await fc.assert(property, { numRuns, endOnFailure: true });
});
