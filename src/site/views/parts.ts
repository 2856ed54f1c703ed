import { languageName } from "../../format/export/facts.js";
import { mayBeOwn } from "../../rules/provenance/provenance.js";
import { SEVERITIES } from "../../scan/engines/engine.js";
import { LEVEL_POINTS } from "../../scan/scorecard/per-skill.js";
import { type Html, html } from "../../support/render/html.js";
import { number } from "../../support/text.js";
import type { Check, RankedSkill } from "../records.js";
import type { Site } from "../site.js";

export const RANKING_NOTE = `Scores within ${LEVEL_POINTS} points are level. The rubric measures form, not how well a skill works, and it favours NVIDIA's conventions.`;

export function absent(words: string): Html {
  return html`<span class="absent">${words}</span>`;
}

export function qualityCell(quality: number | null): Html {
  return quality === null
    ? absent("not evaluated")
    : html`<b>${quality.toFixed(1)}</b> <meter min="0" max="100" value="${quality}" aria-hidden="true"></meter>`;
}

export function securityCell(security: Check["security"]): Html {
  if (!security) return absent("not shown");
  const counts = SEVERITIES.toReversed()
    .filter((level) => security.counts[level] > 0)
    .map(
      (level) =>
        html`<span class="level level-${level.toLowerCase()}">${security.counts[level]} ${level.toLowerCase()}</span> `,
    );
  return [
    counts.length > 0 ? counts : "no findings ",
    security.partial ? html`<span class="tag">partial</span>` : null,
  ];
}

export function rankCell({ rank, level }: RankedSkill): Html {
  if (rank === null) return absent("–");
  return level
    ? html`${number(rank)}<span class="note">level with ${number(level[0])}–${number(level[1])}</span>`
    : number(rank);
}

/** Whose work a row is, in a few words. A skill that may be its owner's needs none. */
export function provenanceWords({ copyOf, provenance }: RankedSkill): string | null {
  if (copyOf?.isTwin) return `the same text as a skill in ${copyOf.repository}`;
  if (copyOf) return `a copy from ${copyOf.repository}`;
  if (mayBeOwn(provenance)) return null;
  return provenance.upstream ? `${provenance.kind} from ${provenance.upstream}` : provenance.kind;
}

export function liveCell({ status, lift }: Check["live"]): Html {
  return lift === undefined
    ? absent(status)
    : html`${lift < 0 ? "−" : "+"}${Math.abs(lift).toFixed(2)} <span class="tag">${status}</span>`;
}

export function languageOf(code: string): string {
  return { mixed: "Mixed", none: "No prose", other: "Other" }[code] ?? languageName(code);
}

function contactAddress(contact: string): string | null {
  if (/^https?:\/\//.test(contact)) return contact;
  return contact.includes("@") ? `mailto:${contact}` : null;
}

export function removalNote({ contact }: Site): Html {
  const address = contactAddress(contact ?? "");
  const who = address ? html`<a href="${address}">${contact ?? ""}</a>` : (contact ?? "whoever runs this site");
  return html`To have a skill of yours removed, write to ${who} with its address. You need give no reason. Its results and files are deleted, and it cannot be submitted again.`;
}
