import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { build, remove, scan, verify } from "../../src/index.js";
import { FakeGithub } from "../support/github.js";
import { filesHolding, folder } from "../support/scratch.js";
import { MIT, prose, skill } from "../support/skills.js";

// From the chosen write on, every write fails, so that no clean-up can run: to the disk, that is a kill.
const disk = vi.hoisted(() => ({ writesLeft: Number.POSITIVE_INFINITY }));
vi.mock("node:fs/promises", async (original) => {
  const real = await original();
  const failing =
    (write) =>
    async (...args) => {
      if (--disk.writesLeft < 0) throw Object.assign(new Error("injected"), { code: "EIO" });
      return write(...args);
    };
  return {
    ...real,
    ...Object.fromEntries(["writeFile", "rename", "rm", "link", "cp"].map((name) => [name, failing(real[name])])),
  };
});

const step = fc.record({
  action: fc.constantFrom("build", "base", "rename", "recreate", "rehost", "remove", "redact", "redact"),
  who: fc.nat(1),
  failAt: fc.nat(70),
});

async function twice(failAt, command, isDone = () => false) {
  disk.writesLeft = failAt;
  const failure = await command().then(
    () => null,
    (error) => error,
  );
  disk.writesLeft = Number.POSITIVE_INFINITY;
  if (failure) expect(failure.message).toContain("injected");
  if (failure && !isDone()) await command();
}

test("whatever happens, and wherever it is cut short, a removal holds and every version verifies", {
  timeout: 400_000,
}, async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 7 }), async (steps) => {
      const github = await FakeGithub.start({ "stayer/x": { LICENSE: MIT, "s/SKILL.md": skill() } });
      const authors = ["first-author", "second-author"].map((name) => {
        const mark = `Written by nobody but number ${name.length}`;
        const files = { LICENSE: MIT, "s/SKILL.md": skill("en", { body: `${mark}\n${prose("en", 30)}` }) };
        github.add(`${name}/x`, files);
        return { names: [name], mark, files, cleanFrom: null };
      });
      const [dir, results] = [folder(), folder()];
      const options = { dir, env: github.env, languages: ["en"] };
      const versions = [(await build(options)).folder];
      await scan(versions[0], { engines: ["hidden-chars"], results, samples: false, env: github.env });

      for (const [index, { action, who, failAt }] of [...steps, { action: "base", who: 0, failAt: 999 }].entries()) {
        const author = authors[who];
        const name = author.names.at(-1);
        if (action === "build" || action === "base") {
          const next = { name: `v${versions.length + 1}`, base: action === "base" ? `v${versions.length}` : undefined };
          await twice(
            failAt,
            () => build({ ...options, ...next }),
            () => existsSync(join(dir, next.name)),
          );
          versions.push(join(dir, next.name));
        } else if (action === "rename") {
          author.names.push(`renamed-${index}`);
          github.renameOwner(name, author.names.at(-1));
        } else if (action === "recreate") {
          github.get(`${name}/x`).gone = true;
          github.add(`${name}/x`, author.files);
        } else if (action === "rehost") {
          const text = author.files["s/SKILL.md"];
          github.add(
            `host${index}/x`,
            failAt % 2
              ? { LICENSE: MIT, "SKILL.md": `${text}Mirrored.` }
              : { LICENSE: MIT, "SKILL.md": skill(), "old.md": text },
          );
        } else {
          await twice(failAt, () => remove(name, { ...options, redact: action === "redact" }));
          author.cleanFrom = action === "redact" ? 0 : (author.cleanFrom ?? versions.length);
        }
        github.reindex();
      }

      for (const version of versions) expect(await verify(version)).toMatchObject({ faults: [] });
      for (const { names, mark, cleanFrom } of authors.filter((author) => author.cleanFrom !== null)) {
        for (const place of [...versions.slice(cleanFrom), results])
          for (const trace of [mark, ...names]) expect(filesHolding(place, trace)).toEqual([]);
      }
    }),
    { numRuns: Number(process.env.HISTORIES ?? 6), endOnFailure: true },
  );
});
