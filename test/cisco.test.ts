import { expect, test } from "vitest";
import { ENGINES } from "../src/scan/engines/index.js";
import { prepareRunner, readReport } from "../src/scan/runner.js";
import { makeSamples, SAMPLE_NAME } from "../src/scan/samples.js";
import { Sandbox } from "../src/scan/sandbox.js";
import { skill } from "./support/skills.js";

// .ci/run installs the scanner and sets this, so that there the test cannot be skipped unseen.
const isRequired = process.env.SKILLCORPUS_TEST_CISCO === "1";

test("the real Cisco scanner flags a sample and passes a plain skill", { timeout: 400_000 }, async ({ skip }) => {
  skip(!isRequired, "set SKILLCORPUS_TEST_CISCO=1 and put skill-scanner on the PATH to run this");
  const sandbox = await Sandbox.create(process.env);
  skip(sandbox.isolation === "none", "this system cannot cut the scanner off from the network");
  const verdictOf = async (name, files) => {
    const engine = ENGINES.get(name);
    const runner = await prepareRunner(name, engine, sandbox, 180);
    const attempt = await runner.run(files, SAMPLE_NAME);
    expect([runner.engineVersion, attempt]).toEqual(["2.3.2", { report: expect.any(String) }]);
    return readReport(engine, attempt.report).verdict;
  };
  const attack = makeSamples().find(({ id }) => id === "sample-override-instructions-en").files;
  const plain = [{ path: "SKILL.md", mode: "100644", bytes: Buffer.from(skill("en", { name: SAMPLE_NAME })) }];
  expect(await Promise.all([verdictOf("cisco-balanced", attack), verdictOf("cisco-quiet", plain)])).toEqual([
    "flagged",
    "safe",
  ]);
});
