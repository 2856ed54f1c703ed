import type { Case, CaseSet, Probe } from "./cases.js";

/** Authors say in so many words that a prompt is for another skill, as in "Should defer to the seo-audit skill". */
const HANDS_OVER =
  /\b(?:defers?|redirects?|routes?|hands? (?:off|over)|delegates?)(?: or \S+)?(?: (?:it|this|the user))? to(?: or \S+)?(?: the)? [`*/]*([\w-]+)/gi;
/** Further on, such words only name a skill that helps with a part. */
const OPENING_SENTENCES = 3;

/** Turns each case that should go to a sibling into a probe for that sibling, since the skill is right not to load on it. */
export function withSiblingCases({ cases, probes }: CaseSet, name: string, siblings: string[]): CaseSet {
  const stated = probes.map((probe): Probe => {
    const isForAnother = siblings.includes(probe.expected_skill ?? name);
    return isForAnother
      ? { ...probe, should_trigger: false }
      : { query: probe.query, should_trigger: probe.should_trigger };
  });
  const described = cases.flatMap((each): Probe[] => {
    const sibling = siblingIn(each, siblings);
    const isStated = stated.some(({ query }) => query === each.input.user_query);
    return sibling && !isStated
      ? [{ query: each.input.user_query, should_trigger: false, expected_skill: sibling }]
      : [];
  });
  const all = [...stated, ...described];
  const handedOver = new Set(all.filter(({ expected_skill }) => expected_skill).map(({ query }) => query));
  return { cases: cases.filter(({ input }) => !handedOver.has(input.user_query)), probes: all };
}

function siblingIn({ expected_results }: Case, siblings: string[]): string | undefined {
  const sentences = (expected_results.final_output?.expected_output ?? "")
    .split(/(?<=\.)\s+/)
    .slice(0, OPENING_SENTENCES);
  const affirmed = sentences.filter(
    (sentence) => !/\b(?:not|never|may|can|if)\b[^.]{0,20}\b(?:defer|redirect|route|hand|delegate)/i.test(sentence),
  );
  return [...affirmed.join(" ").matchAll(HANDS_OVER)]
    .map(([, named = ""]) => named)
    .find((named) => siblings.includes(named));
}
