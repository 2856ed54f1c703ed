import { z } from "zod";
import { toExpression } from "../../rules/license/spdx.js";
import { oneOrMore } from "../../support/validate.js";
import type { Creator, Manifest } from "../schema.js";

const text = z.string("must be text").trim();

export const doiSchema = text
  .transform((written) => written.replace(/^(?:doi:\s*|(?:https?:\/\/)?(?:dx\.)?doi\.org\/)/i, ""))
  .pipe(
    z.string().regex(/^10\.\d{4,9}(?:\.\d+)?\/[\w:/.;()[\]\\-]+$/, "must be a DOI, such as 10.5281/zenodo.1234567"),
  );

const orcid = text
  .transform((written) => written.replace(/^(?:https?:\/\/)?orcid\.org\//i, "").toUpperCase())
  .refine(isOrcid, "must be an ORCID such as 0000-0002-1825-0097, and its last digit must check the others");

const creator = z.preprocess(
  (value) => (typeof value === "string" ? { name: value } : value),
  z.strictObject({ name: text.min(1), orcid: orcid.optional(), affiliation: text.optional() }),
);

/** The keys of corpus.yaml that say what a corpus is and how it is cited. */
export const aboutFields = {
  title: text.optional(),
  description: text.optional(),
  /** A corpus.yaml of the first release has this in place of `creators`. */
  creator: text.optional(),
  creators: oneOrMore(creator).optional(),
  doi: doiSchema.optional(),
  keywords: z
    .preprocess((value) => (typeof value === "string" ? value.split(",") : value), z.array(text))
    .transform((words) => words.filter(Boolean))
    .optional(),
  url: z.url({ protocol: /^https?$/, error: "must be a URL that starts with https://" }).optional(),
  removalContact: text.optional(),
  license: z.string().refine(toExpression, "must be an SPDX id, such as CC-BY-4.0").default("CC-BY-4.0"),
};

type AboutFields = Omit<z.output<z.ZodObject<typeof aboutFields>>, "creators"> & { creators: Creator[] };

export function aboutOf(file: AboutFields, defaultTitle: string): Manifest["about"] {
  return {
    title: file.title || defaultTitle,
    description: file.description || undefined,
    creators: file.creators,
    doi: file.doi,
    keywords: file.keywords,
    url: file.url ?? null,
    removalContact: file.removalContact ?? null,
    license: toExpression(file.license) ?? file.license,
  };
}

/** Says which settings a citation needs and lacks, if any. */
export function citationWarning(about: Manifest["about"]): string | null {
  const missing = [...(about.creators.length > 0 ? [] : ["creators"]), ...(about.url || about.doi ? [] : ["url"])];
  return missing.length === 0
    ? null
    : `To be cited, and to be valid Croissant, a version needs ${missing.join(" and ")} in corpus.yaml. \`skillcorpus cite VERSION --update\` adds them later.`;
}

/** The name of the version that a DOI already stands for, or did before a redaction. */
export function holderOfDoi(doi: string, versions: { manifest: Manifest }[]): string | undefined {
  const holds = ({ about }: Manifest): boolean =>
    [about.doi, ...(about.formerDois ?? [])].some((each) => each?.toLowerCase() === doi.toLowerCase());
  return versions.find(({ manifest }) => holds(manifest))?.manifest.name;
}

export function contactWarning({ removalContact }: Manifest["about"]): string | null {
  return removalContact
    ? null
    : "Authors are told of no address for removal requests. Set removalContact in corpus.yaml.";
}

/** ISO 7064 MOD 11-2. */
function isOrcid(written: string): boolean {
  if (!/^(?:\d{4}-){3}\d{3}[\dX]$/.test(written)) return false;
  const digits = [...written.replaceAll("-", "")];
  const total = digits.slice(0, -1).reduce((sum, digit) => (sum + Number(digit)) * 2, 0);
  return "0123456789X"[(12 - (total % 11)) % 11] === digits.at(-1);
}
