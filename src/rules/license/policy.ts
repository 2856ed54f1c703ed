import { z } from "zod";
import { packagePath } from "../../support/package-files.js";
import { readYaml } from "../../support/yaml-file.js";
import type { Policy } from "./policies.js";
import { buildTemplates, type Template } from "./templates.js";
import type { LicenseRules } from "./terms.js";

const ids = z.array(z.string());
const policyFile = z.strictObject({ permissive: ids, copyleft: ids, restricted: ids });

/** They take a fifth of a second to build and are the same under every policy, so that is done once, on first use. */
let templates: Template[] | undefined;

export function loadLicenseRules(policy: Policy): LicenseRules {
  const { permissive, copyleft, restricted } = readYaml(packagePath("data/license-policy.yaml"), policyFile);
  const open = new Set([...permissive, ...copyleft]);
  return {
    open,
    restricted: new Set(restricted),
    allowed: policy === "permissive" ? new Set(permissive) : open,
    templates: () => (templates ??= buildTemplates([...open, ...restricted])),
  };
}
