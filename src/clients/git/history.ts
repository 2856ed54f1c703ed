import { posix } from "node:path";
import type { SkillVersion } from "../../rules/sighting.js";

const COMMIT = /^(\d{1,11}) ([0-9a-f]{40,64}) (.*)$/s;
const CHANGE = /^:\d+ \d+ [0-9a-f]+ ([0-9a-f]+) ([AMR])\d*$/;

/** Returns the arguments that make git list every change to a SKILL.md, oldest first. */
export function logOfSkills(commit: string, renames: string): string[] {
  // The repository's own settings must not get a program started.
  const safe = ["--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-follow"];
  const form = [
    "--root",
    "--reverse",
    "--raw",
    "--no-abbrev",
    "-z",
    "--decorate=full",
    "--format=%x00%at %H %an <%ae>%x00%D",
  ];
  return ["log", ...safe, ...form, renames, "--diff-filter=AMR", commit, "--", ":(top,icase,glob)**/skill.md"];
}

/** Whether a log begins where a shallow clone was cut. Git marks that commit as grafted. */
export function isCutShort(log: string): boolean {
  return /\0\d+ [^\0]*\0(?:[^\0]*, )?grafted[,\0]/.test(log);
}

/** When each skill of a repository was first committed, and the texts that it has had. Moves are followed. */
export class SkillHistory {
  /** Goes by the folder's name, so that a move which git does not detect keeps the date. */
  readonly #since = new Map<string, string>();
  readonly #works = new Map<string, SkillHistory["works"][number]>();
  /** Git reports no move if a new file takes the old path in the same commit, so a text also keeps its own date. */
  readonly #sinceByBlob = new Map<string, string | undefined>();

  /** Every skill that the repository has had, at its last path. */
  readonly works: { path: string; versions: SkillVersion[] }[] = [];

  committers: string[] = [];

  constructor(log: string) {
    const fields = log.split("\0").values();
    let made = { time: "", commit: "", by: "" };
    for (const field of fields) {
      const [, seconds, commit = "", by = ""] = COMMIT.exec(field.trim()) ?? [];
      if (seconds) made = { time: new Date(Number(seconds) * 1000).toISOString(), commit, by };
      const [, blob, status] = CHANGE.exec(field.trim()) ?? [];
      if (!blob) continue;
      const from = status === "R" ? fields.next().value : undefined;
      const path = fields.next().value ?? "";
      if (status !== "M" || !this.#works.has(path)) this.#arrive(path, from, this.#sinceByBlob.get(blob) ?? made.time);
      this.#add(path, { blob, ...made });
    }
  }

  of(path: string): { since: string | undefined; versions: SkillVersion[] | undefined } {
    return { since: this.#since.get(folderName(path)), versions: this.#works.get(path)?.versions };
  }

  #add(path: string, version: SkillVersion): void {
    if (!this.#sinceByBlob.has(version.blob)) this.#sinceByBlob.set(version.blob, this.of(path).since);
    this.#works.get(path)?.versions.push(version);
  }

  /** A file that is added where another once lay does not inherit that one's versions. */
  #arrive(path: string, from: string | undefined, time: string): void {
    const since = (from && this.#since.get(folderName(from))) || time;
    if (since < (this.#since.get(folderName(path)) ?? "9")) this.#since.set(folderName(path), since);
    const moved = this.#works.get(from ?? "");
    const work = Object.assign(moved ?? { versions: [] }, { path });
    if (!moved) this.works.push(work);
    this.#works.delete(from ?? "");
    this.#works.set(path, work);
  }
}

function folderName(path: string): string {
  return posix.basename(posix.dirname(path));
}
