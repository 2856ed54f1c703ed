import { type Html, html } from "../../support/render/html.js";
import { number, plural, shorten } from "../../support/text.js";
import type { RankedSkill } from "../records.js";
import { type BoardQuery, boardPage, MAX_COUNTED, type Site } from "../site.js";
import { QUALITY_ENGINE } from "../worker/engines.js";
import { layout } from "./layout.js";
import { capabilityTags } from "./package.js";
import {
  absent,
  languageOf,
  liveCell,
  provenanceWords,
  qualityCell,
  RANKING_NOTE,
  rankCell,
  securityCell,
} from "./parts.js";

export function boardView(site: Site, query: BoardQuery): string {
  const { all, ranked } = site.store.skills.counts();
  const lacksQuality = ranked === 0 && !site.engines().some(({ name }) => name === QUALITY_ENGINE);
  const isRecorded = site.store.skills.page({ limit: 1 }).skills[0]?.origin === "sample" && ranked > 0;
  const lead =
    all === 0
      ? "No skill has been checked yet."
      : `${plural(all, "agent skill")}, ${number(ranked)} of them ranked by SkillEvaluator's quality score.`;
  return layout(
    "Leaderboard",
    html`<h1>Skill leaderboard</h1><p class="lead">${lead}</p>
<p class="note">${RANKING_NOTE} <a href="/method">How skills are checked</a></p>
${isRecorded ? html`<p class="outcome">The sample's scores are from a recorded run of SkillEvaluator. <a href="/method#engines">How to get your own</a></p>` : null}
${lacksQuality ? html`<p class="outcome">This site has no SkillEvaluator, so nothing is ranked. <a href="/method#engines">How to get quality scores</a></p>` : null}
${all === 0 ? html`<p><a class="button" href="/submit">Check the first skill</a></p>` : [filters(site, query), table(site, query)]}`,
    { at: "/" },
  );
}

function filters({ store }: Site, query: BoardQuery): Html {
  const select = (kind: "language" | "category", every: string, nameOf: (value: string) => string): Html => {
    const options = store.skills
      .tally(kind)
      .map(
        ({ value, count }) =>
          html`<option value="${value}"${value === query[kind] ? html` selected` : null}>${nameOf(value)} (${number(count)})</option>`,
      );
    return options.length === 0
      ? null
      : html`<select name="${kind}" aria-label="${kind}"><option value="">${every}</option>${options}</select>`;
  };
  return html`<form class="controls" role="search"><input name="search" type="search" value="${query.search ?? query.q ?? ""}" maxlength="200" placeholder="Search names, descriptions, repositories" aria-label="Search">
${select("language", "All languages", languageOf)}${select("category", "All categories", String)}<button class="button">Search</button></form>`;
}

function table(site: Site, query: BoardQuery): Html {
  const { skills, next, count } = boardPage(site, query);
  if (skills.length === 0)
    return html`<p>No skill matches. <a href="/">Show all</a>, or <a href="/submit">check one</a>.</p>`;
  const address = (cursor: string | undefined): string =>
    `/?${new URLSearchParams(Object.entries({ ...query, cursor }).flatMap(([name, value]): [string, string][] => (value ? [[name, String(value)]] : [])))}`;
  const header = ["Rank", "Skill", "Quality", "Structure", "Security findings", "Live lift"].map(
    (title) => html`<th scope="col">${title}</th>`,
  );
  const isFiltered = Boolean(query.search || query.q || query.language || query.category);
  const counted = html`<p class="note" role="status">${count < MAX_COUNTED ? "" : "At least "}${plural(count, "skill matches", "skills match")}.</p>`;
  return html`${isFiltered ? counted : null}<table class="board"><thead><tr>${header}</tr></thead><tbody>${skills.map(row)}</tbody></table>
<p class="paging">${query.cursor ? html`<a href="${address(undefined)}">First page</a>` : null}${next ? html`<a href="${address(next)}" rel="next">Next page</a>` : null}</p>`;
}

function row(skill: RankedSkill): Html {
  const { id, name, description, repository, language, category, quality, structure, security, live } = skill;
  const facts = [repository, languageOf(language), category, provenanceWords(skill)].filter(Boolean).join(" · ");
  const remark = skill.unranked ?? skill.notice;
  return html`
<tr><td class="rank">${rankCell(skill)}</td>
<th scope="row"><a href="/skills/${id}">${shorten(name, 80)}</a> <span class="note">${facts}</span><p>${shorten(description, 150)}</p>${capabilityTags(skill.profile)}${remark ? html`<p class="note">${remark}</p>` : null}</th>
<td data-title="Quality">${qualityCell(quality)}</td><td data-title="Structure">${structure ?? absent("–")}</td>
<td data-title="Security">${securityCell(security)}</td><td data-title="Live lift">${liveCell(live)}</td></tr>`;
}
