/** Everything that can become of a candidate, in the words that `explain` uses. */
export const OUTCOMES = {
  selected: "it is an entry",
  "not-needed": "it is eligible, but its language's set was full",
  "repository-cap": "its repository already has as many entries as allowed",
  duplicate: "it is an exact or near copy of a skill that stands for both",
  "too-many-failures": "sixteen other holders of its text could not give their packages, so it was not tried",
  "same-family": "another version or translation of it stands for its family in its language",
  "same-template": "another skill of its template came first, and its set had no room for a second",
  derived: "it is a translation or revision of another owner's skill, and only originals were asked for",
  "not-parallel": "its family lacks a member in one of the languages asked for",
  excluded: "the curator or a reviewer excluded it",
  fork: "its repository is a fork",
  vendored: "it lies below a folder of third-party code",
  "test-fixture": "it lies below a test-fixture folder",
  symlink: "SKILL.md is a symbolic link",
  "lfs-pointer": "SKILL.md is a Git LFS pointer",
  "too-small": "SKILL.md has fewer than 400 bytes",
  "too-large": "SKILL.md is over the size limit",
  "parse-timeout": "SKILL.md could not be parsed within the deadline",
  "no-frontmatter": "SKILL.md does not open with a frontmatter block between --- lines",
  "invalid-frontmatter": "its frontmatter is not strict YAML, which this profile asks for",
  "frontmatter-too-large": "its frontmatter is over the size limit",
  "no-name": "its frontmatter has no name",
  "no-description": "its frontmatter has no description",
  unreadable: "some of its bytes are no text in UTF-8, nor in another encoding that could be recognised",
  garbled: "its letters were garbled or lost by a wrong encoding",
  "blank-template": "it is a template that nobody has filled in",
  "moved-stub": "it only says that the skill has moved or is retired",
  wrapper: "it only sends the agent to another skill's file",
  "mixed-language": "it is written in more than one language",
  "other-language": "its language is not one of those asked for",
  // Only versions of the first release have this one. Later ones do not name such a repository.
  "repository-gone": "its repository is deleted or blocked",
  "file-gone": "the file is no longer at its repository's HEAD",
  "dead-pin": "the commit that the base version pinned can no longer be had",
  "git-timeout": "git could not read its repository within the deadline",
  "unsafe-path": "a path in its package would lead outside it or into .git, or is too long or too deep",
  "path-collision": "two paths in its package are the same on a disk that ignores letter case",
  "too-many-files": "its package or repository has more files than the limit",
  "package-too-large": "its package is over the size limit",
  "holds-removed-text": "its package holds a file that was removed on request",
  // Only `inspect` gives this one, since a version does not name such a skill.
  removed: "a removal request covers it",
  unread: "the table holds no text that matches its blob id, and it could not be downloaded",
  unavailable: "it could not be downloaded, and the curator published without it",
} as const;

export type Outcome = keyof typeof OUTCOMES;

const PASSED_OVER = [
  "not-needed",
  "repository-cap",
  "duplicate",
  "too-many-failures",
  "same-family",
  "same-template",
  "derived",
  "not-parallel",
] as const;
/** Why selection left out a skill that met every rule. */
export type PassedOver = (typeof PASSED_OVER)[number];
export type Rejection = Exclude<Outcome, "selected" | PassedOver>;

/** True for a candidate that met every rule, whether or not selection took it. */
export function wasEligible(outcome: string): boolean {
  return outcome === "selected" || PASSED_OVER.some((each) => each === outcome);
}
