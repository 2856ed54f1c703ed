import { webUrl } from "../../clients/git/address.js";
import { toCsv } from "../../format/export/tables.js";
import { describeLicense, describePassages } from "../../format/reasons.js";
import type { Sheet } from "../../format/reviews/record.js";
import { describeVerdict, type Verdict } from "../../format/reviews/verdicts.js";
import type { Candidate, Entry } from "../../format/schema.js";
import { readCandidates, type Version } from "../../format/version.js";
import { repositoryKey } from "../../rules/identity.js";
import { describeProvenance } from "../../rules/provenance/provenance.js";
import type { LanguageRule } from "../../rules/skill/language.js";
import { formatTarget, keysOfSkill, keysOfTarget, type Target } from "../../rules/target.js";
import { append, compareText, groupBy } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { encodePath, percent } from "../../support/text.js";
import { doubtsOfCandidate, doubtsOfEntry } from "./doubts.js";

export const SAMPLE = "sample";
export const DISPUTED = "disputed";
export const NAMED = "named";
export const ANSWER_COLUMNS = [
  "your_language",
  "your_storage",
  "your_license",
  "your_reason",
  "your_exclude",
  "your_credit",
  "your_topic",
];
const SHOWN_COLUMNS = ["id", "why", "link", "language", "storage", "license", "provenance", "topic"];
export const HEADER = [...SHOWN_COLUMNS, ...ANSWER_COLUMNS, "evidence", "skill", "blob", "version", "reviewer"];
/** Without it, Excel reads UTF-8 as the local code page. */
const BYTE_ORDER_MARK = "\ufeff";

interface Drawn {
  item: Entry | Candidate;
  ticket: string;
}

interface Draw {
  size: number;
  seed: number;
  record: Sheet[];
  disputes: Verdict[];
  /** If there are any, the sheet holds the entries that these name and no others. */
  targets: Target[];
}

function textOf({ id, blob }: { id: string; blob: string }): string {
  return `${id} ${blob}`;
}

/** Of what is not yet reviewed, up to `size` entries of each language and cases of each doubt, and then every dispute. */
async function draw(
  version: Version,
  rules: LanguageRule[],
  { size, seed, record, disputes }: Draw,
): Promise<Map<string, Drawn[]>> {
  const reviewed = new Set(record.flatMap(({ judgements }) => judgements.map(textOf)));
  const disputed = new Set(disputes.map(textOf));
  const pools = new Map<string, Drawn[]>();
  const offer = (item: Entry | Candidate, names: string[]): void => {
    const drawn = { item, ticket: sha256(`${seed} ${item.id}`) };
    if (disputed.has(textOf(item))) append(pools, DISPUTED, drawn);
    for (const name of reviewed.has(textOf(item)) ? [] : names) {
      const pool = [...(pools.get(name) ?? []), drawn].sort((a, b) => compareText(a.ticket, b.ticket));
      pools.set(name, pool.slice(0, size));
    }
  };
  for (const entry of version.manifest.entries)
    offer(entry, [`${SAMPLE} ${entry.language}`, ...doubtsOfEntry(entry, rules)]);
  for await (const candidate of readCandidates(version))
    if (candidate.outcome !== "selected") offer(candidate, doubtsOfCandidate(candidate, rules));
  return pools;
}

/** A target that names no entry may name candidates, since a wrong link can be what kept one out. */
async function named(version: Version, targets: Target[]): Promise<Map<string, Drawn[]>> {
  const items = new Map<string, Entry | Candidate>();
  for (const target of targets) {
    const keys = new Set(keysOfTarget(target));
    const isNamed = (item: Entry | Candidate): boolean => keysOfSkill(item).some((key) => keys.has(key));
    const found: (Entry | Candidate)[] = version.manifest.entries.filter(isNamed);
    if (found.length === 0) for await (const each of readCandidates(version)) if (isNamed(each)) found.push(each);
    if (found.length === 0) throw new UsageError(`${formatTarget(target)} names nothing in ${version.manifest.name}.`);
    for (const item of found) items.set(item.id, item);
  }
  return new Map([[NAMED, [...items.values()].map((item) => ({ item, ticket: "" }))]]);
}

export async function makeSheet(
  version: Version,
  rules: LanguageRule[],
  options: Draw,
): Promise<{ csv: string; sampled: number; doubtful: number }> {
  const { entries } = version.manifest;
  const disputed = groupBy(options.disputes, textOf);
  const pools = [
    ...(options.targets.length > 0 ? await named(version, options.targets) : await draw(version, rules, options)),
  ];
  const samplesFirst = pools.sort(([a], [b]) => Number(b.startsWith(SAMPLE)) - Number(a.startsWith(SAMPLE)));
  const reasons = new Map<Entry | Candidate, string[]>();
  for (const [pool, drawn] of samplesFirst)
    for (const { item } of drawn) append(reasons, item, pool.split(" ")[0] ?? "");
  const pinned = new Map(entries.map((entry) => [repositoryKey(entry), entry]));
  const rows = [...reasons].map(([item, why]) => {
    const entry = "storage" in item ? item : undefined;
    return [
      item.id,
      why.join(" "),
      linkTo(item, entry ?? pinned.get(repositoryKey(item))),
      item.language,
      entry?.storage,
      entry?.license.spdx,
      [item.provenance?.kind, item.provenance?.upstream].filter(Boolean).join(" from "),
      entry?.topic,
      ...ANSWER_COLUMNS.map(() => ""),
      [...(disputed.get(textOf(item)) ?? []).map(describeVerdict), evidenceOf(item)].join(" "),
      `${item.repository}/${item.path}`,
      item.blob,
      version.manifest.name,
      "",
    ];
  });
  const sampled = [...reasons.values()].filter((why) => why.includes(SAMPLE)).length;
  return { csv: BYTE_ORDER_MARK + toCsv([HEADER, ...rows]), sampled, doubtful: rows.length - sampled };
}

/** A candidate has no pin of its own. A path on the curator's machine is no link, and a sheet goes to other people. */
function linkTo({ host, repository, path }: Entry | Candidate, neighbour: Entry | undefined): string {
  if (neighbour && !/^(?:file|local):/.test(neighbour.remote)) return webUrl(neighbour.remote, neighbour.commit, path);
  return host.includes(".") ? `https://${host}/${repository}/blob/HEAD/${encodePath(path)}` : `${repository}/${path}`;
}

function evidenceOf(item: Entry | Candidate): string {
  const listed = (shares: Record<string, number> = {}): string =>
    Object.entries(shares)
      .flatMap(([name, share]) => (share > 0 ? [`${name} ${percent(share)}`] : []))
      .join(", ");
  const letters = `Letters: ${listed(item.shares)}.`;
  if (!("storage" in item))
    return item.provenance ? `${letters} Provenance: ${describeProvenance(item.provenance)}.` : letters;
  const { languageEvidence, license, possibleTranslations = [] } = item;
  return [
    letters,
    `Prose: ${listed(languageEvidence.mix) || item.language}, by ${languageEvidence.basis}; function words ${percent(languageEvidence.functionWords)}.`,
    `Provenance: ${describeProvenance(item.provenance)}.`,
    `Licence: ${describeLicense(item)}.`,
    ...describePassages(license),
    ...(license.declared ? [`Declared: ${license.declared}.`] : []),
    ...license.files.map(({ path, finding }) => `${path}: ${finding}.`),
    ...possibleTranslations.map((id) => `In one family with ${id}.`),
  ].join(" ");
}
