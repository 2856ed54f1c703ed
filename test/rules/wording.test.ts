import { describe, expect, test } from "vitest";
import { bansIn } from "../../dist/rules/license/statements.js";
import { allPhrases, sourceOf, TOPICS } from "../../dist/rules/wording.js";

describe.each(allPhrases())("$language $topic $id", (phrase) => {
  const pattern = new RegExp(sourceOf(phrase), "i");

  test("matches its examples, and not its counter-examples", () => {
    for (const example of phrase.matches) expect(example).toMatch(pattern);
    for (const example of phrase.not) expect(example).not.toMatch(pattern);
  });
});

test.each(TOPICS)("%s has a phrase", (topic) => {
  expect(allPhrases().filter((phrase) => phrase.topic === topic)).not.toEqual([]);
});

const banExamples = allPhrases()
  .filter(({ topic }) => ["ban", "nonCommercial", "rightsReserved"].includes(topic))
  .flatMap(({ matches }) => matches);

test.each(banExamples)("no prefilter hides the ban in %s", (example) => {
  const wrapped = example.replace(/ (?=\p{Ll})/gu, "\n");
  for (const written of [example, `**${example}**`, wrapped])
    expect(bansIn(`# Tidy\n\n## License\n\n${written}\n`, "skill"), written).toHaveLength(1);
});

test.each([
  ["under an underlined heading", "License\n-------\n\nCommercial use is prohibited.", 1],
  ["in a sentence right above a rule", "This skill may not be redistributed.\n---", 1],
  ["at the end of a very long paragraph", `${"Sort the parcels. ".repeat(400)}This skill may not be redistributed.`, 1],
  ["in a fence", "## License\n\n```\nCommercial use is prohibited.\n```", 0],
  [
    "under an underlined heading on another subject",
    "License\n=======\n\nMIT\n\nFindings\n========\n\nCommercial use is prohibited.",
    0,
  ],
])("a ban %s", (_, text, count) => expect(bansIn(text, "readme")).toHaveLength(count));
