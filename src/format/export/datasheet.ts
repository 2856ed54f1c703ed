import type { RootContent } from "mdast";
import { STORAGES } from "../../rules/decide.js";
import { fullCredit, hasSign, PROVENANCE_KINDS } from "../../rules/provenance/provenance.js";
import { MIN_SKILL_BYTES } from "../../rules/select/eligibility.js";
import { sum } from "../../support/collections.js";
import { code, codeBlock, heading, link, list, paragraph, table, toMarkdown } from "../../support/render/markdown.js";
import { tableBlocks } from "../../support/render/tables.js";
import { formatRate, wilson } from "../../support/statistics.js";
import { plural } from "../../support/text.js";
import { describeQuotas, FUNNEL_HEADER, funnelCells, provisionalLabels, shortfalls } from "../funnel.js";
import { decisionsOn } from "../reasons.js";
import type { Entry, Manifest, Review, SourceKind } from "../schema.js";
import { FILES } from "../version.js";
import { BALANCE_NOTE, balanceOf } from "./balance.js";
import { bibtex } from "./citation.js";
import { byline, completeness, GITSKILLS_CREDIT, languageName, licenseMix, summaryOf } from "./facts.js";
import { FAMILIES_NOTE, familyShares, KINDS_OF_WORK } from "./families.js";
import { poolTable } from "./pool.js";
import { breakdownsOf, tableOf } from "./profiles.js";

export function datasheet(manifest: Manifest): string {
  const { about, name, revision, createdAt, tool } = manifest;
  return toMarkdown([
    heading(1, `${about.title}, ${name}`),
    ...(about.description ? [paragraph(about.description.replace(/\s+/g, " "))] : []),
    paragraph(summaryOf(manifest)),
    paragraph(
      `Revision ${revision}, built on ${createdAt.slice(0, 10)}${byline(manifest) && ` by ${byline(manifest)}`} with ${tool.name} ${tool.version}. `,
      ...(about.url ? ["Home: ", link(about.url, about.url), ". "] : []),
      ...(about.doi ? ["DOI: ", link(about.doi, `https://doi.org/${about.doi}`), ". "] : []),
      "Open ",
      code(FILES.report),
      " to search the entries and see charts.",
    ),
    heading(2, "Use"),
    codeBlock("skillcorpus verify .\nskillcorpus fetch . --out ../packages", "sh"),
    paragraph(
      "With Hugging Face's ",
      code("datasets"),
      ", the default configuration has a row for each entry.",
      ...(manifest.entries.some(({ storage }) => storage === "copy")
        ? [
            " The configuration ",
            code("texts"),
            " has the SKILL.md of each copy, and ",
            code("files"),
            " lists the files of each copy.",
          ]
        : []),
    ),
    paragraph(
      "Skills are strangers' instructions and code, and nobody has vetted them. Do not run them, and keep them where no agent loads them.",
    ),
    ...composition(manifest),
    ...[poolTable(manifest), ...breakdownsOf(manifest).map(tableOf)].flatMap((each) =>
      each ? tableBlocks(2, each) : [],
    ),
    ...balance(manifest),
    ...whoseWork(manifest),
    ...families(manifest),
    ...method(manifest),
    ...review(manifest),
    ...coverage(manifest),
    ...biases(manifest),
    ...licences(manifest),
    heading(2, "Personal data"),
    paragraph(
      "This version names the accounts that publish the skills, and the authors that the skills name. " +
        "Mail addresses, telephone numbers and chat accounts are hidden wherever the manifest or a table of facts quotes a skill. " +
        "A copy and its licence texts are unaltered, so they hold whatever their authors published there.",
    ),
    heading(2, "Asking for removal"),
    paragraph(
      about.removalContact ? `Write to ${about.removalContact}` : "Write to whoever published this corpus",
      " with your account name, a repository or a skill's URL, and say whether it should be dropped or kept as a pointer with no copy. You need give no reason. ",
      code("skillcorpus explain OWNER --dir FOLDER"),
      " tells you whether you are in it. To honour later requests on this version, give ",
      code("fetch"),
      " the newest version's list with ",
      code("--removals"),
      ".",
    ),
    heading(2, "Citing"),
    codeBlock(bibtex(manifest), "bibtex"),
  ]);
}

export function attribution({ entries, name }: Manifest): string {
  const rows = entries
    .filter(({ storage }) => storage === "copy")
    .map((entry) => [
      code(entry.id),
      entry.name,
      fullCredit(entry.provenance, entry.repository),
      entry.provenance.kind,
      link(`${entry.repository}/${entry.path}`, entry.url),
      code(entry.commit.slice(0, 12)),
      [entry.license.spdx ?? "", ...originalsLicense(entry), ...decisionsOn(entry)].join("; "),
    ]);
  return toMarkdown([
    heading(1, `Where the copies in ${name} were obtained`),
    paragraph(
      "Skills are often passed on without a trace. Where the provenance is unknown, we found no sign of who wrote the skill, " +
        "and it is copied under the licence that its publisher gave it. " +
        "Each copy is unaltered. The licence texts and notices that it came under, with their copyright lines, " +
        "are in ",
      code(licensesPlace(entries)),
      ".",
    ),
    table(["Id", "Name", "Author", "Provenance", "Obtained from", "Commit", "Licence"], rows),
  ]);
}

function originalsLicense({ license: { upstream } }: Entry): string[] {
  return upstream ? [`the original in ${upstream.repository} is under ${upstream.spdx}`] : [];
}

function composition(manifest: Manifest): RootContent[] {
  const { funnel, removed, tombstones } = manifest;
  const rows = funnel.map((row) => funnelCells(row, languageName(row.language)));
  return [
    heading(2, "Composition"),
    table(FUNNEL_HEADER, rows),
    ...[...shortfalls(manifest), ...provisionalLabels(funnel)].map((sentence) => paragraph(sentence)),
    paragraph(
      `Dropped on request and not named: ${plural(removed, "skill")}. Redacted after publication: ${plural(tombstones.length, "entry", "entries")}.`,
    ),
  ];
}

function balance(manifest: Manifest): RootContent[] {
  const found = balanceOf(manifest);
  return found
    ? [heading(2, "Balance"), paragraph(`${found.verdict} ${BALANCE_NOTE}`), table(found.header, found.rows)]
    : [];
}

const FIRST_RULES_WITH_INDEX = 5;

function whoseWork({ entries, rulesVersion }: Manifest): RootContent[] {
  const searched = entries.filter(({ provenance }) => hasSign(provenance, "searched")).length;
  const rows = PROVENANCE_KINDS.map((kind) => {
    const own = entries.filter((entry) => entry.provenance.kind === kind);
    return [kind, KINDS_OF_WORK[kind], own.length, own.filter(({ storage }) => storage === "copy").length];
  });
  return [
    heading(2, "Whose work it is"),
    table(["Provenance", "Meaning", "Entries", "Copies"], rows),
    paragraph(
      "A skill of unknown provenance is copied under its host's licence, unless it lies in an agent's folder of some other project. " +
        "A skill that is someone else's is copied only under its original's licence, or under terms in its own folder or frontmatter. " +
        "A derived skill needs its translator's licence too.",
    ),
    paragraph(
      `Entries were compared with ${rulesVersion >= FIRST_RULES_WITH_INDEX ? "an index of well-known authors' skills, and with " : ""}the other files that the build found. ` +
        (searched > 0
          ? `GitHub was searched for earlier holders of ${plural(searched, "entry", "entries")}. `
          : "GitHub was not searched for earlier holders. ") +
        "A copy of an unindexed author's skill that carries no trace of its origin can still be called unknown or own.",
    ),
  ];
}

function families(manifest: Manifest): RootContent[] {
  const shares = familyShares(manifest);
  return shares
    ? [heading(2, "Translations and templates"), paragraph(FAMILIES_NOTE), table(shares.header, shares.rows)]
    : [];
}

function method({ settings, base, rulesVersion }: Manifest): RootContent[] {
  const found = {
    github: `GitHub code search for files named SKILL.md that hold one of the phrases below, taking ${settings.maxHits === "all" ? "all" : `up to ${settings.maxHits}`} hits a phrase.`,
    git: "Every SKILL.md at HEAD of repositories that the curator chose.",
    table: GITSKILLS_CREDIT,
    sample: "Every SKILL.md in the sample repositories, which were written for skillcorpus.",
  };
  const isDefault = settings.profile === "default";
  return [
    heading(2, "Method"),
    paragraph(
      `The corpus method that SkillVerdict published, in the ${settings.profile} profile, rules version ${rulesVersion}.`,
    ),
    list([
      `Found: ${settings.sources.map((source) => found[source]).join(" ")}`,
      `Language: by the share of each script among the letters of the prose, and by function words${isDefault ? ", with a second opinion against look-alike languages" : ""}.`,
      `Eligible: has a name and a description, has at least ${MIN_SKILL_BYTES} bytes, and is not in a repository that GitHub's API called a fork. Where the API was not asked, a fork is told only by its README, its licence and its history.${isDefault ? " Vendored files, test fixtures, blank templates and stubs are left out. The likeliest original stands for each group of exact or near duplicates." : ""}`,
      `Selected: up to ${describeQuotas(settings)} and ${settings.perRepository} a repository, round-robin ` +
        `over owners; skills that may be copied first, then those not known to be someone else's, then ${settings.rank === "size" ? "larger ones" : `a random draw with seed ${settings.seed}`}.`,
      ...(settings.parallel ? ["Parallel: a family was selected only if it has a member in every language."] : []),
      ...(settings.originals
        ? ["Originals only: translations and revisions of other owners' skills were left out."]
        : []),
      ...(settings.match
        ? [
            "Matched: entries were then exchanged, under the same turns and caps, to make the sets alike in size, in code and in capabilities.",
          ]
        : []),
      "Pinned: each entry was measured again at its commit, licence included.",
      ...(base ? [describeBase(base)] : []),
    ]),
  ];
}

function describeBase({ name, changes }: NonNullable<Manifest["base"]>): string {
  if (!changes) return `Based on ${name}. skillcorpus diff lists what changed.`;
  const left = Object.entries(changes.left).map(([outcome, count]) => `${outcome} ${count}`);
  const why = left.length > 0 ? ` (${left.join(", ")})` : "";
  return (
    `Based on ${name}. When this version was built, ${changes.kept} of its entries stayed as pinned, ${changes.repinned} got a new pin, ` +
    `${sum(Object.values(changes.left))} left${why}, and ${changes.added} came in.`
  );
}

function review({ reviews = [], corrections, exclusions = {}, entries }: Manifest): RootContent[] {
  const share = ({ agreed, total }: Review["language"]): string => formatRate(wilson(agreed, total));
  const who = { people: "by people", model: "by a model", unstated: "by people or a model, the curator does not say" };
  const lines = reviews.map(
    ({ of, by, reviewer, language, storage, credit, topic, doubtful, byLanguage = {}, kappa }) =>
      [
        `${of} was reviewed ${who[by]}${reviewer ? ` (${reviewer})` : ""}.`,
        language.total > 0 && `In a random sample, the language was confirmed for ${share(language)}.`,
        storage.total > 0 && `The choice of copy or pointer was confirmed for ${share(storage)}.`,
        credit?.total &&
          `The provenance was wrong for ${share({ agreed: credit.total - credit.agreed, total: credit.total })}.`,
        topic?.total && `The topic was confirmed for ${share(topic)}.`,
        ...Object.entries(byLanguage).map(
          ([code, own]) =>
            `${languageName(code)}: language ${own.language.agreed} of ${own.language.total}, storage ${own.storage.agreed} of ${own.storage.total}.`,
        ),
        doubtful.total > 0 &&
          `Of the answers on doubtful cases, ${doubtful.agreed} of ${doubtful.total} confirm the rules.`,
        kappa !== undefined && `Cohen's kappa between reviewers is ${kappa.toFixed(2)}.`,
      ]
        .filter(Boolean)
        .join(" "),
  );
  const relabelled = entries.filter(({ languageEvidence }) => languageEvidence.basis === "curator").length;
  const { language, license } = corrections ?? { language: relabelled, license: 0 };
  const isCorrected = language + license > 0;
  const reasons = [
    ...entries.flatMap((entry) => decisionsOn(entry).map((decision) => [code(entry.id), ` was ${decision}`])),
    ...Object.entries(exclusions).map(([reason, count]) => [
      `The curator excluded ${plural(count, "skill")}: ${reason}`,
    ]),
  ];
  return [
    heading(2, "Review"),
    lines.length > 0
      ? list(lines)
      : paragraph(isCorrected ? "No sample was reviewed." : "No person or model checked the labels."),
    ...(isCorrected
      ? [
          paragraph(
            `The curator corrected ${plural(language, "language label")} and ${plural(license, "licence decision")}.`,
          ),
        ]
      : []),
    ...(reasons.length > 0 ? [list(reasons)] : []),
  ];
}

function coverage({ coverage: queries, missing }: Manifest): RootContent[] {
  const rows = queries.map((query) => [code(query.query), query.claimed, query.received, completeness(query)]);
  return [
    heading(2, "Coverage"),
    rows.length > 0
      ? table(["Query", "Claimed by GitHub", "Received", "Listing"], rows)
      : paragraph("No search was made."),
    ...(missing.length > 0
      ? [paragraph("Published without:"), list(missing.map(({ what, why }) => `${what} (${why})`))]
      : []),
  ];
}

const SOURCE_BIASES: Record<SourceKind, string> = {
  github:
    "Only skills that hold a search phrase are found, and GitHub indexes only default branches of active repositories and files under 384 KB.",
  table:
    "The table lists what GitHub's search index held when it was collected. Later skills are absent, and a repository was checked only if selection reached it.",
  git: "The repositories that were named were chosen, not sampled.",
  sample: "The repositories were written for the sample, and stand for nothing.",
};

function biases({ settings }: Manifest): RootContent[] {
  return [
    heading(2, "Known biases"),
    list([
      ...(settings.rank === "size"
        ? ["Larger skills are preferred, so entries are longer than the typical skill."]
        : []),
      "Skills that may be copied are preferred, so open licences are over-represented.",
      "A skill must have a name in its frontmatter, though some agents load one without. Such skills are absent.",
      "Owners take turns, so prolific owners and large collections are under-represented.",
      ...settings.sources.map((source) => SOURCE_BIASES[source]),
      "The sizes of the languages' sets were chosen, and say nothing of how common each is. Documents in two languages are left out.",
    ]),
  ];
}

function licences({ about, entries }: Manifest): RootContent[] {
  const rows = STORAGES.flatMap((storage) =>
    licenseMix(entries, storage).map(([label, count]) => [storage, label, count]),
  );
  return [
    heading(2, "Licences"),
    paragraph(
      `The manifest, the tables of facts and this page are under ${about.license}. Each copy in `,
      code("skills/"),
      ", and each row of ",
      code(FILES.texts),
      ", keeps its own licence, whose text is in ",
      code(licensesPlace(entries)),
      "; ",
      code(FILES.attribution),
      " says where it was obtained. A pointer holds facts about a skill and none of its text, and fetching it gives you no licence.",
    ),
    table(["Stored as", "Licence, or why not a copy", "Entries"], rows),
  ];
}

function licensesPlace(entries: Entry[]): string {
  return entries.some(({ shard }) => shard) ? "licenses/<last two characters of the id>.tar" : "licenses/<id>/";
}
