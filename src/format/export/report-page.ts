import { ownerKey, repositoryKey } from "../../rules/identity.js";
import { licenseName } from "../../rules/license/spdx.js";
import { sum, Tally, unique } from "../../support/collections.js";
import { bars, binned, histogram, panel, panels } from "../../support/render/charts.js";
import { dataTable, type Html, headline, html, page, section, withData } from "../../support/render/html.js";
import { tableSection } from "../../support/render/tables.js";
import { median, quantile } from "../../support/statistics.js";
import { number, percent, plural } from "../../support/text.js";
import { describeQuotas, mainReasons, OTHER, OTHER_REASONS, shortfalls } from "../funnel.js";
import { describeLicense, describeOutcome } from "../reasons.js";
import type { Entry, Manifest } from "../schema.js";
import { FILES } from "../version.js";
import { BALANCE_NOTE, balanceOf } from "./balance.js";
import type { PackedTexts } from "./explorer.js";
import { explorer, explorerData, explorerScript } from "./explorer.js";
import { byline, completeness, languageName, licenseMix, summaryOf } from "./facts.js";
import { FAMILIES_NOTE, familyShares, KINDS_OF_WORK } from "./families.js";
import { poolTable } from "./pool.js";
import type { Breakdown } from "./profiles.js";
import { breakdownsOf, growthOf } from "./profiles.js";

const SIZE_BINS: [number, string][] = [
  [0, "<2"],
  [2000, "2–4"],
  [4000, "4–8"],
  [8000, "8–16"],
  [16_000, "16–32"],
  [32_000, "32+"],
];
export const CODE_FILE_BINS: [number, string][] = [
  [0, "0"],
  [1, "1"],
  [2, "2–3"],
  [4, "4–9"],
  [10, "10+"],
];
const OWNER_BINS: [number, string][] = [
  [1, "1"],
  [2, "2"],
  [3, "3"],
  [4, "4–6"],
  [7, "7+"],
];
const MAX_LICENSES_SHOWN = 8;

export function reportPage(manifest: Manifest, texts: PackedTexts): Iterable<string> {
  return withData(pageOf(manifest), explorerData(manifest, texts));
}

function pageOf(manifest: Manifest): string {
  const { about, name, revision, createdAt, entries, settings, tool } = manifest;
  const copies = entries.filter(({ storage }) => storage === "copy").length;
  const totals: [number, string][] = [
    [sum(manifest.funnel.map(({ found }) => found)), "files found"],
    [entries.length, "entries"],
    [copies, "stored as copies"],
    [entries.length - copies, "stored as pointers"],
    [new Set(entries.map(repositoryKey)).size, "repositories"],
    [new Set(entries.map(ownerKey)).size, "owners"],
  ];
  const pool = poolTable(manifest);
  const sizeNote =
    settings.rank === "size"
      ? "Selection prefers larger skills, so these run above the typical skill."
      : `Selection drew at random, ${settings.match ? "and then matched the sets" : "with no regard to size"}.`;
  return page(
    `${about.title}, ${name}`,
    [
      html`<header><p class="kicker">Version ${name} · revision ${revision} · ${createdAt.slice(0, 10)}${byline(manifest) ? ` · ${byline(manifest)}` : ""}</p>
<h1>${about.title}</h1><p class="lead">${summaryOf(manifest)}</p></header>`,
      explorer(manifest),
      headline(totals),
      [...breakdownsOf(manifest), growthOf(manifest)].map((each) => each && shares(each)),
      funnel(manifest),
      licenses(entries),
      pool && tableSection(pool),
      comparison(manifest),
      balance(manifest),
      families(manifest),
      section(
        "Size of SKILL.md",
        `Entries by size in kB. ${sizeNote}`,
        distributions(
          manifest,
          SIZE_BINS,
          (own) => own.map(({ bytes }) => bytes),
          (values) => `median ${kilobytes(median(values))} kB`,
        ),
      ),
      section(
        "Code files in a package",
        "Entries by their number of scripts.",
        distributions(
          manifest,
          CODE_FILE_BINS,
          (own) => own.map(({ codeFiles }) => codeFiles),
          (values) => `${percent(values.filter(Boolean).length / values.length)} have code`,
        ),
      ),
      section(
        "Owner concentration",
        "Owners by the number of entries that they give.",
        distributions(
          manifest,
          OWNER_BINS,
          (own) => [...Tally.of(own, ownerKey).values()],
          (values) => `${plural(values.length, "owner")}, largest ${percent(Math.max(...values) / sum(values))}`,
        ),
      ),
      coverage(manifest),

      codes(manifest),
      html`<footer>Built with ${tool.name} ${tool.version}. This page is under ${about.license}, apart from the skills' texts. Each of those keeps its own licence, which ${FILES.attribution} leads to.
${about.removalContact ? ` To ask for removal, write to ${about.removalContact}.` : ""}</footer>`,
    ],
    explorerScript(manifest),
  );
}

function funnel({ funnel: rows, tombstones, settings, removed }: Manifest): Html {
  const asked = rows.filter(({ language }) => language !== OTHER);
  const most = Math.max(...asked.map(({ found }) => found));
  const drawn = asked.map((row, series) => {
    const stages = [
      { label: "Found", value: row.found, faint: true },
      { label: "Eligible", value: row.eligible, faint: true },
      { label: "Selected", value: row.selected },
    ];
    const reasons = mainReasons(row, 4);
    const terms = reasons.map(([outcome, count]) => {
      if (outcome === OTHER_REASONS) return html`<dt>${outcome}</dt><dd>${number(count)}</dd>`;
      const link = html`<a href="#code-${outcome}">${outcome}</a>`;
      return html`<dt title="${describeOutcome({ outcome })}">${link}</dt><dd>${number(count)}</dd>`;
    });
    const leftOut = html`<dl class="reasons">${terms}</dl>`;
    return panel(
      series,
      languageName(row.language),
      row.shortfall > 0 ? `${number(row.shortfall)} short` : "full",
      bars(stages, most),
      leftOut,
    );
  });
  const other = rows.find(({ language }) => language === OTHER)?.found ?? 0;
  const dropped = removed > 0 ? ` Dropped on request: ${plural(removed, "skill")}.` : "";
  return section(
    "From files to entries",
    `Up to ${describeQuotas(settings)}, with the main reasons for leaving a file out. In other languages, mixed or unread: ${plural(other, "file")}.${dropped} ` +
      shortfalls({ funnel: rows, settings, tombstones }).join(" "),
    panels(drawn),
  );
}

function licenses(entries: Entry[]): Html {
  const [copies, pointers] = [licenseMix(entries, "copy"), licenseMix(entries, "pointer")];
  const most = Math.max(copies[0]?.[1] ?? 0, pointers[0]?.[1] ?? 0);
  const chart = (mix: [string, number][], faint: boolean): Html => {
    const rest = mix.slice(MAX_LICENSES_SHOWN);
    const shown = mix.slice(0, MAX_LICENSES_SHOWN).map(([label, value]) => ({ label, value, faint }));
    return bars(
      rest.length > 0
        ? [...shown, { label: `${rest.length} more`, value: sum(rest.map(([, count]) => count)), faint }]
        : shown,
      most,
    );
  };
  return section(
    "Licences",
    "A copy needs a recognised open licence and no evidence against it. Anything else is a pointer to the pinned commit.",
    panels([
      panel(5, "Copies", "by licence", chart(copies, false)),
      panel(5, "Pointers", "by reason or licence", chart(pointers, true)),
    ]),
  );
}

function comparison({ entries, settings }: Manifest): Html {
  const sets = settings.languages
    .map((language) => ({ language, own: entries.filter((entry) => entry.language === language) }))
    .filter(({ own }) => own.length > 0);
  const spread = (values: number[]): string =>
    `${kilobytes(median(values))} (${kilobytes(quantile(values, 0.25))}–${kilobytes(quantile(values, 0.75))})`;
  const rows = sets.map(({ language, own }) => [
    languageName(language),
    number(own.length),
    spread(own.map(({ bytes }) => bytes)),
    spread(own.map(({ packageBytes }) => packageBytes)),
    number(median(own.map(({ files }) => files))),
    percent(own.filter(({ codeFiles }) => codeFiles > 0).length / own.length),
    percent(own.filter(({ hasCodeBlocks }) => hasCodeBlocks).length / own.length),
  ]);
  return section(
    "How the sets differ",
    "Scanners and models react to size and to code, so a difference between languages may be one of these. " +
      "Compare skills of like size and code. " +
      "Sizes are medians, with the middle half in brackets; " +
      "a Cyrillic letter takes two bytes, and a Chinese character three.",
    dataTable(
      ["Language", "Entries", "SKILL.md, kB", "Package, kB", "Files", "With scripts", "With code blocks"],
      rows,
    ),
  );
}

function balance(manifest: Manifest): Html {
  const found = balanceOf(manifest);
  return found && section("Balance", `${found.verdict} ${BALANCE_NOTE}`, dataTable(found.header, found.rows));
}

function families(manifest: Manifest): Html {
  const shares = familyShares(manifest);
  return shares && section("Families and templates", FAMILIES_NOTE, dataTable(shares.header, shares.rows));
}

function codes({ funnel: rows, entries }: Manifest): Html {
  const outcomes = unique(rows.flatMap((row) => Object.keys(row.outcomes))).filter((code) => code !== "selected");
  const ids = unique(entries.flatMap(({ license }) => license.spdx?.match(/[\w.+-]+/g) ?? []));
  const meanings: Record<string, string> = KINDS_OF_WORK;
  const glossary = (title: string, words: string[], meaning: (word: string) => string): Html =>
    html`<div><h3>${title}</h3><dl class="glossary">${words.sort().map((word) => html`<dt id="code-${word}">${word}</dt><dd>${meaning(word)}</dd>`)}</dl></div>`;
  return section(
    "What the codes mean",
    "Every code that this version uses.",
    html`<div class="columns">${[
      glossary("A file is left out when", outcomes, (outcome) => describeOutcome({ outcome })),
      glossary("A copy or a pointer, because", unique(entries.map(({ license }) => license.reason)), (reason) =>
        describeLicense({ license: { reason } }),
      ),
      glossary(
        "Whose work it is",
        unique(entries.map(({ provenance }) => provenance.kind)),
        (kind) => meanings[kind] ?? kind,
      ),
      glossary("Licences", ids.filter(licenseName), licenseName),
    ]}</div>`,
  );
}

function distributions(
  { entries, settings }: Manifest,
  bins: [number, string][],
  valuesOf: (own: Entry[]) => number[],
  describe: (values: number[]) => string,
): Html {
  const sets = settings.languages.map((language) => {
    const values = valuesOf(entries.filter((entry) => entry.language === language));
    return {
      language,
      values,
      counts: binned(values, bins, Number).map(({ label, items }) => ({ label, value: items.length })),
    };
  });
  const most = Math.max(...sets.flatMap(({ counts }) => counts.map(({ value }) => value)));
  return panels(
    sets.map(({ language, values, counts }, series) =>
      panel(
        series,
        languageName(language),
        values.length > 0 ? describe(values) : "no entries",
        histogram(counts, most),
      ),
    ),
  );
}

function coverage({ coverage: queries }: Manifest): Html {
  if (queries.length === 0) return section("Query coverage", "No search was made.");
  const rows = queries.map((query) => [
    query.query.replace(/ filename:.*/, ""),
    languageName(query.language),
    number(query.claimed),
    number(query.received),
    number(query.requests),
    completeness(query),
  ]);
  return section(
    "Query coverage",
    "GitHub's totals are estimates, and often run below what is received.",
    dataTable(["Phrase", "Language", "Claimed", "Received", "Pages", "Listing"], rows),
  );
}

/** A full bar is all of a language's entries, so sets of different sizes can be compared. */
function shares({ title, note, values, sets }: Breakdown): Html {
  const drawn = sets.map(({ language, total, counts }, series) => {
    const rows = values.map((label, at) => ({ label, value: counts[at] ?? 0 }));
    return panel(series, languageName(language), plural(total, "entry", "entries"), bars(rows, total));
  });
  return section(title, note, panels(drawn));
}

function kilobytes(bytes: number): string {
  return (bytes / 1000).toFixed(1);
}
