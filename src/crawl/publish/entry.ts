import { posix } from "node:path";
import { webUrl } from "../../clients/git/address.js";
import { withStorage } from "../../format/entry-facts.js";
import { NO_REASON } from "../../format/reasons.js";
import type { Entry } from "../../format/schema.js";
import { identityOf } from "../../rules/identity.js";
import type { Resolved } from "../../rules/license/resolve.js";
import { type UpstreamTerms, upstreamOf } from "../../rules/license/upstream.js";
import { withoutRandomValues } from "../../rules/secrets/random.js";
import type { OriginalReason } from "../../rules/select/originals.js";
import type { Measurement } from "../../rules/skill/measure.js";
import type { TreeFile } from "../../rules/tree-file.js";
import { compareText, Tally } from "../../support/collections.js";
import type { StoredDecision } from "../database/run/decisions.js";
import type { NamedCandidate } from "../database/run/named.js";
import type { Repository } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import { type MeasuredPackage, publishedAt, resolvedAt } from "../database/run/stage.js";
import type { Classifier } from "../decide/classifier.js";
import { describeCorrection } from "../decide/corrections.js";
import type { DecisionWriter } from "../decide/decision-writer.js";
import type { Kinship } from "../families/kinship.js";
import type { Selected } from "../select/select.js";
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
  classifier: Classifier;
  writer: Pick<DecisionWriter, "factsOf">;
  texts: Pick<Texts, "measurement">;
  kinship: Kinship;
}

type UntracedEntry = Omit<Entry, "provenance">;
type Duplicates = Pick<Entry, "copies" | "originalBecause">;

/** The selected skills, by language and then in reading order. */
export function chooseEntries(
  db: RunDb,
  { selection, findings }: Selected,
  { languages, profile }: Pick<Settings, "languages" | "profile">,
  deps: EntryDeps,
): Chosen[] {
  const containedReasons = new Map<number, OriginalReason>();
  for (const { state, reason } of findings.values())
    if (state.name === "duplicate-of") containedReasons.set(state.entry.candidate, reason);

  const chosen = selection.taken.map(({ candidate: row, repository, group }) => {
    const decision = db.decisions.of(row) as StoredDecision;
    const named = { candidate: db.candidates.at(row), repository: db.repositories.at(repository), decision };
    const copies = db.decisions.survey(group).size - 1;
    const originalBecause = copies > 0 ? findings.get(group)?.reason : containedReasons.get(row);
    const { entry, ...rest } = choose(db, named, { copies, originalBecause }, deps);
    const kin = { family: deps.kinship.familyName(group), template: deps.kinship.templateName(group) };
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

function choose(
  db: RunDb,
  named: NamedCandidate,
  duplicates: Duplicates,
  { classifier, texts, writer }: EntryDeps,
): Chosen {
  const { candidate, repository, decision } = named;
  const { stage } = candidate;
  const subject = classifier.subjectOf(candidate, repository);
  const correction = classifier.corrections.license(subject);
  const membership = classifier.corrections.membership(subject);
  const group = writer.factsOf(decision.group);
  const traced = classifier.provenanceOf(candidate, repository, group);
  const terms = upstreamOf(traced, group);
  const provenance = terms?.author ? { ...traced, author: terms.author } : traced;
  const { dates } = classifier.claimOf(candidate, repository);
  const corrected = (entry: UntracedEntry): Entry => ({
    ...withLanguage(entry, decision.language),
    id: decision.id,
    ...candidate.lineage,
    provenance,
    dates,
    relabelledBecause: classifier.corrections.label(subject)?.reason,
    includedBecause: membership && (membership.reason ?? NO_REASON),
    license: { ...entry.license, ...(correction && describeCorrection(correction, entry.license.spdx)) },
  });
  if (stage.name === "kept")
    return {
      entry: corrected(withStorage(renamed(stage.entry, repository), decision)),
      repository,
      kept: stage.entry,
      copy: null,
    };

  const measured = texts.measurement(candidate.blob);
  if (stage.name !== "packaged" || !measured)
    throw new Error(`${decision.id} was selected before its package was read`);
  const license = resolvedAt(stage, provenance, terms);
  const standardTexts = correction ? classifier.corrections.standardTexts(correction) : license.standardTexts;
  const upstream = terms && license.license.upstream && { ...terms, repository: db.repositories.at(terms.row) };
  const copy = { files: stage.package.files, texts: license.texts, standardTexts, upstream };
  const entry = newEntry(named, { license, contents: stage.package }, measured, {
    ...duplicates,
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
  { candidate, repository, decision }: NamedCandidate,
  { license, contents }: { license: Resolved; contents: MeasuredPackage },
  measurement: Measurement,
  { copies, originalBecause, shipped }: Duplicates & { shipped: string[] },
): UntracedEntry {
  const { path, blob, queries } = candidate;
  const { id, storage, reason } = decision;
  const published = publishedAt(candidate.stage);
  const pin = published ? { commit: published.commit, files: published.repositoryFiles } : repository.pin;
  const { commit, files: repositoryFiles } = pin as NonNullable<Repository["pin"]>;
  return {
    id,
    name: contents.secrets.length > 0 ? withoutRandomValues(measurement.name ?? "") : (measurement.name ?? ""),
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
