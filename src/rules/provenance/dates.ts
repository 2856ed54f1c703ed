/** When a skill first stood where it is, as ISO times. The two kinds are never compared with each other. */
export interface Dates {
  committed?: string | undefined;
  /** When its repository was made. */
  created?: string | undefined;
}

/** The day on which the format was announced. */
const FIRST_SKILLS = "2025-10-16";
export const AGENT_FOLDER = /(?:^|\/)\.[\w-]+\//;

/** That someone's project is older than skills says nothing of one installed in it. */
export function datesOf(path: string, committed: string | null, created: string | null): Dates {
  const isNoEvidence = created !== null && created < FIRST_SKILLS && AGENT_FOLDER.test(path);
  return { committed: isoTime(committed), created: isNoEvidence ? undefined : isoTime(created) };
}

function isoTime(written: string | null): string | undefined {
  const time = Date.parse(written ?? "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

/** Commits are compared if both have one, and else repositories. With no like dates, neither comes first. */
export function precedes(a: Dates, b: Dates): boolean {
  if (a.committed && b.committed) return a.committed < b.committed;
  return a.created && b.created ? a.created < b.created : false;
}

/** One that none of the others precedes. Unlike dates can leave several such, or none, and then order decides. */
export function earliest<Dated extends { dates?: Dates | undefined }>(all: Dated[]): Dated | undefined {
  return all.find((each) => !all.some((other) => precedes(other.dates ?? {}, each.dates ?? {}))) ?? all[0];
}
