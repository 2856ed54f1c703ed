import { AGENT_FOLDER, type Dates, earliest, precedes } from "./dates.js";
import { isOfAnotherOwner } from "./names.js";
import type { Clue } from "./provenance.js";

/** One holder of a text, as evidence of who wrote it. */
export interface Holder {
  repository: string;
  path: string;
  dates: Dates;
  isReference: boolean;
  /** The curator's `prefer` names it. */
  isPreferred: boolean;
}

/** What the other holders of a skill's text show. `others` holds none that is itself known to be borrowed. */
export function cluesAmong(own: Holder, others: Holder[]): Clue[] {
  if (own.isPreferred) return [];
  const foreign = others.filter(({ repository }) => isOfAnotherOwner(repository, own.repository));
  const isAhead = ({ dates, path, isReference }: Holder): boolean =>
    precedes(dates, own.dates) || (isReference && !AGENT_FOLDER.test(path) && !precedes(own.dates, dates));
  const first = earliest(foreign.filter(isAhead));
  return first ? [{ sign: first.isReference ? "reference" : "earlier-duplicate", upstream: first.repository }] : [];
}
