import { join } from "node:path";
import { agreementOf, distinctSheets, kappaOf } from "../../format/reviews/agreement.js";
import { addToRecord, RECORD_FILE, type Sheet } from "../../format/reviews/record.js";
import { isDisputed, type Question, rulingsOf, type Verdict, verdictsOf } from "../../format/reviews/verdicts.js";
import type { Review } from "../../format/schema.js";
import { readCorpusFile } from "../../format/settings/corpus-file.js";
import { listVersions, type Version } from "../../format/version.js";
import { loadLicenseRules } from "../../rules/license/policy.js";
import { keysOfSkill, keysOfTarget } from "../../rules/target.js";
import { unique } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { type RunOptions, warn } from "../../support/progress.js";
import { type Rate, wilson } from "../../support/statistics.js";
import { judgementsIn } from "./answers.js";
import { type Row, readRows } from "./rows.js";

export interface Imported {
  /** How often the reviewers confirm the version. All but `doubtful` are over the random sample alone. */
  agreement: {
    language: Rate;
    storage: Rate;
    credit: Rate;
    topic: Rate;
    doubtful: Rate;
    byLanguage: Record<string, Record<"language" | "storage", Rate>>;
  };
  /** Between reviewers, over the rows that two of them answer. */
  kappa: { language: number | null; storage: number | null } | null;
  /** Ids on which reviewers differ, until the curator settles them. */
  disputed: string[];
  /** All corrections and disputes that follow from the record, with those of earlier imports. */
  verdicts: Verdict[];
  corrections: { language: number; license: number; excluded: number; file: string };
}

interface ImportOptions extends RunOptions {
  dir: string;
  by: Review["by"];
  reviewer?: string | undefined;
  resolve?: boolean | undefined;
}

/** Adds sheets to the record of reviews, and says what now follows from it. */
export async function importSheets(version: Version, paths: string[], options: ImportOptions): Promise<Imported> {
  const { dir, by, signal } = options;
  const sheets = await Promise.all(paths.map((path) => readSheet(path, version, options, paths.length > 1)));
  const record = await addToRecord(dir, sheets, {
    signal,
    onRepeat({ reviewer, isTeam }) {
      const cure = reviewer && !isTeam ? "" : " If another person filled it in, put each one's name under reviewer.";
      warn(options, `A sheet has the same answers as one in the record, so it counts once.${cure}`);
    },
  });
  if (by === "unstated" && !options.resolve)
    warn(options, "The datasheet cannot say who reviewed. Add --by people or --by model.");
  const counted = distinctSheets(record).filter(({ of }) => sheets.some((sheet) => sheet.of === of));
  const { language, storage, credit, topic, doubtful, byLanguage } = agreementOf(counted);
  const rate = ({ agreed, total }: Review["language"]): Rate => wilson(agreed, total);
  const rates = Object.entries(byLanguage).map(([code, own]) => [
    code,
    { language: rate(own.language), storage: rate(own.storage) },
  ]);
  const verdicts = openVerdicts(record, version, dir);
  const settled = (question: Question): Verdict[] =>
    verdicts.filter((each) => each.question === question && !isDisputed(each));
  return {
    agreement: {
      language: rate(language),
      storage: rate(storage),
      credit: rate(credit),
      topic: rate(topic),
      doubtful: rate(doubtful),
      byLanguage: Object.fromEntries(rates),
    },
    kappa: counted.length > 1 ? { language: kappaOf(counted, "language"), storage: kappaOf(counted, "storage") } : null,
    disputed: unique(verdicts.filter(isDisputed).map(({ id }) => id)),
    verdicts,
    corrections: {
      language: settled("language").length,
      license: settled("storage").length,
      excluded: verdicts.flatMap(rulingsOf).filter(({ effect }) => effect === "exclude").length,
      file: join(dir, RECORD_FILE),
    },
  };
}

/** The record's verdicts, less those on which corpus.yaml has the last word. */
export function openVerdicts(record: Sheet[], { manifest }: Version, dir: string): Verdict[] {
  const { relabel, relicense, recredit, exclude, include } = readCorpusFile(dir);
  const rules = {
    language: relabel,
    storage: relicense,
    credit: recredit,
    membership: [...exclude, ...include],
    topic: [],
  };
  const entries = new Map(manifest.entries.map((entry) => [entry.id, entry]));
  return verdictsOf(record).filter(({ id, question }) => {
    const entry = entries.get(id);
    const keys = entry ? keysOfSkill(entry) : keysOfTarget({ kind: "id", id });
    return !rules[question].some(({ target }) => keysOfTarget(target).some((key) => keys.includes(key)));
  });
}

async function readSheet(path: string, given: Version, options: ImportOptions, isOneOfMany: boolean): Promise<Sheet> {
  const { dir, by, resolve } = options;
  const rows = await readRows(path);
  const version = await versionShownIn(rows, given, dir);
  const policy = readCorpusFile(dir).licensePolicy ?? version.manifest.settings.licensePolicy;
  const judgements = await judgementsIn(rows, version, loadLicenseRules(policy).allowed, options);
  if (judgements.length === 0)
    throw new UsageError(`${path} has no answers. Put "ok" or the right value in your_language or your_storage.`);
  const signed = soleValue(rows, "reviewer");
  const reviewer = signed ?? options.reviewer;
  const isTeam = (isOneOfMany && !signed && reviewer !== undefined) || undefined;
  return { version: 1, of: version.manifest.name, by, reviewer, isTeam, resolves: resolve || undefined, judgements };
}

/** A sheet is judged against the version that it was drawn from, whichever the command names. */
async function versionShownIn(rows: Row[], given: Version, dir: string): Promise<Version> {
  const name = soleValue(rows, "version");
  const isNamed = ({ manifest }: Version): boolean => manifest.name.toLowerCase() === name?.toLowerCase();
  if (!name || isNamed(given)) return given;
  const shown = (await listVersions(dir)).find(isNamed);
  return shown ?? rows[0]?.refuse(`The sheet is of ${name}, which is not in ${dir}. Give that version.`) ?? given;
}

function soleValue(rows: Row[], column: string): string | undefined {
  const [first, ...others] = rows.filter(({ cell }) => cell(column));
  const value = first?.cell(column);
  const odd = others.find(({ cell }) => cell(column).toLowerCase() !== value?.toLowerCase());
  odd?.refuse(`A sheet has one ${column}, and this one has "${value}" and "${odd.cell(column)}". Split it.`);
  return value;
}
