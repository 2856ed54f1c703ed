import { z } from "zod";
import { unique } from "../../support/collections.js";
import { type Finding, isAtLeast, type ScanResult, type Severity, verdictFor } from "./engine.js";

/** The lower bounds of the `security-severity` score that SARIF's users took from CVSS. */
const SCORE_LEVELS: [number, Severity][] = [
  [9, "CRITICAL"],
  [7, "HIGH"],
  [4, "MEDIUM"],
  [0.1, "LOW"],
];

const list = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const properties = z.object({ "security-severity": z.coerce.number().optional().catch(undefined) }).optional();
const configuration = z.object({ level: z.string().optional() }).optional();
const identity = z.object({ id: z.string(), index: z.int(), guid: z.string(), name: z.string() }).partial();
const reference = identity.extend({ toolComponent: identity.optional() });
const rule = identity.extend({ defaultConfiguration: configuration, properties });
const component = identity.extend({ rules: list(rule) });
const notifications = list(z.object({ level: z.string().optional() }));
const location = z.object({ physicalLocation: z.object({ artifactLocation: z.object({ uri: z.string() }) }) });

const result = z.object({
  ruleId: z.string().optional(),
  ruleIndex: z.int().optional(),
  rule: reference.optional(),
  kind: z.string().default("fail"),
  level: z.string().optional(),
  baselineState: z.string().optional(),
  suppressions: list(z.object({ status: z.string().default("accepted") })),
  properties,
  locations: list(location.optional().catch(undefined)),
});

const run = z.object({
  tool: z.object({ driver: component, extensions: list(component) }).optional(),
  invocations: list(
    z.object({
      executionSuccessful: z.boolean().optional(),
      toolExecutionNotifications: notifications,
      toolConfigurationNotifications: notifications,
      ruleConfigurationOverrides: list(z.object({ descriptor: reference, configuration })),
    }),
  ),
  results: z.array(result),
});

type Run = z.output<typeof run>;

/** `levelOf` turns SARIF's words into severities. A report with no run has scanned nothing, and does not parse. */
export function sarifReader(levelOf: (word: string) => Severity | undefined, flagAt: Severity): z.ZodType<ScanResult> {
  return z.object({ runs: z.array(run).min(1, "the report has no run") }).transform(({ runs }) => {
    const findings = runs.flatMap((each) =>
      each.results.filter(counts).map((found) => findingOf(found, each, levelOf)),
    );
    const reasons = unique(runs.flatMap(gapsIn));
    const partial = reasons.length > 0;
    const isFlagged = findings.some(({ severity }) => isAtLeast(severity, flagAt));
    return { verdict: verdictFor({ isFlagged, partial }), partial, reasons, findings };
  });
}

function counts({ kind, baselineState, suppressions }: Run["results"][number]): boolean {
  const isSuppressed = suppressions.length > 0 && suppressions.every(({ status }) => status === "accepted");
  return kind === "fail" && baselineState !== "absent" && !isSuppressed;
}

function gapsIn({ invocations }: Run): string[] {
  return invocations.flatMap(({ executionSuccessful, toolExecutionNotifications, toolConfigurationNotifications }) => [
    ...(executionSuccessful === false ? ["the run did not succeed"] : []),
    ...[...toolExecutionNotifications, ...toolConfigurationNotifications].flatMap(({ level }) =>
      level === "error" ? "it reported an error" : [],
    ),
  ]);
}

function findingOf(found: Run["results"][number], own: Run, levelOf: (word: string) => Severity | undefined): Finding {
  const named = { id: found.ruleId, index: found.ruleIndex, ...found.rule };
  const described = ruleOf(named, own);
  const overrides = own.invocations.flatMap(({ ruleConfigurationOverrides }) => ruleConfigurationOverrides);
  const override = overrides.find(({ descriptor }) =>
    described ? ruleOf(descriptor, own) === described : descriptor.id === named.id,
  );
  const score =
    found.properties?.["security-severity"] ?? (override ? 0 : described?.properties?.["security-severity"]) ?? 0;
  const word = found.level ?? override?.configuration?.level ?? described?.defaultConfiguration?.level ?? "warning";
  return {
    rule: named.id ?? described?.id ?? "unnamed",
    severity: SCORE_LEVELS.find(([least]) => score >= least)?.[1] ?? levelOf(word) ?? "INFO",
    file: found.locations[0]?.physicalLocation.artifactLocation.uri ?? null,
  };
}

/** A rule lies in the driver, unless the reference names an extension. Its id is looked for everywhere. */
function ruleOf(
  { id, index = -1, guid, toolComponent }: z.output<typeof reference>,
  { tool }: Run,
): z.output<typeof rule> | undefined {
  if (!tool) return undefined;
  const isMeant = (each: z.output<typeof component>, at: number): boolean =>
    at === toolComponent?.index ||
    (["guid", "name"] as const).some((key) => each[key] !== undefined && each[key] === toolComponent?.[key]);
  const { rules } = tool.extensions.find(isMeant) ?? tool.driver;
  const all = [...rules, ...[tool.driver, ...tool.extensions].flatMap((each) => each.rules)];
  const byId = all.find((each) => (id !== undefined && each.id === id) || (guid !== undefined && each.guid === guid));
  return rules[index] ?? byId ?? all.find((each) => id?.startsWith(`${each.id}/`));
}
