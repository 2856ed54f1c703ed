import { expect, test } from "vitest";
import { MemoryCorpus } from "../../support/rounds.js";
import { prose, skill } from "../../support/skills.js";
import { work } from "../../support/translations.js";

const build = (skills, options) => new MemoryCorpus().build(skills, options);
const familiesIn = (results) => new Set(Object.values(results).map(({ family }) => family)).size;
const same = () => 0;
const forms = work("forms", { sections: 12 });
const original = forms("en", { wording: same });
const russian = forms("ru", { wording: same });
/** Each user rewrites another third of the sections. */
const revision = (user, as = "forms") => forms("en", { as, wording: (at) => ((at * 5 + user) % 12 < 4 ? user : 0) });
const users = (count, each) => Array.from({ length: count }, (_, at) => each(at + 1));

test.each([
  ["under its name", (user) => ({ at: `u${user}/x/forms`, text: revision(user), day: 1 + user })],
  [
    "each under another name",
    (user) => ({ at: `u${user}/x/f${user}`, text: revision(user, `f${user}`), day: 1 + user }),
  ],
  ["without dates", (user) => ({ at: `u${user}/x/f${user}`, text: revision(user, `f${user}`) })],
  [
    "two to a repository",
    (user) => ({ at: `u${user >> 1}/x/f${user}`, text: revision(user, `f${user}`), day: 1 + user }),
  ],
])("a closed skill binds a crowd of revisions %s, and their translation", async (_, each) => {
  const skills = [
    { at: "author/x/forms", text: original, day: 1, terms: "closed" },
    { at: "translator/x/t", text: russian, day: 200 },
    ...users(120, each),
  ];
  const results = await build(skills, { atHand: true });
  expect(familiesIn(results)).toBe(1);
  expect(Object.values(results).filter(({ storage }) => storage === "copy")).toEqual([]);
  expect(results["author/x/forms"].provenance.kind).toBe("unknown");
  expect(results["translator/x/t"].provenance).toMatchObject({ upstream: "author/x", relation: "translation" });
});

test.each([
  ["an earlier open original", { day: 1 }, { day: 2 }, "open"],
  ["an open skill of the same day", { day: 1 }, { day: 1 }, "closed-copy"],
  ["an open skill of the same day that it credits", { day: 1 }, { day: 1, credits: "open/x" }, "open"],
  ["a later open skill", { day: 2 }, { day: 1 }, "closed-copy"],
  ["an undated open skill, if it is itself borrowed from someone unseen", {}, { credits: "unseen/x" }, "closed-copy"],
])("closed terms beside %s", async (_, open, closed, reason) => {
  const text = revision(1).replace("\n---", "\nlicense: Proprietary\n---");
  const results = await build(
    [
      { at: "open/x/forms", text: original, ...open },
      { at: "closed/x/forms", text, ...closed },
    ],
    { atHand: true },
  );
  expect(results["open/x/forms"].reason).toBe(reason);
});

test("a closed revision binds what was made from it, and not the other children of an open original", async () => {
  const closed = (at) => (at < 7 ? 9 : 0);
  const results = await build(
    [
      { at: "author/x/forms", text: original, day: 1 },
      { at: "closed/x/forms", text: forms("en", { wording: closed }), day: 2, terms: "closed" },
      { at: "child/x/forms", text: forms("en", { wording: (at) => (at > 8 ? 8 : closed(at)) }), day: 3 },
      { at: "sibling/x/forms", text: forms("en", { wording: (at) => (at > 8 ? 7 : 0) }), day: 3 },
    ],
    { atHand: true },
  );
  expect(results["child/x/forms"].reason).toBe("closed-copy");
  expect(results["sibling/x/forms"].reason).toBe("open");
});

test("a translation that has changed since it was indexed keeps its original", async () => {
  const skills = [
    { at: "author/x/a", text: original, day: 1, terms: "closed" },
    { at: "translator/x/b", indexed: russian, text: forms("ru", { wording: () => 5 }), day: 2 },
  ];
  expect((await build(skills))["translator/x/b"]).toMatchObject({ isEntry: true, reason: "closed-copy" });
});

test("different commands from one skeleton are no family, and a renamed one keeps its own", async () => {
  const command = (as, number, edited = 0) =>
    forms("ru", {
      as,
      wording: (at) => (at < 8 ? 0 : number + Number(at === 11) * edited) + 50 * edited * Number(at < 2),
    });
  const results = await build([
    { at: "first/x/back-up", text: command("back-up", 10), day: 1 },
    { at: "first/x/restore", text: command("restore", 20), day: 1 },
    { at: "second/x/update", text: command("update", 30), day: 2 },
    { at: "second/x/db-restore", text: command("db-restore", 20, 1), day: 2 },
  ]);
  expect(familiesIn(results)).toBe(3);
  expect(results["second/x/db-restore"].family).toBe(results["first/x/restore"].family);
});

test("two shortened forms of one skill are one family", async () => {
  const [start, end] = [(at) => at < 4, (at) => at > 1].map((only) => forms("en", { wording: same, only }));
  expect(
    familiesIn(
      await build([
        { at: "a/x/forms", text: start },
        { at: "b/x/forms", text: end },
      ]),
    ),
  ).toBe(1);
});

test.each([
  ["a fence of four backticks", "````md\n```sh\nls\n````\n\n"],
  ["a fence of tildes that holds backticks", "~~~\n```\n~~~\n\n"],
])("%s does not hide the rest of an outline", async (_, fence) => {
  const write = work("plain", { code: false, sections: 9 });
  const texts = ["en", "zh"].map((language) =>
    write(language, { as: language }).replace("\n---\n\n", `\n---\n\n${fence}`),
  );
  expect(familiesIn(await build(texts.map((text, at) => ({ at: `o${at}/x/s${at}`, text }))))).toBe(1);
});

test.each([
  [
    "the id of another member of its family",
    (ids) => ids["second/x/forms"],
    { upstream: "second/x", relation: "translation" },
  ],
  ["a repository of its family", () => "second/x", { upstream: "second/x", relation: "translation" }],
  ["a repository that the build lacks", () => "unseen/x", { upstream: "unseen/x", relation: "translation" }],
  ["its owner", () => "own", { kind: "own" }],
])("the curator credits a translation to %s", async (_, creditFrom, provenance) => {
  const skills = [
    { at: "first/x/forms", text: original, day: 1 },
    { at: "second/x/forms", text: revision(1), day: 2 },
    { at: "translator/x/t", text: russian, day: 3 },
  ];
  const corpus = new MemoryCorpus();
  const ids = Object.fromEntries(Object.entries(await corpus.build(skills)).map(([at, { id }]) => [at, id]));
  const results = await corpus
    .rule({ effect: "recredit", target: "translator/x/t", credit: creditFrom(ids) })
    .build(skills);
  expect(results["translator/x/t"].provenance).toMatchObject({ ...provenance, evidence: [{ sign: "curator" }] });
});

test.each(["_archive/forms", "skills.backup-20260105/forms", "forms.bak", "2026-01-05/forms"])(
  "%s does not stand for the live skill beside it",
  async (place) => {
    for (const text of [`${original}\nOne more line.`, `${revision(1)}${prose("en", 9)}`]) {
      const results = await build([
        { at: `o/x/${place}`, text, day: 1 },
        { at: "o/x/skills/forms", text: original, day: 2 },
      ]);
      expect(Object.keys(results).filter((at) => results[at].isEntry)).toEqual(["o/x/skills/forms"]);
    }
  },
);

test.each([
  ["only names the author in a key", "source-key", { hidden: null, storage: "pointer" }],
  ["was put there by an installer", "lock-file", { hidden: "removed" }],
])("after an author's removal, a skill that %s", async (_, sign, said) => {
  const shows = { kind: "borrowed", upstream: "author/x", evidence: [{ sign }] };
  const corpus = new MemoryCorpus().rule({ effect: "remove", as: "drop", target: "author" });
  expect((await corpus.build([{ at: "host/x/s", text: skill(), shows }], { atHand: true }))["host/x/s"]).toMatchObject(
    said,
  );
});

test("a translator's own skill outlasts the removal of the author whom his README names", async () => {
  const shows = {
    kind: "derived",
    relation: "translation",
    upstream: "author/x",
    evidence: [{ sign: "says-translation" }],
  };
  const skills = [
    { at: "author/x/a", text: original, day: 1 },
    { at: "translator/x/b", text: russian, day: 2, shows },
    { at: "translator/x/own", text: skill("ru"), day: 2, shows },
  ];
  const corpus = new MemoryCorpus();
  await corpus.build(skills, { atHand: true });
  const results = await corpus.rule({ effect: "remove", as: "drop", target: "author" }).build(skills, { atHand: true });
  expect(Object.keys(results).filter((at) => results[at].isEntry)).toEqual(["translator/x/own"]);
});

test("a ruling on owner/repo/skill-name finds the skill in any folder", async () => {
  const corpus = new MemoryCorpus().rule({ effect: "remove", as: "drop", target: "o/x/forms" });
  const results = await corpus.build([
    { at: "o/x/skills/deep/forms", text: original },
    { at: "o/x/skills/other", text: skill() },
  ]);
  expect(Object.values(results).map(({ hidden }) => hidden)).toEqual(["removed", null]);
});

test("an id names one work, through edits, a stranger at its path and its return", async () => {
  const corpus = new MemoryCorpus();
  const ids = [];
  for (const text of [original, revision(1), skill(), original, skill()])
    ids.push((await corpus.build([{ at: "o/x/s", text }]))["o/x/s"].id);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 0, 4]);
});

test("a text whose packages keep failing is given up by name, after few pins", async () => {
  const corpus = new MemoryCorpus();
  const results = await corpus.build(
    users(100, (user) => ({ at: `u${user}/x/s`, text: original, day: user, fails: true })),
  );
  expect(results["u100/x/s"].outranked).toBe("too-many-failures");
  expect(new Set(corpus.pinned).size).toBeLessThan(40);
});

test.each([
  ["closed", "open", "closed-copy"],
  ["none", "open", "derived"],
  ["open", "none", "no-license"],
])("a translation is a pointer if its original's terms are %s and its own are %s", async (authors, own, reason) => {
  const results = await build(
    [
      { at: "author/x/s", text: original, day: 1, terms: authors },
      { at: "translator/x/s", text: russian, day: 2, terms: own },
    ],
    { languages: ["ru"] },
  );
  expect(results["translator/x/s"]).toMatchObject({
    isEntry: true,
    storage: "pointer",
    reason,
    provenance: { kind: "derived" },
  });
});
