import { groupBy, oncePerObject } from "../../support/collections.js";
import { skillId } from "../identity.js";
import type { KnownOriginal } from "../originals/known-originals.js";
import { isOfAnotherOwner, isRepository } from "./names.js";

// Whose work a skill is. A repository's licence covers only its owner's.

export const PROVENANCE_KINDS = ["own", "borrowed", "collected", "derived", "unknown"] as const;
export const RELATIONS = ["translation", "revision"] as const;
export type Relation = (typeof RELATIONS)[number];

/** What can be seen of a skill's origin. */
const SIGNS = {
  "lock-file": "an installer's lock file lists it",
  "origin-file": "an installer left a record in its folder",
  "source-key": "its frontmatter names another source",
  "author-key": "its frontmatter names another author",
  "credit-line": "a credit says where it was taken from",
  "copyright-line": "its own licence names another holder",
  "vendored-folder": "it lies in a folder for other people's work",
  indexed: "an index of authors' skills has its text, or its original",
  "hosts-notice": "the licence in its folder is in its host's name",
  fork: "its repository is a fork or a clone of another",
  "authors-license": "the licence at the root is still in the original author's name",
  reference: "a reference has its text, or its original",
  "earlier-duplicate": "another owner had its text earlier",
  "installed-widely": "unrelated projects have the same bytes in their agent folders",
  "says-translation": "its repository says that it translates another",
  "earlier-member": "another owner had a member of its family earlier",
  "english-member": "nothing tells which member of its family came first, so the English one is presumed to",
  curator: "the curator says so",
  "says-it-gathers": "its repository says that it gathers other people's skills",
  "named-as-collection": "its repository is large and named as a collection",
  "mostly-borrowed": "many skills of its repository are borrowed",
  "names-owner": "its frontmatter names the repository's owner",
  "indexed-author": "an index of authors' skills has it as its owner's",
  "names-repository": "it refers to its own repository",
  "worked-on": "it was worked on there over time",
  "not-in-lock": "an installer's lock file lists its neighbours, and not this skill",
  "in-agent-folder": "it lies in an agent's folder of a repository that is mostly something else",
  searched: "a search for one of its sentences found no earlier holder",
  unsearchable: "it has no sentence that could be searched for",
  "search-failed": "the search for its other holders failed",
} as const;

export type Sign = keyof typeof SIGNS;

export interface Provenance {
  kind: (typeof PROVENANCE_KINDS)[number];
  /** `path` is the file that shows the sign. A version of a later release may have signs that this one lacks. */
  evidence: { sign: string; path?: string | undefined }[];
  /** The `owner/name` that it came from. A name that is no repository has a prefix, as in `clawhub:some-skill`. */
  upstream?: string | undefined;
  /** For a derived skill, this is the author of the original. */
  author?: string | undefined;
  relation?: Relation | undefined;
  /** The skill in `upstream` that a derived one was made from, if the build has seen it. */
  original?: { id: string; path: string } | undefined;
}

/** One sign that a skill is borrowed, with what it tells. */
export interface Clue extends Pick<Provenance, "upstream" | "author"> {
  sign: Sign;
  path?: string | undefined;
}

const FORK_SIGNS: string[] = ["fork", "authors-license"] satisfies Sign[];

export const UNKNOWN: Provenance = { kind: "unknown", evidence: [] };

/** Whether nothing shows that a skill is someone else's than its host's. */
export function mayBeOwn({ kind }: Provenance): boolean {
  return kind === "own" || kind === "unknown";
}

/** Where skills are mostly installed and seldom written, a host's licence counts only for what is shown to be its own. */
export function takesHostsLicense(provenance: Provenance): boolean {
  const isDoubted = hasSign(provenance, "in-agent-folder") || hasSign(provenance, "search-failed");
  const isPlainFork =
    hasSign(provenance, "authors-license") && provenance.evidence.every(({ sign }) => FORK_SIGNS.includes(sign));
  return isPlainFork || (mayBeOwn(provenance) && !isDoubted);
}

export function hasSign({ evidence }: Provenance, wanted: Sign): boolean {
  return evidence.some(({ sign }) => sign === wanted);
}

/** Credits an indexed original, unless it is its host's own or its host had the skill first. */
export function provenanceByIndex(
  known: KnownOriginal | undefined,
  host: { repository: string; since: string | null | undefined },
): Provenance | undefined {
  if (!known || !isOfAnotherOwner(known.repository, host.repository)) return undefined;
  if (Date.parse(host.since ?? "") < Date.parse(known.since ?? "")) return undefined;
  return tracedTo(known);
}

/** Thousands of holders of a text share one of these. */
const tracedTo = oncePerObject((known: KnownOriginal): Provenance => {
  const { repository: upstream, path, relation } = known;
  const original = { id: skillId({ ...known, repositoryId: null, ownerId: null }, path), path };
  const found = { evidence: [{ sign: "indexed" }], upstream, original };
  return relation === "copy" ? { kind: "borrowed", ...found } : { kind: "derived", ...found, relation };
});

const INSTALLER_SIGNS: string[] = ["lock-file", "origin-file", "source-key"] satisfies Sign[];
const DUPLICATE_SIGNS: Sign[] = ["reference", "earlier-duplicate", "installed-widely"];

/** The first clue that tells an upstream or an author gives it. A repository goes before a name in a registry. */
export function borrowed(clues: Clue[], earlier = UNKNOWN): Provenance {
  const known = earlier.kind === "borrowed" ? earlier.evidence : [];
  const all = [...known, ...clues.map(({ sign, path }) => ({ sign, path }))];
  const told = earlier.kind === "borrowed" ? [earlier, ...clues] : clues;
  return {
    kind: "borrowed",
    evidence: [...groupBy(all, ({ sign }) => sign).values()].map(([first]) => first),
    upstream: (told.find(({ upstream }) => isRepository(upstream)) ?? told.find(({ upstream }) => upstream))?.upstream,
    author: told.find(({ author }) => author)?.author,
    ...(earlier.kind === "borrowed" && earlier.original && { original: earlier.original }),
  };
}

/** Whether it was put there as it is, as opposed to adapted or only suspected to be another's. */
export function isInstalled(provenance: Provenance): boolean {
  return isIndexedCopy(provenance) || provenance.evidence.some(({ sign }) => INSTALLER_SIGNS.includes(sign));
}

export function isIndexedCopy(provenance: Provenance): boolean {
  return provenance.kind === "borrowed" && hasSign(provenance, "indexed");
}

/** Whether a skill only repeats its source. An installer's record shows that, while a key may also name what a rework began from. */
export function isRepetition(provenance: Provenance): boolean {
  if (provenance.relation === "translation" || isIndexedCopy(provenance)) return true;
  return hasSign(provenance, "lock-file") || hasSign(provenance, "origin-file");
}

/** Whether the original was only presumed, since no date tells. */
export function isPresumed(provenance: Provenance): boolean {
  return hasSign(provenance, "english-member");
}

/** Adds what an earlier build learnt from a skill's duplicates and family, which may be out of this build's sight. */
export function withEvidenceOfDuplicates(traced: Provenance, earlier: Provenance): Provenance {
  const { kind, evidence, upstream } = earlier;
  const isFromFamily = earlier.original && !hasSign(earlier, "curator") && !hasSign(traced, "indexed");
  if (kind === "derived" && isFromFamily) return earlier;
  if (traced.kind === "unknown" && hasSign(earlier, "searched")) return withSign(traced, "searched");
  const clues = DUPLICATE_SIGNS.filter((sign) => evidence.some((each) => each.sign === sign));
  return clues.length > 0
    ? borrowed(
        clues.map((sign) => ({ sign, upstream })),
        traced,
      )
    : traced;
}

export function withSign(provenance: Provenance, sign: Sign, path?: string): Provenance {
  return { ...provenance, evidence: [...provenance.evidence, { sign, path }] };
}

const NO_SIGN = "we found no sign of who wrote it, and none that it was copied from elsewhere";

export function describeSigns({ evidence }: Provenance): string[] {
  const words: Record<string, string> = SIGNS;
  return evidence.map(({ sign, path }) => (words[sign] ?? sign) + (path ? ` (${path})` : ""));
}

export function describeProvenance(provenance: Provenance): string {
  const { kind, upstream, author, relation } = provenance;
  const signs = describeSigns(provenance);
  if (kind === "unknown" && !author) signs.unshift(NO_SIGN);
  const from = upstream ? ` from ${upstream}` : "";
  const by = author ? `, by ${author}` : "";
  return `${kind}${relation ? ` (${relation})` : ""}${from}${by}: ${signs.join("; ") || "we found no sign that it was copied from elsewhere"}`;
}

/** Whom to credit. The host is never named for work that is not its own. */
export function creditFor({ kind, author, upstream }: Provenance, repository: string): string {
  if (author) return author;
  if (kind === "own") return `the authors of ${repository}`;
  return upstream ? `the authors of ${upstream}` : "an unknown author";
}

const ADAPTED = { revision: "revised", translation: "translated", unknown: "adapted" };

/** Names the author, and for a derived skill also the original's repository and whoever translated or revised it. */
export function fullCredit(provenance: Provenance, repository: string): string {
  const { kind, author, upstream, relation } = provenance;
  const credit = creditFor(provenance, repository);
  const doubt = isPresumed(provenance) ? "presumably " : "";
  const source = author && upstream && kind !== "own" ? ` (${upstream})` : "";
  const adapter = `; ${ADAPTED[relation ?? "unknown"]} by the authors of ${repository}`;
  if (kind === "unknown") return `${credit}; published by ${repository}`;
  return doubt + credit + source + (kind === "derived" ? adapter : "");
}
