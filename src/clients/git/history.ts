import { posix } from "node:path";
import type { SkillVersion } from "../../rules/sighting.js";
import { append } from "../../support/collections.js";

const CHANGE = /^:\d+ \d+ [0-9a-f]+ ([0-9a-f]+) ([AMR])\d*$/;

/** Returns the arguments that make git list every change to a SKILL.md, oldest first. */
export function logOfSkills(commit: string, renames: string): string[] {
  // The repository's own settings must not get a program started.
  const safe = ["--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-follow"];
  const form = ["--root", "--reverse", "--raw", "--no-abbrev", "-z", "--decorate=full", "--format=%x00%at%x00%D"];
  return ["log", ...safe, ...form, renames, "--diff-filter=AMR", commit, "--", ":(top,icase,glob)**/skill.md"];
}

/** Whether a log begins where a shallow clone was cut. Git marks that commit as grafted. */
export function isCutShort(log: string): boolean {
  return /\0\d+\0(?:[^\0]*, )?grafted[,\0]/.test(log);
}

/** When each skill of a repository was first committed, and the texts that it has had. Moves are followed. */
export class SkillHistory {
  /** Goes by the folder's name, so that a move which git does not detect keeps the date. */
  readonly #since = new Map<string, string>();
  readonly #versions = new Map<string, SkillVersion[]>();
  /** Git reports no move if a new file takes the old path in the same commit, so a text also keeps its own date. */
  readonly #sinceByBlob = new Map<string, string | undefined>();

  constructor(log: string) {
    const fields = log.split("\0").values();
    let time = "";
    for (const field of fields) {
      if (/^\d{1,11}$/.test(field.trim())) time = new Date(Number(field) * 1000).toISOString();
      const [, blob, status] = CHANGE.exec(field.trim()) ?? [];
      if (!blob) continue;
      const from = status === "R" ? fields.next().value : undefined;
      const path = fields.next().value ?? "";
      if (status !== "M") this.#arrive(path, from, this.#sinceByBlob.get(blob) ?? time);
      if (!this.#sinceByBlob.has(blob)) this.#sinceByBlob.set(blob, this.of(path).since);
      append(this.#versions, path, { blob, time });
    }
  }

  of(path: string): { since: string | undefined; versions: SkillVersion[] | undefined } {
    return { since: this.#since.get(folderName(path)), versions: this.#versions.get(path) };
  }

  /** A file that is added where another once lay does not inherit that one's versions. */
  #arrive(path: string, from: string | undefined, time: string): void {
    const since = (from && this.#since.get(folderName(from))) || time;
    if (since < (this.#since.get(folderName(path)) ?? "9")) this.#since.set(folderName(path), since);
    this.#versions.set(path, [...(this.#versions.get(from ?? "") ?? [])]);
  }
}

function folderName(path: string): string {
  return posix.basename(posix.dirname(path));
}
