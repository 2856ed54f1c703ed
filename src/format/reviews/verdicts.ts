import type { WrittenRuling } from "../../rules/rulings/ruling.js";
import { compareText, groupBy, unique } from "../../support/collections.js";
import { NO_REASON } from "../reasons.js";
import type { Review } from "../schema.js";
import type { CorpusFile } from "../settings/corpus-file.js";
import { creditSchema } from "../settings/corpus-file.js";
import { upgradeReviews } from "../upgrade.js";
import { reviewsOf } from "./agreement.js";
import { withLatestAnswers } from "./latest.js";
import type { Sheet } from "./record.js";
import { readRecord } from "./record.js";

// What follows from the record of reviews. The order of different reviewers' sheets changes nothing.

const QUESTIONS = ["language", "storage", "membership", "credit", "topic"] as const;
export type Question = (typeof QUESTIONS)[number];

/** One question on one text, on which someone has departed from what the sheet showed. */
export interface Verdict {
  id: string;
  blob: string;
  question: Question;
  licenseBlobs: string[] | undefined;
  /** More than one is a dispute. */
  answers: string[];
  reason: string;
  /** Some reviewer was shown it as a copy. */
  wasCopy: boolean;
}

export function verdictsOf(imported: Sheet[]): Verdict[] {
  const record = withLatestAnswers(imported);
  return QUESTIONS.flatMap((question) => {
    const votes = record.flatMap(({ judgements, resolves, by }) =>
      judgements.flatMap((each) => (each[question] ? { ...each, ...each[question], resolves, by } : [])),
    );
    const bySubject = groupBy(votes, ({ id, blob, licenseBlobs }) =>
      [id, blob, question === "storage" ? licenseBlobs : ""].join(),
    );
    const verdicts = [...bySubject.values()].flatMap((own): Verdict[] => {
      const departs = own.filter(({ saw, said }) => saw !== said);
      if (departs.length === 0) return [];
      const resolution = own.findLast(({ resolves }) => resolves);
      const counted = resolution ? [resolution] : own;
      const reasons = (resolution ? counted : departs).map(
        ({ reason = NO_REASON, by }) => `${reason} (${resolution ? "settling a dispute" : SOURCE[by]})`,
      );
      const [{ id, blob, licenseBlobs }] = own;
      const answers = unique(counted.map(({ said }) => said)).sort();
      const wasCopy = own.some(({ saw }) => saw.startsWith("copy"));
      return [{ id, blob, question, licenseBlobs, answers, wasCopy, reason: unique(reasons).sort().join("; ") }];
    });
    return verdicts.sort((a, b) =>
      compareText([a.id, a.blob, a.licenseBlobs].join(), [b.id, b.blob, b.licenseBlobs].join()),
    );
  });
}

const SOURCE = { people: "a reviewer", model: "a model's review", unstated: "a review" };

export function isDisputed({ answers }: Verdict): boolean {
  return answers.length > 1;
}

/** Returns the ruling that follows from a verdict, if any. A dispute changes nothing, except that it makes a copy a pointer. */
export function rulingsOf(verdict: Verdict): WrittenRuling[] {
  const { id, blob, question, licenseBlobs, answers, reason, wasCopy } = verdict;
  const ruling = { target: { kind: "id" as const, id }, reason, reviewed: blob };
  const pointer = { ...ruling, effect: "relicense" as const, storage: "pointer" as const };
  const answer = answers.join();
  if (isDisputed(verdict))
    return question === "storage" && wasCopy
      ? [{ ...pointer, reason: `Reviewers disagree, and that is not settled yet. ${reason}` }]
      : [];
  if (question === "topic") return [];
  if (question === "language") return [{ ...ruling, effect: "relabel", language: answer }];
  if (question === "membership") return answer === "out" ? [{ ...ruling, effect: "exclude" }] : [];
  if (question === "credit") {
    const credit = creditSchema.safeParse(answer).data;
    return credit ? [{ ...ruling, effect: "recredit", credit }] : [];
  }
  const license = /^copy (.+)/.exec(answer)?.[1];
  // An edit may add terms, so a copy needs another review after one. No change can make a pointer wrong.
  return [license ? { ...pointer, storage: "copy", license, blob, licenseBlobs } : pointer];
}

export function describeVerdict(verdict: Verdict): string {
  const { question, answers, reason } = verdict;
  const words: Record<string, string> = { in: "kept", out: "excluded" };
  const said = answers.map((answer) => words[answer] ?? answer.replace(/^copy /, "copy under "));
  if (isDisputed(verdict)) return `Reviewers differ, between ${said.join(" and ")}: ${reason}.`;
  return `${question === "membership" ? "It is" : `Its ${question} becomes`} ${said.join()}: ${reason}.`;
}

/** All that people have decided of a corpus, apart from removals: in corpus.yaml, and in the record of reviews. */
export async function curationOf(
  dir: string,
  file: CorpusFile,
): Promise<{ corrections: WrittenRuling[]; reviews: Review[]; reviewedTopics: Record<string, string> }> {
  const record = await readRecord(dir);
  const corrections: WrittenRuling[] = [
    ...file.prefer.map((target, rank) => ({ effect: "prefer" as const, target, rank })),
    ...file.include.map((rule) => ({ effect: "include" as const, ...rule })),
    ...file.exclude.map((rule) => ({ effect: "exclude" as const, ...rule })),
    ...file.relabel.map((rule) => ({ effect: "relabel" as const, ...rule })),
    ...file.relicense.map((rule) => ({ effect: "relicense" as const, ...rule })),
    ...file.recredit.map((rule) => ({ effect: "recredit" as const, ...rule })),
    ...verdictsOf(record).flatMap(rulingsOf),
  ];
  const topics = verdictsOf(record).filter((each) => each.question === "topic" && !isDisputed(each));
  const reviewedTopics = Object.fromEntries(topics.map(({ blob, answers }) => [blob, answers.join()]));
  return { corrections, reviews: upgradeReviews(file.reviews, reviewsOf(record)), reviewedTopics };
}
