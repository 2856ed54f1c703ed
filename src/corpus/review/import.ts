import { basename } from "node:path";
import { type Document, isSeq } from "yaml";
import type { Review } from "../../format/schema.js";
import { corpusFilePath, editCorpusFile } from "../../format/settings/corpus-file.js";
import type { Version } from "../../format/version.js";
import { formatTarget, type Target } from "../../rules/target.js";
import { groupBy } from "../../support/collections.js";
import type { RunOptions } from "../../support/progress.js";
import { kappa, type Rate, wilson } from "../../support/statistics.js";
import { type Answer, readAnswers } from "./answers.js";

export interface Imported {
  /** How often the reviewers confirm the rules. `language` and `storage` are over the random sample alone. */
  agreement: { language: Rate; storage: Rate; doubtful: Rate };
  /** Between two sheets, over the rows that both answer. */
  kappa: { language: number | null; storage: number | null } | null;
  /** Ids on which two sheets differ. They count against agreement, and correct nothing. */
  disputed: string[];
  corrections: { language: number; license: number; file: string };
}

interface ImportOptions extends RunOptions {
  dir: string;
  by: Review["by"];
  reviewer?: string | undefined;
}

type Question = "language" | "storage";

/** Reads sheets back, and writes their figures and corrections into corpus.yaml. */
export async function importSheets(
  version: Version,
  sheets: string[],
  { dir, by, reviewer, onProgress }: ImportOptions,
): Promise<Imported> {
  const answers = await Promise.all(sheets.map((sheet) => readAnswers(sheet, version)));
  const rows = [...groupBy(answers.flat(), ({ item }) => item.id).values()];
  const answered = (question: Question): Answer[][] =>
    rows.map((row) => row.filter((answer) => answer[question])).filter((row) => row.length > 0);
  const confirms = (question: Question, isSample: boolean): boolean[] =>
    answered(question)
      .filter(([first]) => first?.isSample === isSample)
      .map((row) => row.every((answer) => !corrects(answer, question)));
  const rate = (marks: boolean[]): Rate => wilson(marks.filter(Boolean).length, marks.length);
  const agreement = {
    language: rate(confirms("language", true)),
    storage: rate(confirms("storage", true)),
    doubtful: rate([...confirms("language", false), ...confirms("storage", false)]),
  };
  const kappaOf = (question: Question): number | null =>
    kappa(answered(question).flatMap(([a, b]) => (a && b ? [[a[question] ?? "", b[question] ?? ""]] : [])));
  const kappas = sheets.length === 2 ? { language: kappaOf("language"), storage: kappaOf("storage") } : null;
  const isSettled = ([a, b = a]: Answer[], question: Question): boolean =>
    a?.[question] === b?.[question] && (question === "language" || a?.license === b?.license);
  const [relabels = [], relicenses = []] = (["language", "storage"] as const).map((question) =>
    answered(question).flatMap((row) =>
      isSettled(row, question) ? row.slice(0, 1).filter((answer) => corrects(answer, question)) : [],
    ),
  );
  const disputed = rows.filter((row) =>
    (["language", "storage"] as const).some(
      (question) =>
        !isSettled(
          row.filter((each) => each[question]),
          question,
        ),
    ),
  );

  const counts = ({ count, total }: Rate): Review["language"] => ({ agreed: count, total });
  const record = {
    of: version.manifest.name,
    sheet: sheets.map((sheet) => basename(sheet)).join(" "),
    by,
    reviewer,
    language: counts(agreement.language),
    storage: counts(agreement.storage),
    doubtful: counts(agreement.doubtful),
    kappa: typeof kappas?.language === "number" ? Number(kappas.language.toFixed(3)) : undefined,
  };
  await editCorpusFile(dir, (document, file) => {
    // A newer answer replaces what an earlier import wrote, and takes it back if it now confirms the rules.
    const isAnswered = (question: Question) => {
      const texts = new Set(answered(question).map(([first]) => `${first?.item.id} ${first?.item.blob}`));
      const ids = new Set((question === "language" ? relabels : relicenses).map(({ item }) => item.id));
      const isInForce = (id: string): boolean => isCorrected(version, id, question);
      return ({ target, blob }: { target: Target; blob?: string | undefined }): boolean => {
        const id = formatTarget(target);
        return ids.has(id) || (texts.has(`${id} ${blob}`) && !isInForce(id));
      };
    };
    replaceIn(document, "relabel", file.relabel.map(isAnswered("language")), relabels.map(relabelOf));
    replaceIn(document, "relicense", file.relicense.map(isAnswered("storage")), relicenses.map(relicenseOf));
    const sheetNames = record.sheet.split(" ");
    const isSameReview = ({ of, sheet = "" }: { of: string; sheet?: string | undefined }): boolean =>
      of === record.of && sheet.split(" ").every((name) => sheetNames.includes(name));
    replaceIn(document, "reviews", file.reviews.map(isSameReview), [record]);
  });
  if (by === "unstated")
    onProgress?.({ type: "warning", message: "The datasheet cannot say who reviewed. Add --by people or --by model." });
  return {
    agreement,
    kappa: kappas,
    disputed: disputed.map(([{ item }]) => item.id),
    corrections: { language: relabels.length, license: relicenses.length, file: corpusFilePath(dir) },
  };
}

function corrects({ item, language, reason }: Answer, question: Question): boolean {
  return question === "language" ? language !== item.language : reason !== undefined;
}

/** Whether the version's label is already a correction's, so that confirming it confirms the correction. */
function isCorrected({ manifest }: Version, id: string, question: Question): boolean {
  const entry = manifest.entries.find((each) => each.id === id);
  if (!entry) return (manifest.corrections?.language ?? 0) > 0;
  return question === "language" ? entry.languageEvidence.basis === "curator" : entry.license.correction !== undefined;
}

function relabelOf({ item, language }: Answer): object {
  return { target: item.id, blob: item.blob, language };
}

function relicenseOf({ item, storage, license, reason }: Answer): object {
  // A pointer needs no licence, so a change of licence files cannot make it wrong.
  const licenseBlobs = storage === "copy" && "license" in item ? item.license.files.map(({ blob }) => blob) : undefined;
  return { target: item.id, blob: item.blob, licenseBlobs, storage, license, reason };
}

function replaceIn(document: Document, key: string, isReplaced: boolean[], added: object[]): void {
  if (added.length > 0 && !isSeq(document.get(key))) document.set(key, document.createNode([]));
  const list = document.get(key);
  if (!isSeq(list)) return;
  list.items = [...list.items.filter((_, at) => !isReplaced[at]), ...added.map((item) => document.createNode(item))];
  list.flow = false;
}
