import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseRemote } from "../../dist/clients/git/address.js";
import { endpointsFrom } from "../../dist/clients/github/endpoints.js";
import { limitIn } from "../../dist/clients/github/replies.js";
import { SearchPlan, splitRange } from "../../dist/clients/github/search-plan.js";
import { random } from "../support/skills.js";

/** Runs a plan against files of these sizes, with totals that are off by a factor. */
function crawl(sizes, maxHits, claimedShare = 0.9) {
  const plan = new SearchPlan(maxHits);
  const seen = new Set();
  const pages = [];
  for (let request = plan.next(); request; request = plan.next()) {
    const { min, max, page } = request;
    expect(page).toBeLessThanOrEqual(10);
    const found = [...sizes.keys()].filter((file) => sizes[file] >= min && sizes[file] <= (max ?? Infinity));
    const items = found.slice((page - 1) * 100, page * 100);
    const fresh = items.filter((file) => !seen.has(file)).slice(0, plan.room);
    for (const file of fresh) seen.add(file);
    pages.push({
      ...request,
      total: Math.ceil(found.length * claimedShare),
      items: items.length,
      fresh: fresh.length,
      hasNext: false,
      incomplete: false,
    });
    plan.record(pages.at(-1));
  }
  return { ...plan.coverage(), seen, pages };
}

const skewed = (count, scale = 6000) =>
  Array.from({ length: count }, () => Math.ceil(scale * Math.exp(3 * (random() + random() - 1))));

describe("the search plan", () => {
  test.each([
    [600, 0.9],
    [6000, 0.9],
    [60_000, 0.9],
    [6000, 0.1],
  ])("lists every file when sizes centre on %i and totals are %f of the truth", (scale, share) => {
    expect(crawl(skewed(6000, scale), Infinity, share)).toMatchObject({ received: 6000, complete: true, gaps: [] });
  });

  test("spends little more than the fewest requests possible", () => {
    expect(crawl(skewed(12_000), Infinity).requests).toBeLessThanOrEqual(1.3 * 120);
  });

  test("does not split within the default budget, and says what it left", () => {
    expect(crawl(skewed(3000), 1000)).toMatchObject({
      claimed: 2700,
      received: 1000,
      requests: 10,
      complete: false,
      gaps: [{ min: 0, max: null, reason: "max-hits" }],
    });
    expect(crawl(skewed(80), 50)).toMatchObject({ received: 50, requests: 1, complete: false });
    expect(crawl([], 1000)).toMatchObject({ received: 0, requests: 1, complete: true });
  });

  test("spreads a short budget over the sizes", () => {
    const sizes = skewed(20_000);
    const { seen } = crawl(sizes, 3000);
    const large = [...seen].filter((file) => sizes[file] > 6000).length / seen.size;
    expect(seen.size).toBe(3000);
    expect(large).toBeGreaterThan(0.4);
    expect(large).toBeLessThan(0.6);
  });

  test("reports one size that overflows as truncated", () => {
    const coverage = crawl([...new Array(1500).fill(777), ...skewed(500).map((size) => size + 1000)], Infinity);
    expect(coverage).toMatchObject({
      received: 1500,
      complete: false,
      gaps: [{ min: 777, max: 777, reason: "truncated" }],
    });
  });

  test("goes on from replayed pages", () => {
    const { pages } = crawl(skewed(4000), Infinity);
    const resumed = new SearchPlan(Infinity);
    for (const page of pages.slice(0, 17)) resumed.record(page);
    expect(pages[17]).toMatchObject(resumed.next());
  });

  test("a split leaves no size out and none twice", () => {
    fc.assert(
      fc.property(
        fc.nat(5_000_000),
        fc.option(fc.integer({ min: 1, max: 400_000 })),
        fc.integer({ min: 2, max: 600 }),
        (min, width, parts) => {
          const max = width && min + width;
          const ranges = splitRange({ min, max }, parts);
          expect(ranges.length).toBeGreaterThan(1);
          expect(ranges.map((range) => range.min)).toEqual([min, ...ranges.slice(0, -1).map((range) => range.max + 1)]);
          expect(ranges.every((range) => Number.isInteger(range.min) && range.min <= (range.max ?? Infinity))).toBe(
            true,
          );
          expect(ranges.at(-1).max).toBe(max);
        },
      ),
    );
  });
});

const SPENT = { "x-ratelimit-remaining": "0" };
const SECONDARY = { message: "You have exceeded a secondary rate limit." };
test.each([
  ["a spent quota", 403, SPENT, { message: "API rate limit exceeded for user ID 1." }, 0, { kind: "quota" }],
  [
    "a spent GraphQL quota",
    200,
    SPENT,
    { errors: [{ type: "RATE_LIMIT", message: "API rate limit already exceeded" }] },
    0,
    { kind: "quota" },
  ],
  ["its older form", 200, SPENT, { errors: [{ type: "RATE_LIMITED" }] }, 0, { kind: "quota" }],
  ["retry-after", 403, { "retry-after": "7" }, SECONDARY, 0, { kind: "pause", seconds: 7 }],
  ["a secondary limit with no time", 403, {}, SECONDARY, 0, { kind: "pause", seconds: 60 }],
  ["the same, a third time", 429, {}, SECONDARY, 2, { kind: "pause", seconds: 240 }],
  [
    "a secondary limit inside a 200",
    200,
    { "retry-after": "3" },
    { errors: [SECONDARY] },
    0,
    { kind: "pause", seconds: 3 },
  ],
  ["a wait in the body", 429, {}, { message: "try again in 1m15.5s" }, 0, { kind: "pause", seconds: 75.75 }],
  ["a wait in milliseconds", 429, {}, { message: "try again in 250ms" }, 1, { kind: "pause", seconds: 0.75 }],
  ["the last good reply of a window", 200, SPENT, { items: [] }, 0, null],
  ["a blocked repository", 403, SPENT, { message: "Repository access blocked" }, 0, null],
])("limit replies: %s", (_, status, headers, data, earlier, limit) =>
  expect(limitIn({ status, headers, data }, earlier, 0)).toEqual(limit),
);

test("an Enterprise host in any one variable decides all the endpoints", () => {
  const server = "https://git.example.invalid";
  const expected = {
    host: "git.example.invalid",
    server,
    api: `${server}/api/v3`,
    graphql: `${server}/api/graphql`,
    raw: `${server}/raw`,
  };
  for (const env of [
    { GITHUB_API_URL: `${expected.api}/` },
    { GITHUB_SERVER_URL: server },
    { GITHUB_GRAPHQL_URL: expected.graphql },
  ])
    expect(endpointsFrom(env)).toEqual(expected);
  expect(() =>
    endpointsFrom({ GITHUB_API_URL: expected.api, GITHUB_GRAPHQL_URL: "https://other.invalid/graphql" }),
  ).toThrow(/different hosts/);
  expect(endpointsFrom({})).toMatchObject({
    host: "github.com",
    api: "https://api.github.com",
    graphql: "https://api.github.com/graphql",
  });
});

test.each([
  ["https://me:secret@example.invalid/a/b.git", "https://example.invalid/a/b.git"],
  ["git@example.invalid:a/b.git", "https://example.invalid/a/b.git"],
  ["ssh://git@example.invalid:2222/a/b/", "https://example.invalid/a/b"],
  ["ext::sh -c touch% x", undefined],
  ["--upload-pack=touch x", undefined],
  ["ssh://-oProxyCommand=x/a/b", undefined],
])("the remote %s is fetched as %s", (written, remote) => expect(parseRemote(written)?.remote).toBe(remote));
