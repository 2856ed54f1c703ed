// This module imports nothing, because report.html runs it in the browser as it is.

const RUN = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:\+\+|#)?/gu;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

export function isUnspaced(text: string): boolean {
  return UNSPACED.test(text);
}

/** Splits a text into words in lower case, also where its script has no spaces. */
export function wordsIn(text: string): string[] {
  const runs = text.normalize("NFKC").toLowerCase().match(RUN) ?? [];
  return runs.flatMap((run) => (isUnspaced(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : run));
}
