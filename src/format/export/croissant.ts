import { unique } from "../../support/collections.js";
import type { Manifest } from "../schema.js";
import { FILES } from "../version.js";
import { bibtex, citedAs, licensesOfCopies, peopleOf } from "./citation.js";
import { FILE_COLUMNS, TEXT_COLUMNS } from "./package-tables.js";
import { COLUMNS } from "./tables.js";

const DATA_TYPES = { STRING: "sc:Text", INT64: "sc:Integer", DOUBLE: "sc:Float", BOOLEAN: "sc:Boolean" };
const CROISSANT_TERMS =
  `citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset jsonPath key
  md5 parentField path recordSet references regex repeated replace samplingRate separator source subField transform
  equivalentProperty arrayShape containedIn isArray`.split(/\s+/);
const CONTEXT = {
  "@language": "en",
  "@vocab": "https://schema.org/",
  sc: "https://schema.org/",
  cr: "http://mlcommons.org/croissant/",
  rai: "http://mlcommons.org/croissant/RAI/",
  dct: "http://purl.org/dc/terms/",
  conformsTo: "dct:conformsTo",
  data: { "@id": "cr:data", "@type": "@json" },
  dataType: { "@id": "cr:dataType", "@type": "@vocab" },
  examples: { "@id": "cr:examples", "@type": "@json" },
  ...Object.fromEntries(CROISSANT_TERMS.map((term) => [term, `cr:${term}`])),
};

const TABLES = [
  { name: "entries", file: FILES.parquet, columns: COLUMNS, key: ["id"] },
  { name: "texts", file: FILES.texts, columns: TEXT_COLUMNS, key: ["id"] },
  { name: "files", file: FILES.files, columns: FILE_COLUMNS, key: ["id", "path"] },
];

/** Croissant 1.1 metadata for the Parquet tables. */
export async function croissant(manifest: Manifest, checksumOf: (file: string) => Promise<string>): Promise<object> {
  const { about, settings } = manifest;
  const { title, description, version, date, url, keywords } = citedAs(manifest);
  const creators = peopleOf(manifest).map(({ name, orcid, person }) => ({
    "@type": person ? "sc:Person" : "sc:Organization",
    name,
    url: orcid && `https://orcid.org/${orcid}`,
  }));
  const files = TABLES.map(async ({ file }) => ({
    "@type": "cr:FileObject",
    "@id": file,
    name: file,
    contentUrl: file,
    encodingFormat: "application/x-parquet",
    sha256: await checksumOf(file),
  }));
  return {
    "@context": CONTEXT,
    "@type": "sc:Dataset",
    conformsTo: "http://mlcommons.org/croissant/1.1",
    name: title,
    description,
    license: unique([about.license, ...licensesOfCopies(manifest)]).map((id) =>
      /\s/.test(id) ? id : `https://spdx.org/licenses/${id}`,
    ),
    url,
    identifier: about.doi && `https://doi.org/${about.doi}`,
    creator: creators.length > 1 ? creators : creators[0],
    datePublished: date,
    version,
    keywords,
    inLanguage: settings.languages,
    citeAs: bibtex(manifest),
    distribution: await Promise.all(files),
    recordSet: TABLES.map(({ name, file, columns, key }) => ({
      "@type": "cr:RecordSet",
      "@id": name,
      name,
      key: key.map((column) => ({ "@id": `${name}/${column}` })),
      field: columns.map((column) => ({
        "@type": "cr:Field",
        "@id": `${name}/${column.name}`,
        name: column.name,
        description: column.description,
        dataType: DATA_TYPES[column.type],
        source: { fileObject: { "@id": file }, extract: { column: column.name } },
      })),
    })),
  };
}
