import { posix } from "node:path";
import { webUrl } from "../../clients/git/address.js";
import { withStorage } from "../../format/entry-facts.js";
import { NO_REASON } from "../../format/reasons.js";
import type { Entry } from "../../format/schema.js";
import type { Assessed } from "../../rules/assess/assess.js";
import { type MeasuredPackage, publishedAt, resolvedAt } from "../../rules/candidate.js";
import type { DecisionPolicy } from "../../rules/decide.js";
import { identityOf } from "../../rules/identity.js";
import type { Resolved } from "../../rules/license/resolve.js";
import { toExpression } from "../../rules/license/spdx.js";
import type { UpstreamTerms } from "../../rules/license/upstream.js";
import { standardTextsOf } from "../../rules/rulings/corrections.js";
import { quotable } from "../../rules/secrets/quotable.js";
import type { Selection } from "../../rules/select/selection.js";
import type { Measurement } from "../../rules/skill/measure.js";
import type { TreeFile } from "../../rules/tree-file.js";
import { compareText, Tally } from "../../support/collections.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { Repository } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import type { KnownTexts, RowMember } from "../rounds/known-texts.js";
import { templateName } from "../rounds/known-texts.js";
import type { Rounds } from "../rounds/rounds.js";
import type { Settings } from "../settings.js";
import type { Texts } from "../sources/source.js";

/** An entry, with where the files of its copy come from. */
export interface Chosen {
  entry: Entry;
  repository: Repository;
  /** A kept entry as the base version has it. Its copy is carried over from there. */
  kept?: Entry | undefined;
  /** Null for a kept entry. */
  copy: { files: TreeFile[]; texts: TreeFile[]; standardTexts: string[]; upstream: UpstreamNotices | undefined } | null;
}

export type UpstreamNotices = Pick<UpstreamTerms, "texts" | "standardTexts" | "author"> & { repository: Repository };

interface EntryDeps {
  known: KnownTexts;
  rounds: Pick<Rounds, "assessments">;
  texts: Pick<Texts, "measurement">;
  policy: DecisionPolicy;
}

type UntracedEntry = Omit<Entry, "provenance">;
/** The selected skills, by language and then in reading order. */
export async function chooseEntries(
  db: RunDb,
  { taken }: Selection<RankedCandidate>,
  { languages, profile }: Pick<Settings, "languages" | "profile">,
  deps: EntryDeps,
): Promise<Chosen[]> {
  const assessments = await deps.rounds.assessments.of(taken);
  const chosen = assessments.map((assessed, at) => {
    const { group, family, template } = taken[at] as RankedCandidate;
    const { entry, ...rest } = choose(assessed, db.decisions.countNamedIn(group) - 1, deps);
    const kin = { family: deps.known.familyName(family), template: templateName(template) };
    return { ...rest, entry: profile === "default" ? { ...entry, ...kin } : entry };
  });
  return chosen.sort(
    ({ entry: a }, { entry: b }) =>
      languages.indexOf(a.language) - languages.indexOf(b.language) ||
      compareText(a.repository, b.repository) ||
      compareText(a.path, b.path) ||
      compareText(a.id, b.id),
  );
}

function choose(assessed: Assessed<RowMember>, copies: number, { texts, policy }: EntryDeps): Chosen {
  const {
    member,
    upstream: terms,
    dates,
    corrections: { license: correction, membership, label, credit },
  } = assessed;
  const { id, generation, candidate, repository } = member;
  const { stage } = candidate;
  const provenance = terms?.author ? { ...assessed.provenance, author: terms.author } : assessed.provenance;
  const corrected = (entry: UntracedEntry): Entry => ({
    ...withLanguage(entry, assessed.language),
    id,
    generation: generation || undefined,
    ...candidate.lineage,
    provenance,
    dates: { ...dates, committed: dates.committed ?? entry.dates?.committed, changed: entry.dates?.changed },
    relabelledBecause: label?.reason,
    includedBecause: membership && (membership.reason ?? NO_REASON),
    recreditedBecause: credit && (credit.reason ?? NO_REASON),
    license: {
      ...entry.license,
      ...(correction && {
        spdx: toExpression(correction.license ?? "") ?? entry.license.spdx,
        correction: correction.reason,
      }),
    },
  });
  if (stage.name === "kept")
    return {
      entry: corrected(withStorage(renamed(stage.entry, repository), assessed)),
      repository,
      kept: stage.entry,
      copy: null,
    };
  const measured = texts.measurement(candidate.blob);
  if (stage.name !== "packaged" || !measured) throw new Error(`${id} was selected before its package was read`);
  const license = resolvedAt(stage, provenance, terms);
  const standardTexts = correction
    ? (standardTextsOf(correction, policy.license.allowed) ?? [])
    : license.standardTexts;
  const upstream = terms && license.license.upstream && { ...terms, repository: terms.member.repository };
  const copy = { files: stage.package.files, texts: license.texts, standardTexts, upstream };
  const entry = newEntry(assessed, { license, contents: stage.package }, measured, {
    copies,
    shipped: shippedNames(copy),
  });
  return { entry: corrected(entry), repository, copy };
}

function withLanguage(entry: UntracedEntry, language: string | null): UntracedEntry {
  if (language === null || language === entry.language) return entry;
  return { ...entry, language, languageEvidence: { ...entry.languageEvidence, basis: "curator" } };
}

function renamed(entry: Entry, repository: Repository): Entry {
  if (entry.repository === repository.repository) return entry;
  const { remote } = repository;
  return { ...entry, ...identityOf(repository), url: webUrl(remote, entry.commit, entry.path), remote };
}

function newEntry(
  { member: { id, candidate, repository }, storage, reason, because: originalBecause }: Assessed<RowMember>,
  { license, contents }: { license: Resolved; contents: MeasuredPackage },
  measurement: Measurement,
  { copies, shipped }: { copies: number; shipped: string[] },
): UntracedEntry {
  const { path, blob, queries } = candidate;

  const published = publishedAt(candidate.stage);
  const pin = published ? { commit: published.commit, files: published.repositoryFiles } : repository.pin;
  const { commit, files: repositoryFiles } = pin as NonNullable<Repository["pin"]>;
  return {
    id,
    name: contents.secrets.length > 0 ? quotable(measurement.name ?? "") : (measurement.name ?? ""),
    language: measurement.language ?? "",
    ...identityOf(repository),
    path,
    commit,
    url: webUrl(repository.remote, commit, path),
    remote: repository.remote,
    blob,
    bytes: measurement.bytes,
    characters: contents.characters,
    textLength: contents.textLength,
    descriptionLanguage: contents.descriptionLanguage,
    license: {
      ...license.license,
      reason,
      ...(storage === "copy" ? { shipped } : { shipped: [], upstream: undefined }),
    },
    storage,
    shares: measurement.shares,
    languageEvidence: measurement.evidence,
    hasCodeBlocks: measurement.hasCodeBlocks,
    queries,
    digest: contents.digest,
    files: contents.files.length,
    codeFiles: contents.codeFiles,
    scriptFiles: contents.scriptFiles,
    packageBytes: contents.packageBytes,
    wholeRepository: !path.includes("/"),
    repositoryFiles,
    symlinks: contents.symlinks,
    submodules: contents.submodules,
    nestedSkills: contents.nestedSkills,
    outsideReferences: contents.outsideReferences,
    lfsFiles: contents.lfsFiles,
    dates: contents.dates,
    ...contents.profile,

    originalBecause,
    copies,
    warnings: [
      ...measurement.warnings,
      ...(contents.outsideReferences.length > 0 ? ["outside-references"] : []),
      ...(contents.lfsFiles.length > 0 ? ["lfs-files"] : []),
    ],
  };
}

/** File names for licenses/<id>/, first its own and then its original's: plain, and distinct on any disk. */
function shippedNames({ upstream, ...own }: NonNullable<Chosen["copy"]>): string[] {
  const namesOf = ({ texts, standardTexts }: Pick<UpstreamTerms, "texts" | "standardTexts">): string[] => [
    ...texts.map(({ path }) => posix.basename(path)),
    ...standardTexts.map((id) => `${id}.txt`),
  ];
  const theirs = upstream ? namesOf(upstream).map((name) => `upstream-${name}`) : [];
  const used = new Tally<string>();
  const names: string[] = [];
  for (const written of [...namesOf(own), ...theirs]) {
    const name = written
      .replace(/[^\w.-]+/g, "_")
      .replace(/^\W|\.$/g, "_")
      .slice(0, 100);
    used.add(name.toLowerCase());
    names.push(used.count(name.toLowerCase()) > 1 ? `${names.length + 1}-${name}` : name);
  }
  return names;
}
