import fc from "fast-check";
import { expect, test } from "vitest";
import { assess } from "../../../dist/rules/assess/assess.js";
import { UNEXAMINED } from "../../../dist/rules/candidate.js";
import { skillId } from "../../../dist/rules/identity.js";
import { loadLicenseRules } from "../../../dist/rules/license/policy.js";
import { rulingOf } from "../../../dist/rules/rulings/ruling.js";
import { Rulings } from "../../../dist/rules/rulings/rulings.js";
import { seenRepository } from "../../../dist/rules/sighting.js";
import { MemoryCorpus } from "../../support/rounds.js";
import { work } from "../../support/translations.js";

const HISTORIES = Number(process.env.HISTORIES ?? (import.meta.env.MODE === "full" ? 3000 : 100));
const SEED = Number(process.env.SEED ?? 20270102);

/** Each work has an author, and others hold it in these forms. The second text is the form after an edit. */
const WORKS = ["ledger", "lantern", "orchard"].map((name) => {
  const write = work(name, { sections: 4 });
  const form = (language, wording, more) =>
    [0, 1].map((edit) => write(language, { wording, ...more }) + "One more line.\n".repeat(edit));
  return {
    name,
    original: form("en", () => 0),
    copy: form("en", () => 0),
    revision: form("en", (at) => Number(at === 0) + Number(at === 1)),
    renamed: form("en", (at) => 2 * Number(at === 3), { as: `my-${name}` }),
    russian: form("ru", () => 0),
    chinese: form("zh", () => 0),
  };
});
const FORMS = ["copy", "revision", "renamed", "russian", "chinese"];
const OWNERS = ["ann", "ben", "cat", "dov"];

const holding = fc.record({
  owner: fc.constantFrom(...OWNERS),
  work: fc.nat(2),
  form: fc.constantFrom(...FORMS),
  isStale: fc.boolean(),
  fails: fc.nat(9),
});
const step = fc.tuple(fc.constantFrom("edit", "move", "delete", "remove", "pointer", "exclude", "build"), fc.nat(99));
const history = fc.record({
  terms: fc.array(fc.constantFrom("open", "closed", "none"), { minLength: 3, maxLength: 3 }),
  holdings: fc.array(holding, { maxLength: 6 }),
  steps: fc.array(step, { maxLength: 4 }),
  atHand: fc.boolean(),
});

class World {
  corpus = new MemoryCorpus();
  /** The works whose author's skill a build has seen. */
  seen = new Set();
  removed = new Set();

  constructor({ terms, holdings, atHand }) {
    this.options = { atHand };
    const authors = WORKS.map((each, at) => ({
      at: `author${at}/x/${each.name}`,
      work: each,
      form: "original",
      day: 1,
      terms: terms[at],
    }));
    const others = holdings.map(({ owner, work, form, isStale, fails }, at) => ({
      at: `${owner}/x${at}/s`,
      work: WORKS[work],
      form,
      day: 2 + at,
      isStale,
      fails: fails === 0,
    }));
    this.skills = [...authors, ...others].map((each) => ({ ...each, edits: Number(each.isStale ?? 0) }));
    this.terms = new Map(authors.map((each) => [each.work, each.terms]));
  }

  get sources() {
    return this.skills.map((each) => ({
      ...each,
      text: each.work[each.form][each.edits],
      indexed: each.work[each.form][each.isStale ? 0 : each.edits],
    }));
  }

  async build() {
    this.latest = await this.corpus.build(this.sources, this.options);
    for (const skill of this.skills) this.check(skill);
    for (const { form, work } of this.skills)
      if (form === "original" && this.latest[this.placeOfOriginal(work)].isEntry) this.seen.add(work);
    this.entries = this.skills
      .filter(({ at }) => this.latest[at].isEntry)
      .map((skill) => ({ skill, id: this.latest[skill.at].id }));
  }

  check(skill) {
    const { isEntry, storage } = this.latest[skill.at];
    const isCopy = isEntry && storage === "copy";
    const hasOriginal = this.skills.some((each) => each.work === skill.work && each.form === "original");
    const isRemembered = this.seen.has(skill.work) && this.terms.get(skill.work) === "closed";
    if (isCopy && skill.form !== "original" && (hasOriginal || isRemembered))
      expect(this.terms.get(skill.work), `the original of the copy ${skill.at}`).toBe("open");
    if (skill.ruling === "pointer") expect(isCopy, `${skill.at} is copied`).toBe(false);
    if (skill.ruling === "remove" || skill.ruling === "exclude") expect(isEntry, `${skill.at} is back`).toBe(false);
    if (this.removed.has(skill.work) && ["copy", "russian", "chinese"].includes(skill.form))
      expect(isEntry, `${skill.at} repeats a removed work`).toBe(false);
  }

  placeOfOriginal(work) {
    return this.skills.find((each) => each.work === work && each.form === "original").at;
  }

  async apply(name, draw) {
    const skill = this.skills[draw % this.skills.length];
    if (name === "build") await this.build();
    else if (name === "edit") skill.edits = 1;
    else if (name === "move") skill.at += "-moved";
    else if (name === "delete") this.skills = this.skills.filter((each) => each !== skill || this.skills.length === 1);
    else if (this.entries.length > 0) this.rule(name, this.entries[draw % this.entries.length]);
  }

  rule(name, { skill, id }) {
    if (skill.ruling) return;
    skill.ruling = name;
    this.corpus.rule(
      name === "exclude"
        ? { effect: name, target: id }
        : { effect: "remove", as: name === "remove" ? "drop" : name, target: id },
    );
    if (name === "remove" && skill.form === "original") this.removed.add(skill.work);
  }
}

test("every build ends, a ruling holds, no relative of a closed text is copied, and the order of sources never matters", {
  timeout: 600_000,
}, async () => {
  const holds = fc.asyncProperty(history, async (drawn) => {
    const world = new World(drawn);
    await world.build();
    for (const [name, draw] of drawn.steps) await world.apply(name, draw);
    const reversed = await world.corpus.build(world.sources.reverse(), { ...world.options, keeps: false });
    await world.build();
    expect(reversed).toEqual(world.latest);
  });
  const translation = { work: 0, form: "russian", isStale: false };
  const copyOfFailingTranslation = {
    terms: ["closed", "open", "open"],
    holdings: [
      { ...translation, owner: "dov", fails: 0 },
      { ...translation, owner: "ann", fails: 1 },
    ],
    steps: [["remove", 0]],
    atHand: false,
  };
  await fc.assert(holds, { numRuns: HISTORIES, seed: SEED, examples: [[copyOfFailingTranslation]] });
});

const member = fc.record({
  group: fc.nat(3),
  owner: fc.constantFrom(...OWNERS),
  day: fc.option(fc.nat(3)),
  isClosed: fc.boolean(),
  isExcluded: fc.boolean(),
});

test("in any family, the order of members never matters, an exclusion holds, and a closed first text binds all others", () => {
  const policy = { profile: "default", languages: ["en"], license: loadLicenseRules("open") };
  const holds = fc.property(fc.array(member, { minLength: 1, maxLength: 8 }), (drawn) => {
    const members = drawn.map(({ group, owner, day, isClosed }, at) => {
      const repository = seenRepository({
        host: "example.invalid",
        repository: `${owner}/x${at}`,
        remote: "",
        licenseHint: "MIT",
      });
      const facts = {
        bytes: 900,
        problem: null,
        language: "en",
        licenses: [],
        shares: {},
        forbidsCopying: isClosed,
        source: null,
      };
      const candidate = {
        ...UNEXAMINED,
        path: "s/SKILL.md",
        blob: `b${at}`,
        facts,
        since: day === null ? null : `2026-01-0${day + 1}`,
      };
      return { id: skillId(repository, candidate.path), generation: 0, group, candidate, repository, ...drawn[at] };
    });
    const groups = [...new Set(members.map(({ group }) => group))];
    const links = groups.slice(1).map((from) => ({ kind: "revision", from, to: groups[0], evidence: ["wording"] }));
    const excluded = members
      .filter(({ isExcluded }) => isExcluded)
      .map(({ id }) => rulingOf({ effect: "exclude", target: { kind: "id", id } }));
    const grounds = { policy, rulings: new Rulings(excluded), isCollection: () => false, hasRead: () => false };
    const resultsOf = (some) =>
      assess({ members: some, hidden: [], links }, grounds).members.map(({ needs, ...rest }) => rest);
    const results = resultsOf(members);
    expect(JSON.stringify(resultsOf(members.toReversed()))).toBe(JSON.stringify(results));
    const first = members.find(
      (each) => each.isClosed && each.day !== null && members.every((other) => other === each || other.day > each.day),
    );
    for (const { member, storage, rejection } of results) {
      expect(rejection === "excluded").toBe(member.isExcluded);
      if (first && member.owner !== first.owner) expect(storage).toBe("pointer");
    }
  });
  fc.assert(holds, { numRuns: Math.max(2000, HISTORIES), seed: SEED });
});
