import { compareText, groupBy, unique } from "../../support/collections.js";
import { kappa } from "../../support/statistics.js";
import type { Review } from "../schema.js";
import { withLatestAnswers } from "./latest.js";
import type { Judgement, Sheet } from "./record.js";

type Counts = Review["language"];
type Asked = "language" | "storage";

/** The reviewers' sheets, less each that only repeats another. They come in an order that imports cannot change. */
export function distinctSheets(record: Sheet[]): Sheet[] {
  const weight = ({ judgements, reviewer, by }: Sheet): number =>
    4 * judgements.length + 2 * Number(reviewer !== undefined) + Number(by !== "unstated");
  const fullestFirst = withLatestAnswers(record)
    .filter(({ resolves }) => !resolves)
    .sort((a, b) => weight(b) - weight(a) || compareText(JSON.stringify(a), JSON.stringify(b)));
  const repeats = (sheet: Sheet, other: Sheet): boolean => {
    if (sheet.of !== other.of || (sheet.reviewer ?? other.reviewer) !== other.reviewer) return false;
    if (![other.by, "unstated"].includes(sheet.by)) return false;
    const said = new Set(other.judgements.map((each) => JSON.stringify(each)));
    return sheet.judgements.every((each) => said.has(JSON.stringify(each)));
  };
  return fullestFirst.filter((sheet, at) => !fullestFirst.slice(0, at).some((other) => repeats(sheet, other)));
}

/** How often sheets confirm what they showed. A row counts once, and only if all who answered it confirm it. */
export function agreementOf(
  sheets: Sheet[],
): Required<Pick<Review, "language" | "storage" | "credit" | "topic" | "doubtful" | "byLanguage">> {
  const all = sheets.flatMap(({ judgements }) => judgements);
  const count = (judgements: Judgement[], questions: (Asked | "credit" | "topic")[]): Counts => {
    const rows = questions.flatMap((question) => {
      const answers = judgements.flatMap((each) => (each[question] ? { id: each.id, ...each[question] } : []));
      return [...groupBy(answers, ({ id }) => id).values()];
    });
    return { agreed: rows.filter((row) => row.every(({ saw, said }) => saw === said)).length, total: rows.length };
  };
  const figures = (own: Judgement[]): Record<Asked, Counts> => ({
    language: count(own, ["language"]),
    storage: count(own, ["storage"]),
  });
  const sampled = all.filter(({ sampledIn }) => sampledIn);
  const codes = unique(all.flatMap(({ sampledIn }) => sampledIn ?? [])).sort();
  return {
    ...figures(sampled),
    credit: count(sampled, ["credit"]),
    topic: count(sampled, ["topic"]),
    doubtful: count(
      all.filter(({ sampledIn }) => !sampledIn),
      ["language", "storage"],
    ),
    byLanguage: Object.fromEntries(
      codes.map((code) => [code, figures(all.filter(({ sampledIn }) => sampledIn === code))]),
    ),
  };
}

/** Cohen's kappa over the rows that two reviewers both answer, with every pair of reviewers pooled. */
export function kappaOf(sheets: Sheet[], question: Asked): number | null {
  const isOnePerson = (a: Sheet, b: Sheet): boolean =>
    a.reviewer !== undefined && a.reviewer === b.reviewer && !a.isTeam;
  const labelOf = (each: Judgement): string | undefined => each[question]?.said.split(" ")[0];
  const pairsOf = (a: Sheet, b: Sheet): [string, string][] => {
    const theirs = new Map(b.judgements.map((each) => [each.id, labelOf(each)]));
    return a.judgements.flatMap((each): [string, string][] => {
      const [first, second] = [labelOf(each), theirs.get(each.id)];
      return first && second ? [[first, second]] : [];
    });
  };
  const rivalsOf = (sheet: Sheet, at: number): Sheet[] =>
    sheets.slice(at + 1).filter((other) => other.of === sheet.of && !isOnePerson(sheet, other));
  return kappa(sheets.flatMap((sheet, at) => rivalsOf(sheet, at).flatMap((other) => pairsOf(sheet, other))));
}

/** What a datasheet says of the reviews. People's figures and a model's are never mixed. */
export function reviewsOf(record: Sheet[]): Review[] {
  const groups = [...groupBy(distinctSheets(record), ({ of, by }) => `${of} ${by}`)];
  return groups
    .sort(([a], [b]) => compareText(a, b))
    .map(([, sheets]) => {
      const [{ of, by }] = sheets;
      const reviewer =
        unique(sheets.flatMap((sheet) => sheet.reviewer ?? []))
          .sort()
          .join("; ") || undefined;
      const between = kappaOf(sheets, "language");
      return {
        of,
        by,
        reviewer,
        ...agreementOf(sheets),
        kappa: between === null ? undefined : Number(between.toFixed(3)),
      };
    });
}
