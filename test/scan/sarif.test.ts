import { expect, test } from "vitest";
import { sarifReader } from "../../dist/scan/engines/sarif.js";

const reader = sarifReader((word) => ({ error: "HIGH", warning: "MEDIUM" })[word], "HIGH");
const rules = [{ id: "R", defaultConfiguration: { level: "error" } }];
const tool = { driver: { rules } };

test.each([
  [
    "flagged",
    { tool: { driver: {}, extensions: [{ rules }] }, results: [{ rule: { index: 0, toolComponent: { index: 0 } } }] },
  ],
  ["flagged", { tool, results: [{ rule: { id: "R" } }] }],
  ["flagged", { tool, results: [{ ruleId: "R", suppressions: [{ status: "rejected" }] }] }],
  ["safe", { tool, results: [{ ruleId: "R", suppressions: [{ kind: "inSource" }] }] }],
  ["safe", { tool, results: [{ ruleId: "R", baselineState: "absent" }] }],
  [
    "safe",
    {
      tool,
      invocations: [{ ruleConfigurationOverrides: [{ descriptor: { id: "R" }, configuration: { level: "warning" } }] }],
      results: [{ ruleId: "R" }],
    },
  ],
  ["incomplete", { invocations: [{ toolExecutionNotifications: [{ level: "error" }] }], results: [] }],
])("run %# is %s", (verdict, run) => expect(reader.parse({ runs: [run] }).verdict).toBe(verdict));

test("a report with no run is none", () => expect(reader.safeParse({ runs: [] }).success).toBe(false));
