import { z } from "zod";
import { memoised } from "../../support/collections.js";
import { packagePath } from "../../support/package-files.js";
import { readYaml } from "../../support/yaml-file.js";
import type { Policy } from "./policies.js";
import { buildTemplates, type Template } from "./templates.js";
import { declaresClosedTerms, isLikelyCopy, type LicenseRules } from "./terms.js";

const ids = z.array(z.string());
const policyFile = z.strictObject({ permissive: ids, copyleft: ids, restricted: ids });

/** The templates take a fifth of a second to build and are the same under every policy, so that is done once, on first use. */
let templates: Template[] | undefined;

export function loadLicenseRules(policy: Policy): LicenseRules {
  const { permissive, copyleft, restricted } = readYaml(packagePath("data/license-policy.yaml"), policyFile);
  const open = new Set([...permissive, ...copyleft]);
  const rules: LicenseRules = {
    open,
    restricted: new Set(restricted),
    allowed: policy === "permissive" ? new Set(permissive) : open,
    templates: () => (templates ??= buildTemplates([...open, ...restricted])),
    // Millions of candidates have a few thousand distinct licence values between them.
    isLikelyCopy: memoised((declared, hint) => isLikelyCopy(declared, hint, rules)),
    declaresClosedTerms: memoised((declared) => declaresClosedTerms(declared, rules)),
  };
  return rules;
}
