import type { Command } from "commander";
import type { ExplainedSkill, ExplainOptions, Explanation } from "../corpus/explain.js";
import type { ExplainedFamily } from "../corpus/explain-family.js";
import { describePassages } from "../format/reasons.js";
import { describeProvenance } from "../rules/provenance/provenance.js";
import { plural } from "../support/text.js";
import { define, perform } from "./command.js";

const REMOVALS = {
  drop: "it is removed, and dropped from every version built since",
  pointer: "it is kept only as a pointer in every version built since",
};

export function addExplain(program: Command): void {
  define(program, "explain <target>", "say why a skill, repository or owner is in or out", [
    "explain some-owner",
    "explain https://github.com/owner/repo/blob/main/pdf/SKILL.md --name v1",
  ])
    .option("--dir <folder>", "a corpus, or one version of it (default: corpus)")
    .option("--name <name>", "the version (default: the newest)")
    .action(async (target: string, flags: ExplainOptions & { json?: boolean }) => {
      const { explain } = await import("../corpus/explain.js");
      await perform(
        flags,
        () => explain(target, flags),
        (explanation) => linesOf(target, explanation),
      );
    });
}

function linesOf(target: string, { version, removal, skills, families, alsoIn }: Explanation): string[] {
  const entries = skills.filter(({ outcome }) => outcome === "selected").length;
  const summary =
    skills.length > 0
      ? `${target} in ${version}: ${plural(entries, "entry", "entries")} of ${plural(skills.length, "skill")} found.`
      : `${target} is not in ${version}${removal === "drop" ? "" : ": no such skill was found when it was built"}.`;
  return [
    summary,
    ...(removal ? [`A removal request covers it: ${REMOVALS[removal]}.`] : []),
    ...alsoIn.map(
      (each) =>
        `${each.version} still holds ${plural(each.entries, "entry", "entries")} of it (${plural(each.copies, "copy", "copies")}).`,
    ),
    ...skills.flatMap(skillLines),
    ...families.flatMap(familyLines),
  ];
}

const MAX_MEMBERS_SHOWN = 30;

function familyLines({ name, members, links }: ExplainedFamily): string[] {
  const shown = members.slice(0, MAX_MEMBERS_SHOWN);
  return [
    "",
    `Family ${name}`,
    ...shown.map(
      (each) =>
        `  ${each.repository}/${each.path} (${[each.language, each.relation, each.outcome].filter(Boolean).join(", ")})`,
    ),
    ...(members.length > shown.length ? [`  and ${members.length - shown.length} more, which --json lists`] : []),
    ...links.flatMap(({ from, to, reason }) => [`  ${from} is linked to ${to}:`, `    ${reason}`]),
  ];
}

function skillLines({
  id,
  repository,
  path,
  language,
  provisional,
  outcome,
  reason,
  storage,
  storageReason,
  license,
  removal,
  original,
  provenance,
  template,
  decisions = [],
}: ExplainedSkill): string[] {
  const label = provisional ? `probably ${language}` : language;
  const verdict = storage
    ? [
        `in, as ${id} (${language})`,
        `stored as a ${storage}${license?.spdx ? ` (${license.spdx})` : ""}: ${storageReason}`,
      ]
    : [`out (${outcome}${label ? `, ${label}` : ""}): ${reason}`];
  verdict.push(...describePassages(license ?? {}), ...decisions);
  if (provenance) verdict.push(describeProvenance(provenance));
  if (license?.upstream) verdict.push(`its original is under ${license.upstream.spdx}, and that notice is shipped too`);
  if (template) verdict.push(`it has the headings of the template ${template}`);
  if (original?.id === id) verdict.push(`it stands for its duplicates: ${original.reason}`);
  else if (original)
    verdict.push(
      `the likeliest original is ${original.place}${original.isEntry ? "" : ", which is no entry either"}: ${original.reason}`,
    );
  return [
    "",
    `${repository}/${path}`,
    ...[...verdict, ...(removal ? [`on request, ${REMOVALS[removal]}`] : [])].map((line) => `  ${line}`),
  ];
}
