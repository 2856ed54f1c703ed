import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { candidatesOf } from "../support/cli.js";
import { blobOf, commit } from "../support/git.js";
import { folder } from "../support/scratch.js";
import { MIT, prose, RESERVED, restartRandom, skill } from "../support/skills.js";

// SKILLCORPUS_TEST_DIST names the `dist` folder of another checkout, to see whether that one holds to the same property.
const { build, readVersion, remove, review, verify } = await import(
  join(process.env.SKILLCORPUS_TEST_DIST ?? "../../dist", "index.js")
);
const HISTORIES = Number(process.env.HISTORIES ?? (import.meta.env.MODE === "full" ? 6 : 2));
const SEED = Number(process.env.SEED ?? 20261230);

/** Three authors' repositories and a mirror, with what each decision was made for. A work is known by its identity. */
class World {
  root = folder();
  dir = folder();
  time = 1767225600;
  works = [];
  closedOwners = new Set();
  versions = 0;
  /** This maps every text that a work has had to that work. */
  byText = new Map();

  constructor() {
    for (const owner of ["ann", "ben", "cat"]) for (const path of ["pdf", "notes"]) this.write(owner, path);
    for (const owner of ["ann", "ben", "cat"]) this.push(owner);
    this.closedOwners.add("cat");
    this.push("cat");
    this.copy = { ...this.works.at(-1), owner: "mirror", of: this.works.at(-1) };
    this.works.push(this.copy);
    this.works.push({ owner: "stayer", path: "s", text: skill() });
    for (const owner of ["mirror", "stayer"]) this.push(owner);
  }

  write(owner, path) {
    this.works.push({ owner, path, text: skill("en", { name: path, body: prose("en", 30) }) });
  }

  push(owner) {
    const own = this.works.filter((work) => work.owner === owner && work.path);
    const files = Object.fromEntries(own.map(({ path, text }) => [`${path}/SKILL.md`, text]));
    this.time += 86_400;
    commit(
      join(this.root, `${owner}/x.git`),
      { LICENSE: this.closedOwners.has(owner) ? RESERVED : MIT, ...files },
      { time: this.time },
    );
    for (const work of own) this.byText.set(`${owner} ${blobOf(work.text)}`, work);
  }

  workOf({ repository, blob }) {
    return this.byText.get(`${repository.split("/")[0]} ${blob}`);
  }

  /** Gives a live skill of one of the three authors. */
  pick(at) {
    const live = this.works.filter(({ path, owner }) => path && !["mirror", "stayer"].includes(owner));
    return live[at % live.length];
  }

  async build(options) {
    const base = this.versions > 0 ? options : {};
    this.latest = await build({
      dir: this.dir,
      from: [this.root],
      languages: ["en"],
      perRepository: 99,
      name: `v${++this.versions}`,
      ...base,
    });
    this.check(this.latest, !base.base || base.refresh);
    expect((await verify(this.latest.folder)).faults).toEqual([]);
  }

  check(version, isAtHead) {
    const held = version.manifest.entries.map((entry) => ({ entry, work: this.workOf(entry) }));
    for (const { entry, work } of held) {
      expect(work.isRemoved || work.isExcluded, `${entry.repository}/${entry.path} is back`).toBeFalsy();
      if (work === this.copy && !this.wasOpened) expect(entry.storage, "the copy of a closed text").toBe("pointer");
    }
    // The mirror and its original stand for one another.
    const isPaired = (work) => work === this.copy || work === this.copy.of;
    const bystanders = this.works.filter((work) => work.path && !work.isRemoved && !work.isExcluded && !isPaired(work));
    // Git shows a new text at the original's path as its next version, so the mirror may stand for that one too.
    const isRelative = (work) =>
      candidatesOf(version).some(
        (each) => each.outcome === "same-family" && this.workOf(each) === work && work.owner === "cat",
      );
    const lost = bystanders.filter((work) => !held.some((each) => each.work === work) && !isRelative(work));
    if (isAtHead)
      expect(
        lost.map(({ owner, path }) => `${owner}/${path}`),
        "bystanders",
      ).toEqual([]);
  }

  /** The curator decides on an entry of the newest version, as she sees it there. */
  async entry(at) {
    const { entries } = (await readVersion(this.latest.folder)).manifest;
    const open = entries.filter(({ repository }) => repository !== "stayer/x");
    return open[at % open.length];
  }
}

const change = (apply) => (world, at) => {
  const work = world.pick(at);
  if (!work) return;
  apply(work, world, at);
  world.push(work.owner);
};

async function removeEntry(world, at, redact) {
  const entry = await world.entry(at);
  if (!entry) return;
  await remove(at % 2 ? entry.id : `${entry.repository}/${entry.path.split("/")[0]}`, { dir: world.dir, redact });
  const work = world.workOf(entry);
  work.isRemoved = true;
  for (const name of redact ? readdirSync(world.dir).filter((each) => /^v\d/.test(each)) : []) {
    const { entries } = (await readVersion(join(world.dir, name))).manifest;
    expect(entries.filter((each) => world.workOf(each) === work)).toEqual([]);
  }
}

const STEPS = {
  edit: change((work) => {
    work.text += `${prose("en", 8)}\n`;
  }),
  move: change((work, world) => {
    work.path = `moved-${world.time}`;
  }),
  delete: change((work) => {
    work.path = null;
  }),
  reuse: change((work, world, at) => {
    world.write(work.owner, work.path);
    work.path = at % 2 ? null : `classic-${world.time}`;
  }),
  makeWay: change((work, world) => {
    world.write(work.owner, work.path);
    work.path = `classic-${world.time}`;
    work.text += `${prose("en", 1)}\n`;
  }),
  relicense: change(({ owner }, world) => {
    if (!world.closedOwners.delete(owner)) world.closedOwners.add(owner);
    world.wasOpened ||= owner === "cat";
  }),
  build: (world) => world.build({}),
  keep: (world) => world.build({ base: "latest" }),
  refresh: (world) => world.build({ base: "latest", refresh: true }),
  remove: (world, at) => removeEntry(world, at, false),
  redact: (world, at) => removeEntry(world, at, true),
  async exclude(world, at) {
    const entry = await world.entry(at);
    if (!entry) return;
    const sheet = join(folder(), "sheet.csv");
    writeFileSync(sheet, `id,why,your_language,your_exclude,your_reason\n${entry.id},sample,,yes,Malware\n`);
    await review(world.latest.folder, { import: [sheet], by: "people" });
    world.workOf(entry).isExcluded = true;
  },
};

async function live(steps) {
  restartRandom();
  const world = new World();
  await world.build({});
  for (const [name, at] of [...steps, ["refresh"]]) await STEPS[name](world, at);
  return world;
}

test("whatever authors and the curator do, a decision stays with its work and falls on no other", {
  timeout: 30_000 * HISTORIES,
}, async () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(11));
  const holds = fc.asyncProperty(
    fc.array(step, { minLength: 4, maxLength: 10 }),
    async (steps) => void (await live(steps)),
  );
  await fc.assert(holds, { numRuns: HISTORIES, seed: SEED, endOnFailure: true });
});

test.each([
  [
    "an exclusion follows a move and an edit",
    [
      ["exclude", 0],
      ["move", 1],
      ["edit", 1],
    ],
  ],
  ["a removal spares the next skill at its path", [["redact", 1], ["reuse", 0], ["refresh"], ["build"]]],
  ["a takedown of the new skill at a path spares the one that moved away", [["reuse", 0], ["refresh"], ["redact", 2]]],
  ["a removal spares the next skill at a former path", [["makeWay", 2], ["refresh"], ["redact", 2]]],
  ["an exclusion follows an edited move past a kept pin", [["makeWay", 2], ["exclude", 9], ["keep"]]],
  [
    "an exclusion of a redacted skill spares the next",
    [
      ["exclude", 3],
      ["reuse", 2],
      ["redact", 3],
    ],
  ],
  [
    "a new skill is not counted as the one that left its path",
    [["makeWay", 0], ["makeWay", 6], ["refresh"], ["delete", 6], ["delete", 6]],
  ],
  ["a closed text stays closed when it moves and another takes its path", [["reuse", 3], ["reuse", 10], ["build"]]],
  ["a closed text stays closed when it is edited as it moves", [["makeWay", 5], ["build"], ["build"]]],
  ["a closed text stays closed when its author deletes it", [["delete", 5], ["refresh"], ["build"]]],
])("%s", async (_, steps) => {
  // Every build in a history asserts the whole property.
  expect.hasAssertions();
  await live(steps);
});
