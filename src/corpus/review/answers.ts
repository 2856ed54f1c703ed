import { stripVTControlCharacters } from "node:util";
import { languageName } from "../../format/export/facts.js";
import { describeLicense } from "../../format/reasons.js";
import type { Judgement } from "../../format/reviews/record.js";
import type { Candidate, Entry } from "../../format/schema.js";
import { creditSchema } from "../../format/settings/corpus-file.js";
import { readCandidates, type Version } from "../../format/version.js";
import { ID_PATTERN } from "../../rules/identity.js";
import { allowedChoice, toExpression } from "../../rules/license/spdx.js";
import { SKILL_TOPICS } from "../../rules/profile/topics.js";
import { formatTarget } from "../../rules/target.js";
import { compareText } from "../../support/collections.js";
import { type RunOptions, warn } from "../../support/progress.js";
import { plural } from "../../support/text.js";
import { DOUBTS } from "./doubts.js";
import type { Row } from "./rows.js";
import { ANSWER_COLUMNS, DISPUTED, NAMED, SAMPLE } from "./sheet.js";

type Item = Entry | Candidate;

const AGREES = /^(?:ok|yes|y|true|correct|same|✓)$/;
const NO_LANGUAGE = ["mixed", "other", "none"];

/** The judgements in a sheet's rows, by id. `allowed` are the licences that the next build may copy under. */
export async function judgementsIn(
  rows: Row[],
  version: Version,
  allowed: ReadonlySet<string>,
  options: RunOptions,
): Promise<Judgement[]> {
  const { name, tombstones, revision } = version.manifest;
  const items = await itemsIn(rows, version);
  const judgements = new Map<string, Judgement>();
  // A redaction leaves a tombstone for an entry, and nothing at all for any other candidate.
  const isRedacted = ({ cell }: Row): boolean => {
    const id = cell("id").toLowerCase();
    const wasCandidate =
      revision > 1 && !items.has(id) && ID_PATTERN.test(id) && !cell("storage") && cell("blob") !== "";
    return wasCandidate || tombstones.some((each) => each.id === id);
  };
  const skipped = rows.filter(isRedacted);
  if (skipped.length > 0)
    warn(
      options,
      `Skipped ${plural(skipped.length, "row")} whose skill was redacted from ${name} after the sheet was drawn.`,
    );
  for (const row of rows.filter((each) => !skipped.includes(each))) {
    const found = items.get(row.cell("id").toLowerCase());
    if (found) requireAsShown(row, found, name);
    if (!ANSWER_COLUMNS.some(row.cell)) continue;
    const item = found ?? row.refuse(noSuchText(row, name));
    const judgement = judgementIn(row, item, allowed);
    if (JSON.stringify(judgements.get(item.id) ?? judgement) !== JSON.stringify(judgement))
      row.refuse(`${item.id} has another answer in an earlier row. Keep one of them.`);
    judgements.set(item.id, judgement);
  }
  return [...judgements.values()].sort((a, b) => compareText(a.id, b.id));
}

async function itemsIn(rows: Row[], version: Version): Promise<Map<string, Item>> {
  const items = new Map<string, Item>(version.manifest.entries.map((entry) => [entry.id, entry]));
  const wanted = new Set(rows.map(({ cell }) => cell("id").toLowerCase()).filter((id) => !items.has(id)));
  if (wanted.size > 0)
    for await (const each of readCandidates(version)) if (wanted.has(each.id)) items.set(each.id, each);
  return items;
}

function noSuchText({ cell }: Row, version: string): string {
  return `${version} has no such text as "${cell("id")}". Give the version that the sheet was made from.`;
}

/** An `ok` confirms what stood beside it, so that must be what the version says. */
function requireAsShown(row: Row, item: Item, version: string): void {
  const blob = row.cell("blob").toLowerCase();
  if (/^[0-9a-f]{40,}$/.test(blob) && blob !== item.blob) row.refuse(noSuchText(row, version));
  const entry = "storage" in item ? item : undefined;
  for (const [column, value] of Object.entries({
    language: item.language,
    storage: entry?.storage,
    license: entry?.license.spdx,
    topic: entry?.topic,
  })) {
    const shown = row.cell(column);
    if (shown && shown.toLowerCase() !== value?.toLowerCase())
      row.refuse(
        `Under ${column} it has "${shown}", and ${version} has "${value ?? ""}". Put a correction in your_${column}, or give the version that the sheet was made from.`,
      );
  }
}

function judgementIn(row: Row, item: Item, allowed: ReadonlySet<string>): Judgement {
  const { cell, refuse } = row;
  const why: string[] =
    cell("why")
      .normalize("NFKC")
      .toLowerCase()
      .match(/[a-z-]+/g) ?? [];
  if (![SAMPLE, DISPUTED, NAMED, ...DOUBTS].some((word) => why.includes(word)))
    refuse(`"${cell("why")}" is not what the sheet had under why, so the row cannot be counted. Put that back.`);
  const answers = {
    language: languageIn(row, item),
    storage: storageIn(row, item, allowed),
    membership: membershipIn(row),
    credit: creditIn(row, item),
    topic: topicIn(row, item),
  };
  if (!Object.values(answers).some(Boolean))
    refuse(
      "It has a reason and no answer. Fill in your_language, your_storage, your_exclude or your_credit, or empty the reason.",
    );
  return {
    id: item.id,
    blob: item.blob,
    sampledIn: why.includes(SAMPLE) ? (item.language ?? undefined) : undefined,
    isNamed: why.includes(NAMED) || why.includes(DISPUTED) || undefined,
    ...answers,
    licenseBlobs: "storage" in item ? item.license.files.map(({ blob }) => blob).sort() : undefined,
    reason:
      stripVTControlCharacters(cell("your_reason"))
        .replace(/[\s\p{Cc}]+/gu, " ")
        .trim() || undefined,
  };
}

function languageIn({ cell, refuse }: Row, item: Item): Judgement["language"] {
  const written = cell("your_language").toLowerCase();
  const saw = item.language ?? "none";
  if (!written) return undefined;
  if (AGREES.test(written)) return { saw, said: saw };
  if (written === "no") refuse('"no" could be Norwegian or a denial. Write the right language\'s name or code.');
  if (written === "na")
    refuse('"NA" could be Nauruan or no answer. Leave the cell empty, or write the language\'s name.');
  if (NO_LANGUAGE.includes(written)) return { saw, said: written };
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  const known = codes.filter((code) => languageName(code) !== code && new Intl.Locale(code).language === code);
  const said = known.find((code) => code === written.split(/[-_]/)[0] || languageName(code).toLowerCase() === written);
  return {
    saw,
    said: said ?? refuse(`"${written}" is no language. Write ok, a code such as de, ${NO_LANGUAGE.join(", ")}.`),
  };
}

function storageIn(row: Row, item: Item, allowed: ReadonlySet<string>): Judgement["storage"] {
  const { cell, refuse } = row;
  const written = cell("your_storage").toLowerCase();
  if (!written) return cell("your_license") ? refuse("your_license needs copy or pointer in your_storage.") : undefined;
  if (!("storage" in item))
    return AGREES.test(written)
      ? undefined
      : refuse("This file is no entry, so it has no licence decision to correct.");
  const storage = AGREES.test(written) ? item.storage : written;
  if (storage !== "copy" && storage !== "pointer") refuse(`your_storage is ok, copy or pointer, not "${written}".`);
  const saw = item.storage === "copy" ? `copy ${item.license.spdx}` : "pointer";
  const said = storage === "copy" ? `copy ${licenseIn(row, item, allowed)}` : "pointer";
  if (said !== saw && !cell("your_reason")) refuse("A corrected licence decision needs your_reason.");
  return { saw, said };
}

function licenseIn({ cell, refuse }: Row, { license, storage }: Entry, allowed: ReadonlySet<string>): string {
  const named = AGREES.test(cell("your_license").toLowerCase()) ? "" : cell("your_license");
  const said = named
    ? (toExpression(named) ?? refuse(`"${named}" is no SPDX id. Write one such as MIT or Apache-2.0.`))
    : (license.spdx ?? refuse("A copy needs its licence in your_license."));
  if (storage === "copy" && said === license.spdx) return said;
  if (["holds-secret", "on-request"].includes(license.reason))
    refuse(`No review can make this a copy, since ${describeLicense({ license })}.`);
  if (!allowedChoice(said, allowed))
    refuse(`This corpus's licence policy allows no copy under ${said}. Make it a pointer.`);
  return said;
}

function creditIn({ cell, refuse }: Row, { id, provenance }: Item): Judgement["credit"] {
  const written = cell("your_credit");
  const saw = `as shown: ${provenance?.upstream ?? provenance?.kind ?? "unknown"}`;
  if (!written) return undefined;
  if (AGREES.test(written.toLowerCase())) return { saw, said: saw };
  const credit = creditSchema.safeParse(written).data;
  if (!credit)
    return refuse(
      `your_credit is ok, own, unknown, borrowed, unrelated, or the original's id or repository, not "${written}".`,
    );
  const said = typeof credit === "string" ? credit : formatTarget(credit);
  if (said === provenance?.kind || said.toLowerCase() === provenance?.upstream?.toLowerCase())
    return { saw, said: saw };
  if (!cell("your_reason")) refuse("A corrected credit needs your_reason.");
  return said === id ? refuse("A skill cannot be its own original. Write own.") : { saw, said };
}

function topicIn({ cell, refuse }: Row, item: Item): Judgement["topic"] {
  const written = cell("your_topic").toLowerCase();
  if (!written) return undefined;
  const saw = ("storage" in item && item.topic) || refuse("This skill has no topic to check. Run describe first.");
  const said = AGREES.test(written) ? saw : SKILL_TOPICS.find((topic) => topic === written);
  return { saw, said: said ?? refuse(`your_topic is ok or one of ${SKILL_TOPICS.join(", ")}, not "${written}".`) };
}

function membershipIn({ cell, refuse }: Row): Judgement["membership"] {
  const written = cell("your_exclude").toLowerCase();
  if (!written) return undefined;
  if (/^(?:no|n|false|0|keep)$/.test(written)) return { saw: "in", said: "in" };
  if (!/^(?:yes|y|true|1|x|exclude|✓)$/.test(written)) refuse(`your_exclude is yes or no, not "${written}".`);
  if (!cell("your_reason")) refuse("An exclusion needs your_reason.");
  return { saw: "in", said: "out" };
}
