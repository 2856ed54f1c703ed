import { groupBy } from "../../support/collections.js";

// Whose work a skill is. A repository's licence covers only its owner's.

export const PROVENANCE_KINDS = ["own", "borrowed", "collected", "derived"] as const;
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
} as const;

export type Sign = keyof typeof SIGNS;

export interface Provenance {
  kind: (typeof PROVENANCE_KINDS)[number];
  /** `path` is the file that shows the sign. A version of a later release may have signs that this one lacks. */
  evidence: { sign: string; path?: string | undefined }[];
  /** The `owner/name` that it came from, or else the name of a registry or a collection. */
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

export const OWN: Provenance = { kind: "own", evidence: [] };

const INSTALLER_SIGNS: string[] = ["lock-file", "origin-file", "source-key"] satisfies Sign[];
const DUPLICATE_SIGNS: Sign[] = ["reference", "earlier-duplicate", "installed-widely"];

/** The first clue that tells an upstream or an author gives it. */
export function borrowed(clues: Clue[], earlier = OWN): Provenance {
  const known = earlier.kind === "borrowed" ? earlier.evidence : [];
  const all = [...known, ...clues.map(({ sign, path }) => ({ sign, path }))];
  const told = earlier.kind === "borrowed" ? [earlier, ...clues] : clues;
  return {
    kind: "borrowed",
    evidence: [...groupBy(all, ({ sign }) => sign).values()].map(([first]) => first),
    upstream: told.find(({ upstream }) => upstream)?.upstream,
    author: told.find(({ author }) => author)?.author,
  };
}

/** Whether it was put there as it is, as opposed to adapted or only suspected to be another's. */
export function isInstalled({ evidence }: Provenance): boolean {
  return evidence.some(({ sign }) => INSTALLER_SIGNS.includes(sign));
}

/** Whether a skill only repeats its source. An installer's record shows that, while a key may also name what a rework began from. */
export function isRepetition({ relation, evidence }: Provenance): boolean {
  return relation === "translation" || evidence.some(({ sign }) => sign === "lock-file" || sign === "origin-file");
}

/** Whether the original was only presumed, since no date tells. */
export function isPresumed({ evidence }: Provenance): boolean {
  return evidence.some(({ sign }) => sign === "english-member");
}

/** Adds what an earlier build learnt from a skill's duplicates and family, which may be out of this build's sight. */
export function withEvidenceOfDuplicates(traced: Provenance, earlier: Provenance): Provenance {
  const { kind, evidence, upstream } = earlier;
  if (kind === "derived" && earlier.original && !evidence.some(({ sign }) => sign === "curator")) return earlier;
  const clues = DUPLICATE_SIGNS.filter((sign) => evidence.some((each) => each.sign === sign));
  return clues.length > 0
    ? borrowed(
        clues.map((sign) => ({ sign, upstream })),
        traced,
      )
    : traced;
}

export function describeProvenance({ kind, evidence, upstream, author, relation }: Provenance): string {
  const words: Record<string, string> = SIGNS;
  const signs = evidence.map(({ sign, path }) => (words[sign] ?? sign) + (path ? ` (${path})` : ""));
  const from = upstream ? ` from ${upstream}` : "";
  const by = author ? `, by ${author}` : "";
  return `${kind}${relation ? ` (${relation})` : ""}${from}${by}: ${signs.join("; ") || "nothing says otherwise"}`;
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
  return doubt + credit + source + (kind === "derived" ? adapter : "");
}
