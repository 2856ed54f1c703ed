export interface Judgement {
  ok: boolean;
  detail: string;
}

/** The index may lag behind a file, or match it by its path, so not every hit need hold the phrase. */
const MIN_HOLDING_SHARE = 0.8;
/** With fewer hits than this, it may be chance that the phrase stands alone in all of them. */
const MIN_TO_TELL_RUNS = 3;

/** Whether a search matched a phrase as a crawl assumes, judged from the texts of its hits. */
export function judgeMatching(phrase: string, texts: string[]): Judgement {
  const words = phrase.toLowerCase().split(" ").join("[^\\p{L}\\p{N}]+");
  const holding = texts.map((text) => text.toLowerCase()).filter((text) => new RegExp(words, "u").test(text));
  const seen = `"${phrase}" is in ${holding.length} of ${texts.length} downloaded hits`;
  if (holding.length < MIN_HOLDING_SHARE * texts.length)
    return {
      ok: false,
      detail: `${seen}. The search matches something else, so a crawl spends its hits on other skills.`,
    };
  if (!/\p{Script=Han}/u.test(phrase)) return { ok: true, detail: `${seen}. The phrase finds what it should.` };

  const wholeRun = new RegExp(`(?<![\\p{L}\\p{N}])${words}(?![\\p{L}\\p{N}])`, "u");
  const onlyInside = holding.filter((text) => !wholeRun.test(text)).length;
  if (onlyInside > 0)
    return {
      ok: true,
      detail: `${seen}, in ${onlyInside} only inside a longer run of characters. Words are found within sentences.`,
    };
  if (holding.length < MIN_TO_TELL_RUNS)
    return { ok: true, detail: `${seen}. That is too few to tell whether words are found within sentences.` };
  return {
    ok: false,
    detail: `${seen}, and stands alone in all of them. Only whole runs of characters match, so a crawl finds fewer Chinese skills, and falls back on reserve phrases when a phrase finds none.`,
  };
}
