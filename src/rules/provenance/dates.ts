import { isInAgentFolder } from "../file-kinds.js";

/** When a skill first stood where it is, as ISO times. The two kinds are never compared with each other. */
export interface Dates {
  committed?: string | undefined;
  /** When its repository was made. */
  created?: string | undefined;
}

/** The day on which the format was announced. */
const FIRST_SKILLS = "2025-10-16";

/** A project that is older than the skill format says nothing of when a skill was installed into it. */
export function datesOf(path: string, committed: string | null, created: string | null): Dates {
  const isNoEvidence = created !== null && created < FIRST_SKILLS && isInAgentFolder(path);
  return { committed: isoTime(committed), created: isNoEvidence ? undefined : isoTime(created) };
}

function isoTime(written: string | null): string | undefined {
  const time = Date.parse(written ?? "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}
