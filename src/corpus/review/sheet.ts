import { webUrl } from "../../clients/git/address.js";
import { toCsv } from "../../format/export/tables.js";
import { describeLicense } from "../../format/reasons.js";
import type { Candidate, Entry } from "../../format/schema.js";
import { readCandidates, type Version } from "../../format/version.js";
import { repositoryKey } from "../../rules/identity.js";
import { describeProvenance } from "../../rules/provenance/provenance.js";
import type { LanguageRule } from "../../rules/skill/language.js";
import { compareText } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";
import { encodePath, percent } from "../../support/text.js";
import { doubtsOfCandidate, doubtsOfEntry } from "./doubts.js";

export const SAMPLE = "sample";
export const ANSWER_COLUMNS = ["your_language", "your_storage", "your_license", "your_reason"] as const;
const HEADER = ["id", "why", "link", "language", "storage", "license", ...ANSWER_COLUMNS, "evidence", "skill", "blob"];
/** Without it, Excel reads UTF-8 as the local code page. */
const BYTE_ORDER_MARK = "\ufeff";

interface Drawn {
  item: Entry | Candidate;
  ticket: string;
}

/** Up to `size` entries of each language, and up to `size` cases of each kind of doubt. */
export async function makeSheet(
  version: Version,
  rules: LanguageRule[],
  { size, seed }: { size: number; seed: number },
): Promise<{ csv: string; sampled: number; doubtful: number }> {
  const { entries } = version.manifest;
  const pools = new Map<string, Drawn[]>();
  const offer = (pool: string, item: Entry | Candidate): void => {
    const drawn = [...(pools.get(pool) ?? []), { item, ticket: sha256(`${seed} ${item.id}`) }];
    pools.set(pool, drawn.sort((a, b) => compareText(a.ticket, b.ticket)).slice(0, size));
  };
  for (const entry of entries) offer(`${SAMPLE} ${entry.language}`, entry);
  for (const entry of entries) for (const doubt of doubtsOfEntry(entry, rules)) offer(doubt, entry);
  for await (const candidate of readCandidates(version))
    for (const doubt of doubtsOfCandidate(candidate, rules)) offer(doubt, candidate);

  const reasons = new Map<Entry | Candidate, string[]>();
  for (const [pool, drawn] of pools)
    for (const { item } of drawn) reasons.set(item, [...(reasons.get(item) ?? []), pool.split(" ")[0] ?? ""]);
  const pinned = new Map(entries.map((entry) => [repositoryKey(entry), entry]));
  const rows = [...reasons].map(([item, why]) => {
    const entry = "storage" in item ? item : undefined;
    return [
      item.id,
      why.join(" "),
      entry?.url ?? linkTo(item, pinned.get(repositoryKey(item))),
      item.language,
      entry?.storage,
      entry?.license.spdx,
      ...ANSWER_COLUMNS.map(() => ""),
      evidenceOf(item),
      `${item.repository}/${item.path}`,
      item.blob,
    ];
  });
  const sampled = [...reasons.values()].filter((why) => why.includes(SAMPLE)).length;
  return { csv: BYTE_ORDER_MARK + toCsv([HEADER, ...rows]), sampled, doubtful: rows.length - sampled };
}

/** A candidate has no pin of its own. */
function linkTo({ host, repository, path }: Entry | Candidate, neighbour: Entry | undefined): string {
  if (neighbour) return webUrl(neighbour.remote, neighbour.commit, path);
  return host.includes(".") ? `https://${host}/${repository}/blob/HEAD/${encodePath(path)}` : `${repository}/${path}`;
}

function evidenceOf(item: Entry | Candidate): string {
  const listed = (shares: Record<string, number> = {}): string =>
    Object.entries(shares)
      .flatMap(([name, share]) => (share > 0 ? [`${name} ${percent(share)}`] : []))
      .join(", ");
  const letters = `Letters: ${listed(item.shares)}.`;
  if (!("storage" in item)) return letters;
  const { languageEvidence, license, possibleTranslations = [] } = item;
  return [
    letters,
    `Prose: ${listed(languageEvidence.mix) || item.language}, by ${languageEvidence.basis}; function words ${percent(languageEvidence.functionWords)}.`,
    ...(item.provenance ? [`Provenance: ${describeProvenance(item.provenance)}.`] : []),
    `Licence: ${describeLicense(item)}.`,
    ...(license.declared ? [`Declared: ${license.declared}.`] : []),
    ...license.files.map(({ path, finding }) => `${path}: ${finding}.`),
    ...possibleTranslations.map((id) => `Possibly a translation of ${id}.`),
  ].join(" ");
}
