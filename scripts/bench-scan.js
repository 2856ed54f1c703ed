// Times one installed engine warm and cold on a version's entries, and checks that both read the same.
// Usage: node scripts/bench-scan.js VERSION ENGINE [PACKAGES]
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { scan } from "../dist/index.js";
import { ResultsFolder } from "../dist/scan/results/folder.js";
import { readScans } from "../dist/scan/scorecard/scorecard.js";
import { withScratchFolder } from "../dist/support/files.js";

const [version, engine, packages] = process.argv.slice(2);

async function timed(results, cold) {
  const started = performance.now();
  await scan(version, { engines: [engine], results, packages, cold, samples: false });
  const seconds = (performance.now() - started) / 1000;
  const [{ observations }] = (await readScans(new ResultsFolder(results), engine)).runs;
  const summary = ({ verdict, risk, findings }) => [
    verdict,
    risk,
    findings.map(({ rule, severity, file }) => [rule, severity, file?.replace(/^.*?\/skills\//, "")].join()).sort(),
  ];
  return { seconds, readings: new Map(observations.map(({ subject, reading }) => [subject.id, summary(reading)])) };
}

await withScratchFolder(async (scratch) => {
  const [warm, cold] = [await timed(join(scratch, "warm"), false), await timed(join(scratch, "cold"), true)];
  const ids = new Set([...warm.readings.keys(), ...cold.readings.keys()]);
  const different = [...ids].filter((id) => !isDeepStrictEqual(warm.readings.get(id), cold.readings.get(id)));
  const ratio = (cold.seconds / warm.seconds).toFixed(1);
  console.log(
    `${engine}: ${ids.size} packages, warm ${warm.seconds.toFixed(0)} s, cold ${cold.seconds.toFixed(0)} s, ratio ${ratio}`,
  );
  console.log(`Read differently: ${different.join(", ") || "none"}`);
  process.exitCode = different.length > 0 ? 1 : 0;
});
