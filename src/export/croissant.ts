import type { Manifest } from "../corpus/schema.js";
import { FILES } from "../corpus/version.js";
import { citation, summaryOf } from "./facts.js";
import { COLUMNS } from "./tables.js";

const DATA_TYPES = { STRING: "sc:Text", INT64: "sc:Integer", DOUBLE: "sc:Float", BOOLEAN: "sc:Boolean" };
const CROISSANT_TERMS =
  `citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset jsonPath key
  md5 parentField path recordSet references regex repeated replace samplingRate separator source subField transform
  equivalentProperty`.split(/\s+/);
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

/** Croissant 1.0 metadata for the Parquet table. */
export function croissant(manifest: Manifest, parquetSha256: string): object {
  const { about, name, revision, createdAt, settings } = manifest;
  return {
    "@context": CONTEXT,
    "@type": "sc:Dataset",
    conformsTo: "http://mlcommons.org/croissant/1.0",
    name: `${about.title}, ${name}`,
    description: summaryOf(manifest),
    license: /\s/.test(about.license) ? about.license : `https://spdx.org/licenses/${about.license}`,
    url: about.url ?? undefined,
    creator: about.creator ? { "@type": "sc:Organization", name: about.creator } : undefined,
    datePublished: createdAt.slice(0, 10),
    // Croissant asks for a semantic version: v2 in its third revision is 2.0.2.
    version: `${Number(/\d+/.exec(name)?.[0] ?? 1)}.0.${revision - 1}`,
    inLanguage: settings.languages,
    citeAs: citation(manifest),
    distribution: [
      {
        "@type": "cr:FileObject",
        "@id": FILES.parquet,
        name: FILES.parquet,
        contentUrl: FILES.parquet,
        encodingFormat: "application/x-parquet",
        sha256: parquetSha256,
      },
    ],
    recordSet: [
      {
        "@type": "cr:RecordSet",
        "@id": "entries",
        name: "entries",
        key: { "@id": "entries/id" },
        field: COLUMNS.map((column) => ({
          "@type": "cr:Field",
          "@id": `entries/${column.name}`,
          name: column.name,
          description: column.description,
          dataType: DATA_TYPES[column.type],
          source: { fileObject: { "@id": FILES.parquet }, extract: { column: column.name } },
        })),
      },
    ],
  };
}
