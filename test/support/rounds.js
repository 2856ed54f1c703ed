import { RunDb } from "../../dist/crawl/database/run/run-db.js";
import { discover } from "../../dist/crawl/discover.js";
import { NO_MEMORY } from "../../dist/crawl/examine/memory.js";
import { followRulings } from "../../dist/crawl/rounds/follow.js";
import { KnownTexts } from "../../dist/crawl/rounds/known-texts.js";
import { Rounds } from "../../dist/crawl/rounds/rounds.js";
import { loadRules } from "../../dist/format/settings/rules.js";
import { textFactsOf } from "../../dist/rules/candidate.js";
import { skillId } from "../../dist/rules/identity.js";
import { DEFAULT_LIMITS } from "../../dist/rules/limits.js";
import { KnownOriginals } from "../../dist/rules/originals/known-originals.js";
import { borrowed, mayBeOwn, UNKNOWN } from "../../dist/rules/provenance/provenance.js";
import { learnFromVersions } from "../../dist/rules/rulings/published.js";
import { rulingOf } from "../../dist/rules/rulings/ruling.js";
import { Rulings } from "../../dist/rules/rulings/rulings.js";
import { Generations } from "../../dist/rules/rulings/work.js";
import { seenRepository } from "../../dist/rules/sighting.js";
import { measure } from "../../dist/rules/skill/measure.js";
import { parseTarget } from "../../dist/rules/target.js";
import { blobOf } from "./git.js";

const SETTINGS = {
  languages: ["en", "ru", "zh"],
  profile: "default",
  perLanguage: 1000,
  perRepository: 1000,
  rank: "size",
  seed: 0,
};
const RULES = loadRules({ ...SETTINGS, dir: null, licensePolicy: "open", limits: DEFAULT_LIMITS });
const NO_INDEX = new KnownOriginals();
const REASONS = { open: "open", closed: "restrictive", none: "no-license" };

const blobs = new Map();
const measured = new Map();

/** Measures a text once for all tests, and returns its blob. */
function blobFor(text) {
  if (!blobs.has(text)) {
    blobs.set(text, blobOf(text));
    measured.set(blobs.get(text), { ...measure(Buffer.from(text), RULES.measure), text });
  }
  return blobs.get(text);
}

const texts = {
  measurement: (blob) => measured.get(blob),
  measurements: (some) => new Map(some.map((blob) => [blob, measured.get(blob)])),
};

function resolved(reason) {
  const license = { spdx: reason === "open" ? "MIT" : null, reason, declared: null, files: [] };
  return { license, texts: [], standardTexts: [], isRestrictive: reason === "restrictive", remarks: [] };
}

/** Gives what examining a skill at its pin would find. */
function examined(candidate, { text, terms = "open", credits, shows, fails }, asked) {
  const blob = blobFor(text);
  const provenance = shows ?? (credits ? borrowed([{ sign: "credit-line", upstream: credits }]) : UNKNOWN);
  const licenses = { ifOwn: resolved(REASONS[terms]), ifBorrowed: resolved("no-license") };
  const wantsPackage = asked.includes("package");
  const isPackaged = (wantsPackage && !fails) || candidate.stage.name === "packaged";
  const contents = { files: [], unexplained: [], unreadable: [], secrets: [], removedText: [] };
  const asOriginal = {
    isOpen: terms === "open" && mayBeOwn(provenance),
    isRestrictive: terms === "closed",
    blobs: [],
    texts: [],
  };
  return {
    ...candidate,
    blob,
    facts: textFactsOf(measured.get(blob), undefined),
    fetchRejection: wantsPackage && fails ? "package-too-large" : candidate.fetchRejection,
    stage: candidate.isReference
      ? candidate.stage
      : { name: isPackaged ? "packaged" : "pinned", package: contents, licenses, provenance, contentFiles: 1 },
    asOriginal: asked.includes("terms") ? asOriginal : candidate.asOriginal,
  };
}

/**
 * A corpus without git, files or a network. Its builds run the real rounds, and only the pins are made up.
 * A skill is `{ at: "owner/name/folder", text, day, terms }`, and `indexed` is what a stale search index has of it.
 */
export class MemoryCorpus {
  rulings = new Rulings();
  generations = [];
  remembered = [];
  /** The entries of each build, newest first. */
  versions = [];

  rule({ target, credit, ...rest }) {
    const credited = credit && (["own", "unrelated"].includes(credit) ? credit : parseTarget(credit));
    const ruling = rulingOf({ ...rest, target: parseTarget(target), credit: credited });
    const others = this.rulings.all.filter(({ key, effect }) => key !== ruling.key || effect !== ruling.effect);
    const known = this.rulings.all.find(({ key }) => key === ruling.key);
    this.rulings = learnFromVersions(
      new Rulings([...others, { ...ruling, work: (known ?? ruling).work }]),
      this.versions,
      [ruling.key],
    );
    return this;
  }

  /** Returns what became of each skill, by its place. `keeps` is false for a build that the corpus forgets. */
  async build(skills, { keeps = true, atHand = false, ...settings } = {}) {
    const db = new RunDb("", ":memory:");
    const sightings = skills.map(({ at, text, indexed = text, day, isReference }) => {
      const [owner, name, ...folders] = at.split("/");
      const repository = seenRepository({
        host: "example.invalid",
        repository: `${owner}/${name}`,
        remote: "",
        commit: atHand ? "c" : null,
      });
      const since = day === undefined ? undefined : new Date(Date.UTC(2026, 0, day)).toISOString();
      return {
        repository,
        path: [...folders, "SKILL.md"].join("/"),
        blob: blobFor(atHand ? text : indexed),
        since,
        isReference,
      };
    });
    await discover(db, [{ sightings: () => [sightings] }]);
    const placeOf = (repository, { path }) => `${repository.repository}/${path}`.replace("/SKILL.md", "");
    const byPlace = new Map(skills.map((skill) => [skill.at, skill]));
    const pinned = [];
    const pin = async (rows, needs) =>
      rows.map((row) => {
        const repository = { ...db.repositories.at(row), pin: { commit: "c", files: 1 } };
        const askedOf = (candidate) =>
          needs.filter(({ member }) => member.candidate.row === candidate.row).map(({ of }) => of);
        pinned.push(repository.repository);
        return {
          repository,
          candidates: [...db.candidates.of(row)].map((each) =>
            examined(each, byPlace.get(placeOf(repository, each)), askedOf(each)),
          ),
        };
      });
    const readBlobs = async () => new Map();
    const earlierIds = async () => new Set(this.versions[0]?.map(({ id }) => id));
    const cache = {
      fingerprintOf: () => null,
      purged: () => [],
      unmarkPurged() {},
      content: (blob) => Buffer.from(measured.get(blob).text),
    };
    const loaded = learnFromVersions(this.rulings, this.versions);
    const current = await followRulings(db, loaded, { blobs: cache, texts, readBlobs, earlierIds });
    const generations = new Generations(this.generations);
    const known = new KnownTexts(db, {
      texts,
      current,
      generations,
      remembered: this.remembered,
      originals: NO_INDEX,
      memory: NO_MEMORY,
    });
    const policy = { ...SETTINGS, license: RULES.license };
    const rounds = new Rounds(db, {
      known,
      current,
      policy,
      pin,
      readBlobs,
      blobs: cache,
      ranking: SETTINGS,
      baseLinks: [],
    });
    await rounds.start(db.repositories.readBySource());
    const { taken } = await rounds.select({ ...SETTINGS, ...settings });
    const decisions = [...db.repositories.all()]
      .flatMap(({ row }) => [...db.candidates.of(row)])
      .map(({ row }) => db.decisions.of(row));
    const results = (await rounds.assessments.of(decisions)).map(
      ({ member, provenance, reason, storage, hidden, outranked, language, dates }, at) => {
        const { id, generation, candidate, repository } = member;
        const isEntry = taken.some((each) => each.candidate === candidate.row);
        const family = known.familyName(decisions[at].family);
        const skill = {
          ...repository,
          ...known.of(candidate.blob),
          id,
          generation,
          path: candidate.path,
          provenance,
          dates,
          outcome: "selected",
        };
        return {
          skill,
          at: placeOf(repository, candidate),
          said: { id, isEntry, reason, storage, hidden, outranked, language, family, provenance },
        };
      },
    );
    if (keeps) {
      const entries = results.filter(({ said }) => said.isEntry).map(({ skill }) => skill);
      for (const entry of entries) generations.add(skillId(entry, entry.path), entry.generation, entry);
      this.versions.unshift(entries);
      Object.assign(this, {
        rulings: current.rulings,
        remembered: await rounds.assessments.toRemember(),
        generations: generations.toKeep(),
        pinned,
      });
    }
    db.close();
    return Object.fromEntries(results.map(({ at, said }) => [at, said]));
  }
}
