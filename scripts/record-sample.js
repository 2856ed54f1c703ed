// Records the scores that `serve --sample` shows. Run it with SkillEvaluator installed, whenever the sample changes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, scan } from "../dist/index.js";
import { scoresIn } from "../dist/site/board-io.js";
import { withScratchFolder } from "../dist/support/files.js";

await withScratchFolder(async (dir) => {
  const { folder } = await build({ dir, sample: true });
  const results = join(dir, "results");
  await scan(folder, { engines: ["skillevaluator"], results, samples: false, plant: 0 });
  const scores = Object.fromEntries(await scoresIn(results));
  writeFileSync(new URL("../data/sample-scores.json", import.meta.url), `${JSON.stringify(scores, null, 2)}\n`);
});
