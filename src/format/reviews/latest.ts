import type { Judgement, Sheet } from "./record.js";

/** Returns the name that a person's sheets share, or undefined if nothing shows who filled a sheet in. */
export function personOf({ reviewer, isTeam, resolves }: Sheet): string | undefined {
  return isTeam || resolves ? undefined : reviewer?.toLowerCase();
}

/** Returns the record without the answers that their own reviewer has since replaced. */
export function withLatestAnswers(record: Sheet[]): Sheet[] {
  const later = new Map<string, Judgement[]>();
  const newestFirst = record.toReversed().map((sheet) => {
    const person = personOf(sheet);
    if (person === undefined) return sheet;
    const judgements = sheet.judgements.map((own) => {
      const key = [person, own.id, own.blob].join();
      const newer = later.get(key) ?? [];
      later.set(key, [...newer, own]);
      return newer.reduce(withoutReplaced, own);
    });
    return {
      ...sheet,
      judgements: judgements.filter(
        (each) => each.language ?? each.storage ?? each.membership ?? each.credit ?? each.topic,
      ),
    };
  });
  return newestFirst.filter(({ judgements }) => judgements.length > 0).reverse();
}

/** A corrected row replaces all that the row said. A row that was drawn for another reason replaces only what it answers. */
function withoutReplaced(own: Judgement, newer: Judgement): Judgement {
  const isSameRow = own.sampledIn === newer.sampledIn && !newer.isNamed;
  const kept = <Question extends "language" | "storage" | "membership" | "credit" | "topic">(
    question: Question,
  ): Judgement[Question] => (isSameRow || newer[question] ? undefined : own[question]);
  return {
    ...own,
    language: kept("language"),
    storage: kept("storage"),
    membership: kept("membership"),
    credit: kept("credit"),
    topic: kept("topic"),
  };
}
