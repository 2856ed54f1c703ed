import { compareText, groupBy, unique } from "../../support/collections.js";
import { NO_REASON } from "../reasons.js";
import { type Choice, creditSchema, type Recredit, type Relabel, type Relicense } from "../settings/corpus-file.js";
import { withLatestAnswers } from "./latest.js";
import type { Sheet } from "./record.js";

// What follows from the record of reviews. The order of different reviewers' sheets changes nothing.

export const QUESTIONS = ["language", "storage", "membership", "credit"] as const;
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

/** The verdicts as rules, which those of corpus.yaml overrule. */
export function rulesOf(verdicts: Verdict[]): {
  relabel: Relabel[];
  relicense: Relicense[];
  recredit: Recredit[];
  exclude: Choice[];
} {
  const on = (question: Question): Verdict[] => verdicts.filter((verdict) => verdict.question === question);
  const settled = (question: Question): Verdict[] => on(question).filter((verdict) => !isDisputed(verdict));
  const ruleOf = ({ id, blob, reason }: Verdict): Choice => ({
    target: { kind: "id", id },
    reason,
    isReviewed: true,
    madeFor: blob,
  });
  const relicenseOf = (verdict: Verdict): Relicense[] => {
    const { blob, licenseBlobs, answers, reason, wasCopy } = verdict;
    const rule = { ...ruleOf(verdict), reason };
    if (isDisputed(verdict))
      return wasCopy
        ? [{ ...rule, storage: "pointer", reason: `Reviewers disagree, and that is not settled yet. ${reason}` }]
        : [];
    const license = /^copy (.+)/.exec(answers.join())?.[1];
    // An edit may add terms, so a copy needs another review after one. No change can make a pointer wrong.
    return [license ? { ...rule, storage: "copy", license, blob, licenseBlobs } : { ...rule, storage: "pointer" }];
  };
  return {
    relabel: settled("language").map((each) => ({ ...ruleOf(each), language: each.answers.join() })),
    relicense: on("storage").flatMap(relicenseOf),
    recredit: settled("credit").flatMap((each) => {
      const credit = creditSchema.safeParse(each.answers.join()).data;
      return credit ? { ...ruleOf(each), credit } : [];
    }),
    exclude: settled("membership")
      .filter(({ answers }) => answers.includes("out"))
      .map(ruleOf),
  };
}

export function describeVerdict(verdict: Verdict): string {
  const { question, answers, reason } = verdict;
  const words: Record<string, string> = { in: "kept", out: "excluded" };
  const said = answers.map((answer) => words[answer] ?? answer.replace(/^copy /, "copy under "));
  if (isDisputed(verdict)) return `Reviewers differ, between ${said.join(" and ")}: ${reason}.`;
  return `${question === "membership" ? "It is" : `Its ${question} becomes`} ${said.join()}: ${reason}.`;
}
