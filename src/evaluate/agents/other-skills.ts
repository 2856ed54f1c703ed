import { z } from "zod";
import { packagePath } from "../../support/package-files.js";
import { readYaml } from "../../support/yaml-file.js";

export const OTHER_SKILLS = readYaml(
  packagePath("data/evaluate/other-skills.yaml"),
  z.array(z.object({ name: z.string(), description: z.string(), prompt: z.string() })),
);
