import { identityOf } from "../../rules/identity.js";
import type { SiteStore } from "../database/store.js";
import { DAY_MS, HOUR_MS, type ServiceLimits } from "../options.js";

const SITE = "the site";

/** Asks for a look-up of the repository that has gone longest without one, if that is over a day. Visitors go first. */
export function sweep(store: SiteStore, host: string, limits: ServiceLimits): void {
  const now = store.now();
  const isSpent = store.uses.since("recheck", SITE, now - HOUR_MS).amount >= limits.rechecksPerHour;
  if (isSpent || store.jobs.active().length > 0) return;
  const source = store.heads.takeDue(now - DAY_MS, now);
  if (!source) return;
  const [row] = store.skills.inSource(source);
  if (row?.host === host) {
    store.uses.add("recheck", SITE, now);
    store.jobs.add({ kind: "lookup", place: identityOf(row), tree: null, isSweep: true });
  } else store.heads.forget(source);
}
