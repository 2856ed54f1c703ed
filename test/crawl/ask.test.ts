import { describe, expect, test, vi } from "vitest";
import { Asker } from "../../dist/crawl/rounds/ask.js";
import { build, estimate } from "../../dist/index.js";
import { entryIn, outcomesOf, repositories } from "../support/cli.js";
import { FakeGithub } from "../support/github.js";
import { filesHolding, folder } from "../support/scratch.js";
import { MIT, OPENERS, prose, RESERVED, skill } from "../support/skills.js";

const EARLY = { createdAt: "2025-11-01T00:00:00Z" };
const LATE = { createdAt: "2026-03-01T00:00:00Z" };
const open = (text = skill()) => ({ LICENSE: MIT, "a/SKILL.md": text });
/** No search phrase finds this form of a skill. */
const unlisted = (text) => text.replace(OPENERS.en, "Sorts things.");
const optionsFor = ({ env }) => ({ dir: folder(), env, languages: ["en"] });

/** The sentences that were searched for. The search phrases all have capitals. */
const questionsTo = ({ requests }) =>
  requests.flatMap(({ kind, query }) => (kind === "search" && /^"([a-z ]+)"/.exec(query.get("q"))?.[1]) || []);

async function withOtherHolder(when, files = {}) {
  const text = skill("en", { body: prose("en", 30) });
  const github = await FakeGithub.start();
  github.add("host/x", open(text), { createdAt: "2026-01-01T00:00:00Z" });
  github.add("holder/x", { "a/SKILL.md": unlisted(text), ...files }, when);
  return github;
}

test("an earlier holder that only the question finds is credited, and stays so in later builds", async () => {
  const github = await withOtherHolder(EARLY, { LICENSE: RESERVED });
  const options = optionsFor(github);
  for (const more of [{}, { base: "v1" }, { base: "v2", refresh: true }]) {
    const version = await build({ ...options, ...more });
    expect(entryIn(version, "host/x")).toMatchObject({ storage: "pointer", provenance: { upstream: "holder/x" } });
    expect(Object.keys(outcomesOf(version))).toEqual(["host/x/a/SKILL.md"]);
  }
  expect(questionsTo(github)).toHaveLength(1);
});

test("a later holder takes nothing from the host", async () => {
  const github = await withOtherHolder(LATE);
  expect(entryIn(await build(optionsFor(github)), "host/x")).toMatchObject({
    storage: "copy",
    provenance: { kind: "unknown", evidence: [{ sign: "searched" }] },
  });
});

test("only a copy that nothing ties to its host costs a search, and a dry run counts them", async () => {
  const github = await FakeGithub.start({
    "plain/x": open(),
    "signed/x": open(skill("en", { extra: "author: signed\n" })),
    "unlicensed/x": { "a/SKILL.md": skill() },
  });
  const options = { ...optionsFor(github), perLanguage: 3 };
  expect((await estimate(options)).holderSearches).toBe(3);
  await build(options);
  expect(questionsTo(github)).toHaveLength(1);
});

test("a stopped build does not ask again, and its state keeps no question", async () => {
  const github = await FakeGithub.start({ "one/x": open(), "two/x": open() });
  const options = optionsFor(github);
  const controller = new AbortController();
  github.fault = () => (questionsTo(github).length === 2 ? controller.abort(new Error("enough")) : undefined);
  await expect(build({ ...options, signal: controller.signal })).rejects.toThrow("enough");
  github.fault = () => undefined;
  await build(options);
  const [first, second] = questionsTo(github);
  expect(questionsTo(github)).toEqual([first, second, second]);
  expect(filesHolding(options.dir, `"${first}"`)).toEqual([]);
});

test("the text of a local repository is never sent, even if a search finds its namesake", async () => {
  const github = await FakeGithub.start({ "ann/x": open(skill("en", { extra: "author: ann\n" })) });
  const from = [repositories({ "local/x": open(), "ann/x": open() })];
  const { manifest } = await build({ ...optionsFor(github), from, search: true });
  expect(manifest.entries.map(({ repository }) => repository)).toContain("local/x");
  expect(github.count("search")).toBeGreaterThan(0);
  expect(questionsTo(github)).toEqual([]);
});

test("a question that cannot be answered leaves a pointer, and the next build asks again", async () => {
  const github = await FakeGithub.start({ "host/x": open() });
  const incomplete = { body: { total_count: 0, incomplete_results: true, items: [] } };
  github.fault = (request) => (questionsTo({ requests: [request] }).length > 0 ? incomplete : undefined);
  const options = { ...optionsFor(github), allowMissing: true };
  expect(entryIn(await build(options), "host/x").license.reason).toBe("unproven");
  github.fault = () => undefined;
  expect(entryIn(await build({ ...options, base: "v1" }), "host/x").storage).toBe("copy");
});

describe("searching ahead", () => {
  const LISTED = { repositoryId: 1, state: "public", gitDir: null };
  const examined = (blob, { reason = "open", kind = "unknown", secrets = [] } = {}) => {
    const own = { license: { reason }, texts: [] };
    const contents = { files: [], secrets, unexplained: [], unreadable: [] };
    const provenance = { kind, evidence: [] };
    return {
      blob,
      path: "SKILL.md",
      stage: { name: "packaged", provenance, licenses: { ifOwn: own, ifBorrowed: own }, package: contents },
    };
  };
  const askerWith = (searchAhead) =>
    new Asker({
      sources: [{ holdersOf: async () => [], searchAhead }],
      readBlobs: async (_, [blob]) => new Map([[blob, Buffer.from(skill())]]),
      missing: { check() {} },
    });

  test("sends only what a real question could", async () => {
    const sent = [];
    const asker = askerWith(async ({ blob }) => sent.push(blob));
    asker.expect({ ...LISTED, gitDir: "clone" }, [examined("local")]);
    asker.expect({ ...LISTED, state: "private" }, [examined("private")]);
    asker.expect(LISTED, [
      examined("unlicensed", { reason: "no-license" }),
      examined("signed", { kind: "own" }),
      examined("secret", { secrets: ["key"] }),
      examined("unclaimed"),
    ]);
    await asker.searchingAhead(() => vi.waitUntil(() => sent.includes("unclaimed")));
    expect(sent).toEqual(["unclaimed"]);
  });

  test("ends with the first real questions, and its failure is not the build's", async () => {
    const sent = [];
    const asker = askerWith(async ({ blob }) => sent.push(blob));
    asker.expect(LISTED, [examined("first"), examined("second")]);
    await asker.searchingAhead(async () => {
      await asker.askAbout([]);
      await vi.waitUntil(() => sent.length > 0);
    });
    expect(sent).toEqual(["first"]);
    const failing = askerWith(() => Promise.reject(new Error("refused")));
    failing.expect(LISTED, [examined("first")]);
    expect(await failing.searchingAhead(async () => "built")).toBe("built");
  });
});
