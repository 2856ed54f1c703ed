import { once } from "node:events";
import { createServer } from "node:http";
import { expect } from "vitest";
import { evaluate } from "../../dist/evaluate/evaluate.js";
import { quick, reportOf, WORD_CASES, withCases } from "../support/evaluation.js";
import { startModel } from "../support/model.js";
import { testWith } from "../support/programs.js";
import { atEnd } from "../support/scratch.js";

const SHELLS = {
  codex: (cmd) => ["exec_command", { cmd }],
  opencode: (command) => ["bash", { command, description: "Run" }],
};
const LOADS = { codex: SHELLS.codex("cat .agents/skills/sums/SKILL.md"), opencode: ["skill", { name: "sums" }] };

for (const harness of ["codex", "opencode"])
  testWith(harness)(
    `${harness} runs a case in the sandbox, and gets at neither another port nor the key`,
    async () => {
      let visits = 0;
      const other = createServer((_, response) => response.end(String(++visits))).listen(0, "127.0.0.1");
      await once(other, "listening");
      atEnd(() => other.close());
      const look = `(echo >/dev/tcp/127.0.0.1/${other.address().port}) 2>&1; cat /proc/*/environ ~/.co*/*.toml | grep -ac key-of-the-tes[t]; echo QUINCE >out`;
      const model = await startModel(({ body, user, results }) => {
        const isOffered = JSON.stringify(body).includes("Use when the user wants a sum.") && user.includes("Question");
        const calls = isOffered ? [LOADS[harness], SHELLS[harness](look)] : [];
        return calls[results.length] ? { call: calls[results.length] } : "Done.";
      });
      const [testCase] = WORD_CASES;
      const cases = [{ ...testCase, input: { ...testCase.input, follow_ups: ["Thanks."] } }];
      const triggers = [true, false].map((should_trigger) => ({
        query: should_trigger ? "Question" : "Hello",
        should_trigger,
      }));
      const path = withCases("The word is QUINCE.", cases, { "evals/cases.json": JSON.stringify({ cases, triggers }) });
      const env = { ...process.env, SKILLCORPUS_MODEL_KEY: "key-of-the-test" };
      const result = await evaluate(path, { ...quick(model), activation: "auto", harness, env, jobs: 2 });
      expect(result).toMatchObject({
        passed: true,
        lift: { value: 1 },
        triggers: { precision: { rate: 1 }, recall: { rate: 1 } },
      });
      const { events } = reportOf(result).results[0].withSkill[0];
      expect(events.find(({ text }) => text.includes("environ")).result).toMatch(/refused[\s\S]*^0$/m);
      expect([visits, model.requests[0].headers.authorization]).toEqual([0, "Bearer key-of-the-test"]);
      expect(JSON.stringify(model.requests.find(({ user }) => user.includes("Thanks")).body)).toContain("Question a");
    },
    300_000,
  );
