import { stringify } from "yaml";
import { unique } from "../../support/collections.js";
import { html, render } from "../../support/render/html.js";
import { unicodeEscape } from "../../support/text.js";
import type { Creator, Manifest } from "../schema.js";
import { datasetVersionOf, FILES } from "../version.js";
import { summaryOf } from "./facts.js";

/** The licences that Hugging Face has a name for, among those that data is put under. */
const HUB_LICENSE =
  /^(?:mit|apache-2\.0|bsd-[23]-clause|cc0-1\.0|cc-by(?:-nc)?(?:-sa|-nd)?-4\.0|cdla-permissive-[12]\.0|unlicense)$/;
const SIZE_CATEGORIES = ["n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M"];
/** Python's YAML readers would take Norwegian, `no`, for false. */
const YAML = { version: "1.1", lineWidth: 0 } as const;

/** What all the citation formats say. */
export function citedAs(manifest: Manifest): {
  title: string;
  description: string;
  creators: Creator[];
  version: string;
  date: string;
  url: string | undefined;
  keywords: string[];
} {
  const { about, name, createdAt } = manifest;
  return {
    title: `${about.title}, ${name}`.replace(/\s+/g, " "),
    description: [about.description, summaryOf(manifest), licenseNote(manifest)].filter(Boolean).join(" "),
    creators: about.creators,
    version: datasetVersionOf(manifest),
    date: createdAt.slice(0, 10),
    url: about.url ?? (about.doi && `https://doi.org/${about.doi}`),
    keywords: unique(about.keywords?.length ? about.keywords : ["agent skills", "SKILL.md"]),
  };
}

export function licensesOfCopies({ entries }: Manifest): string[] {
  return unique(entries.flatMap(({ storage, license }) => (storage === "copy" ? (license.spdx ?? []) : []))).sort();
}

function licenseNote(manifest: Manifest): string | null {
  const licenses = licensesOfCopies(manifest);
  if (licenses.length === 0) return null;
  return `${manifest.about.license} covers only the manifest and the tables of facts. Each copy keeps its own licence: ${licenses.join(", ")}.`;
}

/** The licence of the whole, if one name says it. A list of several would read as a choice among them. */
function soleLicense(manifest: Manifest): string | undefined {
  const { license } = manifest.about;
  return licensesOfCopies(manifest).every((each) => each === license) && !/\s/.test(license) ? license : undefined;
}

/** Null for an organisation. A person is written "Family, Given", or has an ORCID or an affiliation. */
function personOf({ name, orcid, affiliation, isOrganisation }: Creator): { family: string; given: string } | null {
  if (isOrganisation) return null;
  const [, family, given] = /^([^,]+),\s*((?!(?:Inc|Ltd|LLC|GmbH)\b)[^,]+)$/.exec(name) ?? [];
  if (family && given) return { family, given };
  if (!orcid && !affiliation) return null;
  const words = name.split(/\s+/);
  return { family: words.at(-1) ?? name, given: words.slice(0, -1).join(" ") };
}

export function peopleOf({ about }: Manifest): (Creator & { person: ReturnType<typeof personOf> })[] {
  return about.creators.map((each) => ({ ...each, person: personOf(each) }));
}

export function bibtex(manifest: Manifest): string {
  const { about, name, revision, createdAt, tool } = manifest;
  const escaped = (text: string): string => text.replace(/[\\{}\s]+/g, " ").replace(/[&%$#_]/g, "\\$&");
  const authors = peopleOf(manifest).map(({ name: whole, person }) =>
    person ? escaped([person.family, person.given].filter(Boolean).join(", ")) : `{${escaped(whole)}}`,
  );
  const fields = {
    title: `{${escaped(about.title)}}`,
    author: authors.join(" and "),
    year: createdAt.slice(0, 4),
    doi: about.doi?.replace(/\\/g, ""),
    url: about.url?.replace(/[{}\\]/g, encodeURIComponent),
    note: escaped(`Version ${name}, revision ${revision}. Built with ${tool.name} ${tool.version}`),
  };
  const lines = Object.entries(fields).flatMap(([key, value]) => (value ? [`  ${key} = {${value}}`] : []));
  return `@misc{skill-corpus-${name},\n${lines.join(",\n")}\n}`;
}

export function citationFile(manifest: Manifest): string {
  const { title, description, version, date, url, keywords } = citedAs(manifest);
  const { doi } = manifest.about;
  const authors = peopleOf(manifest).map(({ name, orcid, affiliation, person }) =>
    person
      ? {
          "family-names": person.family,
          "given-names": person.given || undefined,
          orcid: orcid && `https://orcid.org/${orcid}`,
          affiliation,
        }
      : { name },
  );
  const fields = {
    "cff-version": "1.2.0",
    message: "If you use this data set, please cite it with its version.",
    type: "dataset",
    title,
    abstract: description,
    // The format has no way to leave the authors out.
    authors: authors.length > 0 ? authors : [{ name: "anonymous" }],
    version,
    "date-released": date,
    doi,
    url,
    keywords,
    license: soleLicense(manifest),
  };
  return stringify(fields, YAML);
}

/** The metadata of a Zenodo deposit. */
export function zenodo(manifest: Manifest): object {
  const { title, description, version, date, keywords } = citedAs(manifest);
  const { doi, url } = manifest.about;
  const creators = peopleOf(manifest).map(({ name, orcid, affiliation, person }) => ({
    name: person ? [person.family, person.given].filter(Boolean).join(", ") : name,
    orcid,
    affiliation,
  }));
  return {
    upload_type: "dataset",
    title,
    description: render(html`<p>${description}</p>`),
    creators: creators.length > 0 ? creators : [{ name: "anonymous" }],
    version,
    publication_date: date,
    access_right: "open",
    license: soleLicense(manifest)?.toLowerCase() ?? "other-open",
    keywords,
    // Zenodo refuses a DOI of its own in this field.
    doi: doi?.startsWith("10.5281/") ? undefined : doi,
    related_identifiers: url ? [{ identifier: url, relation: "isDocumentedBy" }] : undefined,
  };
}

/** What makes the README a Hugging Face data set card. */
export function cardHeader(manifest: Manifest, checksums: Record<string, string>): string {
  const { settings, entries } = manifest;
  const license = soleLicense(manifest)?.toLowerCase() ?? "";
  const { title, keywords } = citedAs(manifest);
  const config = (name: string, path: string): object => ({
    config_name: name,
    // The `datasets` library keys its cache on the folder's name and these values, and never on the file's bytes.
    description: `SHA-256 of ${path} is ${checksums[path]}`,
    data_files: [{ split: "train", path }],
  });
  // A table with no rows does not load.
  const hasCopies = entries.some(({ storage }) => storage === "copy");
  const header = {
    pretty_name: title,
    license: HUB_LICENSE.test(license) ? license : "other",
    license_name: hasCopies && !license ? "each-copy-keeps-its-own-licence" : undefined,

    language: settings.languages,
    tags: keywords,
    size_categories: SIZE_CATEGORIES.slice(Math.max(0, String(entries.length).length - 3)).slice(0, 1),
    configs: [
      { ...config("default", FILES.parquet), default: true },
      ...(hasCopies ? [config("texts", FILES.texts), config("files", FILES.files)] : []),
    ],
  };
  // A viewer that knows no header reads it as Markdown, so marks in the curator's words are spelt as escapes.
  const quoted = stringify(header, { ...YAML, defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN" });
  const safe = quoted.replace(/"(?:[^"\\]|\\.)*"/g, (text) => text.replace(/<(?!\d)|[*[`]|\b_/g, unicodeEscape));
  return `---\n${safe}---\n\n`;
}
