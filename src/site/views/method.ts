import { skillevaluator } from "../../scan/engines/skillevaluator.js";
import { html, section } from "../../support/render/html.js";
import type { Site } from "../site.js";
import { QUALITY_ENGINE } from "../worker/engines.js";
import { layout } from "./layout.js";
import { RANKING_NOTE, removalNote } from "./parts.js";

const QUALITY = html`<p>The score is that of NVIDIA's SkillEvaluator, from 0 to 100. ${RANKING_NOTE} It also favours English.
Equal scores share a rank and stand in alphabetical order. A file that is no skill has no score and no rank, and a copy
has no rank while its original is on the board.</p>
<p>Structure is a separate, built-in reading of six signs: explicit steps, an input and an output for each, a method,
constraints and a final format. Five or six is high, and three or four medium.</p>`;

const FINDINGS = html`<p>The board counts distinct types of finding by severity. Findings on governance, such as a missing
author, are left out. “Partial” means that an engine did not finish all of its analysis, or that the folder holds a link or a
submodule, which is not followed. A finding may be a false alarm, and “no findings” does not mean safe.
Matched lines are never shown. Skills from a research corpus show their quality only.</p>`;

export function methodView(site: Site): string {
  const { limits } = site;
  const engines = site.engines();
  const listed = [
    "the built-in check for hidden characters",
    ...engines.map(({ name, version }) => `${name} ${version}`),
  ].join(", ");
  const advice = engines.some(({ name }) => name === QUALITY_ENGINE)
    ? null
    : html`<p>For quality scores, the operator installs SkillEvaluator and starts the site again:</p><pre tabindex="0">${skillevaluator.install}</pre>`;
  const live = site.hasLiveResults
    ? "This site runs it while the day's budget lasts."
    : "This site has no model, so it says “not run”.";
  const lift = html`<p>A model answers the same prompts with the skill and without it, in a sandbox. The lift is the gain,
from −1 to 1. It is self-reported, since the prompts are the skill's own. ${live}</p>`;
  const checked = html`<p>A look-up pins the newest commit of the default branch. A skill is its whole folder at that commit,
as an installer would copy it. Unchanged files and engines reuse their result, and a failed check never replaces a good one.
The site looks at each repository again about once a day. A skill that has moved keeps its history, and one that was deleted
or made private leaves the board. Its category is its first submitter's.</p>
<p>This site uses ${listed}.</p>${advice}`;
  const limited = html`<p>${limits.repositoryMegabytes} MB a repository, ${limits.skillsPerSubmission} skills a submission,
and ${limits.evaluationSeconds} seconds a skill.
In an hour you can make ${limits.lookupsPerHour} look-ups and ${limits.submissionsPerHour} submissions.
For that, a salted hash of your address is kept for a day. Programs can use the <a href="/api/v1/openapi.json">API</a>.</p>`;
  const body = html`<div class="prose"><h1>How skills are checked</h1>
<p class="lead">Three kinds of evidence are kept apart, and never make one number. Only the first one ranks.</p>
${section("Quality", "", QUALITY)}
${section("Security findings", "", FINDINGS)}
${section("Live lift", "", lift)}
<div id="engines">${section("What is checked, and with what", "", checked)}</div>
${section("Limits", "", limited)}
${section("Removal", "", html`<p>${removalNote(site)}</p>`)}</div>`;
  return layout("Method", body, { at: "/method" });
}
