import { join } from "node:path";
import { withTranslations } from "../../format/entry-facts.js";
import { poolOf } from "../../format/export/pool.js";
import { writeCandidates, writeVersionFiles } from "../../format/export/write.js";
import { tooFewFamilies } from "../../format/funnel.js";
import { rememberLocalRemotes } from "../../format/local-remotes.js";
import { shardIfMany } from "../../format/packages/shards.js";
import { describeOutcome } from "../../format/reasons.js";
import { withoutDroppedSource } from "../../format/removals/scrub.js";
import type { Entry, Manifest } from "../../format/schema.js";
import { readVersion, toMinhash, type Version } from "../../format/version.js";
import type { DecisionPolicy } from "../../rules/decide.js";
import { withTopics } from "../../rules/profile/topics.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { Selection } from "../../rules/select/selection.js";
import { sum, Tally } from "../../support/collections.js";
import { SkillcorpusError } from "../../support/errors.js";
import { moveIntoPlace } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import { number, plural } from "../../support/text.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Cache } from "../database/state/cache.js";
import type { Run } from "../database/state/run.js";
import type { KnownTexts } from "../rounds/known-texts.js";
import type { Rounds } from "../rounds/rounds.js";
import type { Settings } from "../settings.js";
import type { Open } from "../sources/plan.js";
import { coverageOf, type Source, type Texts } from "../sources/source.js";
import { repeatsBase } from "../unchanged.js";
import { auditCorrections, earlierSkills, requireIncluded, warnOfIdleRequests } from "./audit.js";
import { writeCopies } from "./copies.js";
import { chooseEntries } from "./entry.js";
import { manifestOf } from "./manifest.js";
import { candidateLines, StatedCounts } from "./outcomes.js";

/** What the earlier stages have found. */
interface Found {
  selection: Selection<RankedCandidate>;
  deadPins: Entry[];
  missing: Manifest["missing"];
  rulings: Rulings;
  references: string | undefined;
  createdAt: string;
}

interface PublishDeps extends RunOptions {
  cache: Cache;
  run: Run;
  sources: Source[];
  open: Open;
  texts: Texts;
  known: KnownTexts;
  rounds: Rounds;
  policy: DecisionPolicy;
  saveLock: (entries: Entry[]) => Promise<void>;
}

/** Writes the version into a scratch folder and then moves it into place, so that it appears whole or not at all. */
export async function publish(
  db: RunDb,
  outcome: Found,
  settings: Settings,
  deps: PublishDeps,
): Promise<Version & { isUnchanged?: true }> {
  const { selection, rulings } = outcome;
  const { known, rounds, run, signal, onProgress } = deps;
  const corrections = await auditCorrections(known, rulings, {
    onProgress,
    earlier: () => earlierSkills(settings, deps.cache),
  });
  requireIncluded(await rounds.assessments.of(db.decisions.included()), selection);
  warnOfIdleRequests(known, rulings, deps);
  const draft = join(deps.cache.scratch, "version");
  const chosen = await chooseEntries(db, selection, settings, deps);
  const scrubbed = chosen.map(({ entry }) => withoutDroppedSource(entry, rulings));
  const picked = withTopics(withTranslations(scrubbed), settings.base?.manifest.entries ?? [], settings.reviewedTopics);
  const counts = new StatedCounts(settings.base);
  const funnel = await writeCandidates(
    draft,
    counts.count(candidateLines(db, selection, settings, { known, rulings, graph: rounds.graph })),
    settings,
    signal,
  );
  // The published method knows no groups, so there no candidate names an entry.
  const entries =
    settings.profile === "default"
      ? picked.map((entry) => ({ ...entry, copies: counts.copies.count(entry.id) }))
      : picked;
  const deadPins = outcome.deadPins.filter((entry) => !rulings.drops(entry)).map(({ id }) => id);
  const manifest = manifestOf(settings, {
    ...coverageOf(deps.sources, settings),
    createdAt: outcome.createdAt,
    deadPins: deadPins.sort(),
    references: outcome.references,
    heads: deps.sources.find(({ heads }) => heads)?.heads?.(),
    funnel: funnel
      .rows(entries)
      .map((row) => ({ ...row, pool: row.selected > 0 ? poolOf(db.population.eligible(row.language)) : undefined })),
    removed: db.population.hidden("removed"),
    unseen: db.population.hidden("gone"),
    missing: outcome.missing,
    corrections,
    exclusions: counts.exclusions.size > 0 ? Object.fromEntries(counts.exclusions.ranked()) : undefined,
    changes: counts.changesTo(entries, deadPins, rulings),
    entries,
  });
  if (entries.length === 0) {
    // With nothing to go back for, the next try should search afresh.
    if (manifest.missing.length === 0) run.finish();
    throw new SkillcorpusError(whyEmpty(manifest));
  }

  if (settings.ifChanged && settings.base && (await repeatsBase(manifest, settings.base, rulings))) {
    await deps.saveLock([]);
    run.finish();
    return { ...settings.base, isUnchanged: true };
  }

  await writeCopies(draft, chosen, { open: deps.open, base: settings.base, signal, onProgress });
  const fingerprints = entries.map(({ id, blob }) => ({
    id,
    minhash: toMinhash(known.of(blob).fingerprint),
    outline: known.of(blob).outline,
  }));
  await writeVersionFiles(
    draft,
    {
      manifest: { ...manifest, entries: await shardIfMany(draft, entries) },
      fingerprints,
      removals: rulings.toList(),
    },
    { signal },
  );
  signal?.throwIfAborted();
  const folder = join(settings.dir, settings.name);
  await rememberLocalRemotes(settings.dir, entries);
  await deps.saveLock(entries);
  await moveIntoPlace(draft, folder);
  run.finish();
  return readVersion(folder);
}

const SHOWN = 3;

/** Why a build has no entries, and what to try. */
function whyEmpty({ funnel, missing, removed, unseen = 0, coverage, settings }: Manifest): string {
  const outcomes = new Tally<string>();
  for (const row of funnel) for (const [outcome, count] of Object.entries(row.outcomes)) outcomes.add(outcome, count);
  const found = sum(outcomes.values());
  const reasons = outcomes
    .ranked()
    .slice(0, SHOWN)
    .map(([outcome, count]) => `${number(count)} as ${outcome} (${describeOutcome({ outcome })})`);
  const lacking = missing.slice(0, SHOWN).map(({ what, why }) => `${what} (${why})`);
  const causes = [
    settings.parallel && tooFewFamilies(funnel, settings),
    found > 0 && `Of ${plural(found, "file")} found, the rules left out ${reasons.join("; ")}.`,
    found + removed + unseen === 0 &&
      (coverage.length > 0 ? "No search found a skill." : "The sources gave no SKILL.md."),
    unseen > 0 && `In repositories that are gone: ${plural(unseen, "skill")}.`,
    removed > 0 && `Dropped on request: ${plural(removed, "skill")}.`,
    lacking.length > 0 && `Could not get ${lacking.join("; ")}.`,
    coverage.length > 0 ? "Run `skillcorpus doctor`, and check --languages." : "Check --from and --languages.",
  ];
  return ["The version would have no entries, so nothing was published.", ...causes.filter(Boolean)].join(" ");
}
