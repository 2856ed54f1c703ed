// Rewrites manifest/: the JSON Schema from the source, and the sample's manifest as a checked example.
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { manifestSchema } from "../dist/format/schema.js";
import { build } from "../dist/index.js";
import { toJson, withScratchFolder, writeAtomically } from "../dist/support/files.js";
import { packagePath } from "../dist/support/package-files.js";

// As input, so that the schema lets through the fields that later releases add.
await writeAtomically(
  packagePath("manifest/manifest.schema.json"),
  toJson(z.toJSONSchema(manifestSchema, { io: "input" })),
);
await withScratchFolder(async (dir) => {
  const { folder } = await build({ dir, sample: true, env: { ...process.env, SOURCE_DATE_EPOCH: "1767225600" } });
  await copyFile(join(folder, "manifest.json"), packagePath("manifest/sample.manifest.json"));
});
