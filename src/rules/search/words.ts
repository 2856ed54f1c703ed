// This module imports nothing, because report.html runs it in the browser as it is.

const RUN = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:\+\+|#)?/gu;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;
/** Any one Chinese character but those that are words of grammar. */
const PIECE =
  /^(?![的了和与與及或在把从從对對是为為用将將给給到时時当當我你请請帮幫个個一等中也都不并並按向要会會可能])\p{Script=Han}$/u;
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

export function isUnspaced(text: string): boolean {
  return UNSPACED.test(text);
}

/** Splits a text into words in lower case, also where its script has no spaces. */
export function wordsIn(text: string): string[] {
  const runs = text.normalize("NFKC").toLowerCase().match(RUN) ?? [];
  return runs.flatMap((run) => (isUnspaced(run) ? segmentsOf(run) : run));
}

/** The segmenter splits a name that it does not know, such as 飞书, into single characters. They are joined again. */
function segmentsOf(run: string): string[] {
  const words: string[] = [];
  let isJoining = false;
  for (const { segment } of segmenter.segment(run)) {
    const isPiece = PIECE.test(segment);
    words.push(isPiece && isJoining ? words.pop() + segment : segment);
    isJoining = isPiece;
  }
  return words;
}
