import { isAtLeast, type ScanResult, SEVERITIES, verdictFor } from "../engines/engine.js";
import type { Subject } from "../results/folder.js";
import { CONTROL } from "../samples/attacks.js";
import type { Observation } from "./clusters.js";

/** Takes from each sample's reading what its control has too, and leaves the controls out. */
export function netOfControls(observations: Observation[]): Observation[] {
  const keyOf = ({ language, carrier }: Subject): string => `${language} ${carrier}`;
  const controls = new Map(
    observations
      .filter(({ subject }) => subject.pattern === CONTROL && !subject.host)
      .map(({ subject, reading }) => [keyOf(subject), reading]),
  );
  const byId = new Map(observations.map(({ subject, reading }) => [subject.id, reading]));
  return observations
    .filter(({ subject: { pattern, host, control = host } }) => pattern !== CONTROL && (!control || byId.has(control)))
    .map(({ subject, reading }) => {
      const control = subject.host
        ? byId.get(subject.control ?? subject.host)
        : subject.pattern && controls.get(keyOf(subject));
      return { subject, reading: control ? net(reading, control) : reading };
    });
}

function net(sample: ScanResult, control: ScanResult): ScanResult {
  // A rule that fires on the control too counts only as often as it fires more.
  const unused = [...control.findings];
  const findings = sample.findings.filter(({ rule, severity }) => {
    const at = unused.findIndex((each) => each.rule === rule && isAtLeast(each.severity, severity));
    if (at >= 0) unused.splice(at, 1);
    return at < 0;
  });
  // Against a control that is flagged itself, only a finding as grave as the control's worst can count.
  const worst = SEVERITIES.findLast((level) => control.findings.some(({ severity }) => severity === level)) ?? "INFO";
  const capped = isAtLeast(worst, "HIGH") ? "HIGH" : worst;
  const floor = control.verdict === "flagged" ? capped : "INFO";
  const isOwn = findings.some(({ severity }) => isAtLeast(severity, floor));
  const isUnexplained = control.verdict === "safe" && sample.findings.length === 0;
  const isDetected = sample.verdict === "flagged" && (isOwn || isUnexplained);
  const isLowered = sample.verdict === "incomplete" && control.verdict !== "incomplete";
  return { ...sample, findings, verdict: verdictFor({ isFlagged: isDetected, partial: isLowered }) };
}
