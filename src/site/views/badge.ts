import { html, render } from "../../support/render/html.js";
import type { BoardSkill } from "../records.js";

const CHARACTER_WIDTH = 6.6;
const LABEL = "skill quality";

/** It gives the score and no colour of approval, since the score measures form. */
export function badge(skill: Pick<BoardSkill, "quality" | "notice"> | undefined): string {
  const score = skill ? (skill.quality?.toFixed(1) ?? "not evaluated") : "not listed";
  const value = skill?.notice ? `${score}, changed since` : score;
  const isCurrent = typeof skill?.quality === "number" && !skill.notice;
  const [left = 0, right = 0] = [LABEL, value].map((text) => Math.round(text.length * CHARACTER_WIDTH) + 12);
  return render(html`<svg xmlns="http://www.w3.org/2000/svg" width="${left + right}" height="20" role="img" aria-label="${LABEL}: ${value}">
<rect width="${left + right}" height="20" rx="3" fill="${isCurrent ? "#2a6fb0" : "#66707a"}"/><path d="M3 0H${left}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#39424c"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle"><text x="${left / 2}" y="14">${LABEL}</text><text x="${left + right / 2}" y="14">${value}</text></g>
</svg>`);
}
