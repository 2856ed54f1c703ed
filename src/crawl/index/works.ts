import type { SkillHistory } from "../../clients/git/history.js";
import { type KnownCandidate, resolvedAt, UNEXAMINED } from "../../rules/candidate.js";
import { isInAgentFolder } from "../../rules/file-kinds.js";
import type { IndexedWork, Publication } from "../../rules/originals/indexed-work.js";
import { indexedWorkOf } from "../../rules/originals/indexed-work.js";
import { hasSign, isInstalled, mayBeOwn } from "../../rules/provenance/provenance.js";
import { placeRejection } from "../../rules/select/eligibility.js";
import type { SeenRepository } from "../../rules/sighting.js";
import { hashesIn } from "../../rules/skill/fingerprint.js";
import type { Measurement } from "../../rules/skill/measure.js";
import { compareText, groupBy, unique } from "../../support/collections.js";
import { type ExamineDeps, examine, snapshotAt } from "../examine/examine.js";
import type { Open } from "../sources/plan.js";
import { readTexts } from "../sources/read-texts.js";

type WorksDeps = ExamineDeps & { open: Open };

/** One skill of a repository over time. */
interface Lineage {
  path: string;
  since: string | null;
  /** Newest first. */
  texts: Measurement[];
  /** The last commit that has it, and its blob there. A table gives no commit. */
  last: { commit: string | null; blob: string };
}

/** Two skills of one name are one work, kept in several folders, if they share this much of their samples. */
const SAME_WORK_SHARE = 0.3;

/** Returns the skills that a repository has or once had, without those that it shows to be installed from elsewhere. */
export async function worksOf(
  repository: SeenRepository,
  present: KnownCandidate[],
  deps: WorksDeps,
): Promise<IndexedWork[]> {
  const { commit, host } = repository;
  const history = commit ? await deps.open(repository).history(commit) : undefined;
  const lineages = joinRepeats(await lineagesOf(repository, present, history, deps));
  // Whoever indexes a repository with skills only in agents' folders means those.
  const hasOthers = lineages.some(({ path }) => !isInAgentFolder(path));
  const works: IndexedWork[] = [];
  for (const [last, own] of groupBy(lineages, (each) => each.last.commit)) {
    const examined = last ? await examineAt(last, repository, own, { ...deps, history }) : [];
    for (const [at, { path, since, texts }] of own.entries()) {
      const terms = last ? termsOf(examined[at] as KnownCandidate, hasOthers) : { terms: "none" as const, spdx: null };
      const work = terms && indexedWorkOf({ host, repository: repository.repository, path, since, ...terms }, texts);
      if (work) works.push(work);
    }
  }
  return works;
}

async function lineagesOf(
  repository: SeenRepository,
  present: KnownCandidate[],
  history: SkillHistory | undefined,
  { open, texts, limits }: WorksDeps,
): Promise<Lineage[]> {
  const { commit } = repository;
  const living = present.map(({ path, blob, since }) => ({
    path,
    since: since ?? repository.createdAt,
    versions: [...(history?.of(path).versions ?? []), { blob, commit }],
  }));
  const livingVersions = new Set(present.map(({ path }) => history?.of(path).versions));
  const deleted = (history?.works ?? [])
    .filter(({ versions }) => !livingVersions.has(versions))
    .map(({ path, versions }) => ({ path, since: history?.of(path).since ?? versions[0]?.time ?? null, versions }));
  const blobs = [...living, ...deleted].flatMap(({ versions }) => versions.map(({ blob }) => blob));
  if (commit) await readTexts(open(repository), await texts.lacking(blobs), texts, limits.skillBytes);
  return [...living, ...deleted].flatMap(({ path, since, versions }) => {
    const newestFirst = unique(versions.map(({ blob }) => blob).reverse());
    const measured = newestFirst.flatMap((blob) => texts.measurement(blob) ?? []).filter(({ sample }) => sample);
    const last = versions.at(-1);
    const isSkill = measured.some(({ problem }) => !problem) && !placeRejection(path);
    return last && isSkill ? { path, since: since && new Date(since).toISOString(), texts: measured, last } : [];
  });
}

/** Authors keep one skill in a folder for each agent, or delete it and add it anew. The likeliest path stands for all. */
function joinRepeats(lineages: Lineage[]): Lineage[] {
  const joined: { lineage: Lineage; hashes: Set<number> }[][] = [];
  for (const namesakes of groupBy(lineages, ({ texts }) => `${texts[0]?.name} ${texts[0]?.language}`).values()) {
    const own: (typeof joined)[number] = [];
    const living = namesakes[0].last.commit;
    const rankOf = ({ last, path }: Lineage): number =>
      2 * Number(last.commit !== living) + Number(isInAgentFolder(path));
    for (const lineage of namesakes.toSorted((a, b) => rankOf(a) - rankOf(b))) {
      const hashes = hashesIn(lineage.texts[0]?.sample ?? "");
      const same = own.find(
        (each) => hashes.filter((hash) => each.hashes.has(hash)).length >= SAME_WORK_SHARE * hashes.length,
      );
      if (!same) own.push({ lineage, hashes: new Set(lineage.texts.flatMap(({ sample }) => hashesIn(sample))) });
      else
        same.lineage = {
          ...same.lineage,
          since: earlier(same.lineage.since, lineage.since),
          texts: [...same.lineage.texts, ...lineage.texts],
        };
    }
    joined.push(own);
  }
  return joined.flat().map(({ lineage }) => lineage);
}

function earlier(a: string | null, b: string | null): string | null {
  return compareText(a ?? "9", b ?? "9") <= 0 ? a : b;
}

async function examineAt(
  commit: string,
  repository: SeenRepository,
  lineages: Lineage[],
  { history, ...deps }: WorksDeps & { history: SkillHistory | undefined },
): Promise<KnownCandidate[]> {
  const snapshot = {
    ...(await snapshotAt(commit, repository, deps.open(repository))),
    history: history && (async () => history),
  };
  const candidates = lineages.map(({ path, last: { blob } }): KnownCandidate => ({ ...UNEXAMINED, path, blob }));
  const examined = await examine(snapshot, candidates, { readsPackage: () => false, isAsked: () => true }, deps);
  return candidates.map((each) => examined.find(({ path }) => path === each.path) ?? each);
}

/** Returns null for a skill that is not its repository's work at all. One that is only partly so grants nothing here. */
function termsOf({ stage }: KnownCandidate, doubtsAgentFolders: boolean): Pick<Publication, "terms" | "spdx"> | null {
  if (!("licenses" in stage)) return null;
  const { provenance } = stage;
  const signs = ["vendored-folder", "copyright-line", "says-it-gathers", "fork"] as const;
  if (doubtsAgentFolders && hasSign(provenance, "in-agent-folder")) return null;
  if (isInstalled(provenance) || signs.some((sign) => hasSign(provenance, sign))) return null;
  const { license, isRestrictive } = resolvedAt(stage);
  if (isRestrictive) return { terms: "closed", spdx: license.spdx };
  return {
    terms: license.reason === "open" && (mayBeOwn(provenance) || license.declared) ? "open" : "none",
    spdx: license.spdx,
  };
}
