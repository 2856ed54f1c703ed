import { FakeGithub } from "./github.js";
import { prose, skill } from "./skills.js";

/** Starts a GitHub on which every check of `doctor` passes. */
export async function soundGithub() {
  const github = await FakeGithub.start({
    "a/en": { "SKILL.md": skill() },
    "a/de": { "SKILL.md": skill("de") },
    "a/ru": { "SKILL.md": skill("ru", { body: `Используй это. ${prose("ru")}` }) },
  });
  for (const n of [0, 1, 2, 3])
    github.add(`a/zh${n}`, { "SKILL.md": skill("zh", { body: `${n ? "## 技能" : ""}\n${prose("zh")}` }) });
  return github;
}
