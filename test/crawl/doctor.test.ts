import { describe, expect, test } from "vitest";
import { doctor } from "../../dist/index.js";
import { skillcorpus } from "../support/cli.js";
import { soundGithub } from "../support/doctor.js";
import { TOKEN } from "../support/github.js";

describe("doctor", () => {
  const faultsOf = async (github) =>
    (await doctor({ env: github.env })).checks.filter(({ ok }) => !ok).map(({ name }) => name);

  test("finds no fault in a sound server, within eight searches", async () => {
    const github = await soundGithub();
    const { status, stdout } = await skillcorpus(["doctor", "--json"], { env: github.env });
    expect([status, JSON.parse(stdout).checks.length]).toEqual([0, 15]);
    expect(github.count("search")).toBeLessThanOrEqual(8);
  });

  test.each([
    [["chinese"], { wholeRuns: true }],
    [["blob-raw"], { fault: ({ kind }) => (kind === "raw" ? { status: 429, body: {} } : undefined) }],
    [
      ["ls-remote", "fetch-by-commit"],
      { fault: ({ kind }) => (kind === "git" ? { status: 500, body: {} } : undefined) },
    ],
    [
      ["size-range"],
      { fault: ({ query }) => (query.get("q")?.includes("size:") ? { status: 422, body: {} } : undefined) },
    ],
  ])("finds the fault in %s", async (names, behaviour) => {
    expect(await faultsOf(Object.assign(await soundGithub(), behaviour))).toEqual(names);
  });

  test("exits with 1, spends eight searches at most, and repeats no secret", async () => {
    const github = await soundGithub();
    github.fault = ({ kind }) =>
      kind === "search" ? { status: 500, body: { message: `${TOKEN} at ${github.url}` } } : undefined;
    const { status, stdout } = await skillcorpus(["doctor"], { env: github.env });
    expect([status, github.count("search")]).toEqual([1, 8]);
    expect(stdout).toContain("<token> at http://<host>");
  });
});
