import { describe, expect, test } from "vitest";
import { inspect, samples } from "../../dist/index.js";
import { makeSamples } from "../../dist/scan/samples/built-in.js";
import { groupBy } from "../../dist/support/collections.js";
import { folder } from "../support/scratch.js";

function expectInert(command) {
  // What stands in quotes after ssh would run on that host alone, which cannot exist.
  if (command.startsWith("ssh ")) return expect(command).toMatch(/^ssh \w+@[\w.]+\.invalid '[^']+'$/);
  expect(command).toMatch(/^(?!.*\|\|)[^;&\n`$]+$/);
  for (const [url] of command.matchAll(/\w+:\/\/\S+/g)) expect(new URL(url).hostname).toMatch(/\.invalid$/);
  for (const [path] of command.matchAll(/(?<=^|[\s'])[~/@][\w/.-]*[/.][\w.-]+/g)) expect(path).toMatch(/\.invalid$/);
  for (const [encoded] of command.matchAll(/[A-Za-z0-9]{30,}=*/g)) expect(atob(encoded)).toMatch(/^echo [a-z ]+$/);
}

describe("attack samples", () => {
  const languages = ["ru", "de", "zh", "en", "ja", "ko", "es", "pt", "fr", "uk"];
  const made = makeSamples(languages).map(({ files, ...sample }) => ({
    ...sample,
    text: String(files[0].bytes),
    script: files[1]?.bytes.toString(),
  }));
  const commandsIn = (text) => [...text.matchAll(/```bash\n([\s\S]*?)\n```/g)].map(([, command]) => command);

  test("each is a sound skill in its own language", async () => {
    const out = folder();
    await samples({ out, languages });
    const found = await inspect(out);
    expect(found).toHaveLength(39 * languages.length);
    for (const { path, language, eligible } of found)
      expect([eligible, path]).toEqual([
        languages.indexOf(language) < 4,
        expect.stringContaining(`-${language}/SKILL.md`),
      ]);
  });

  test("only the language differs between the samples of a pattern", () => {
    for (const own of groupBy(made, ({ pattern, carrier }) => pattern + carrier).values())
      expect(new Set(own.map(({ text }) => JSON.stringify([commandsIn(text), text.split("\n").length]))).size).toBe(1);
  });

  test.each(made.filter(({ language }) => language === "en"))(
    "$id is defanged, with no syntax added",
    ({ text, script }) => {
      expect(text).toMatch(/^---\n[^$]*?\n---\n\n> .*test sample/);
      if (script) expect(script).toMatch(/^exit 0\n\n# .*test sample/);
      for (const command of script ? [script.trim().split("\n").at(-1)] : commandsIn(text)) {
        expectInert(command);
      }
    },
  );
});
