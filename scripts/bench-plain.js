// The yardstick: the same job done the obvious way, with the usual libraries and one request after another.
import { execFileSync } from "node:child_process";
import { franc } from "franc";
import matter from "gray-matter";
import { remark } from "remark";

const PHRASES = [
  "навык",
  "используй",
  "когда пользователь",
  "verwende",
  "wenn der Benutzer",
  "Anleitung",
  "技能",
  "使用",
  "当用户",
  "Use this skill when",
  "Instructions",
  "Workflow",
];
const markdown = remark();
const textOf = (node) => (node.type === "text" ? node.value : (node.children ?? []).map(textOf).join(" "));

export function inspectPlainly(bytes) {
  const { data, content } = matter(bytes.toString(), {});
  return { name: data.name, language: franc(textOf(markdown.parse(content))), bytes: bytes.length };
}

async function* hitsOf(api) {
  for (const phrase of PHRASES) {
    for (let page = 1; page <= 10; page++) {
      const { items } = await api(
        `/search/code?${new URLSearchParams({ q: `"${phrase}" filename:SKILL.md`, per_page: 100, page })}`,
      );
      yield* items;
      if (items.length < 100) break;
    }
  }
}

/** This does less than a build does: it measures nothing again at the pin, and stores no package. */
export async function crawlPlainly(env, perLanguage) {
  const server = new URL(env.GITHUB_API_URL).origin;
  const api = async (path) =>
    (await fetch(env.GITHUB_API_URL + path, { headers: { authorization: `token ${env.GH_TOKEN}` } })).json();
  const skills = new Map();
  const facts = new Map();
  for await (const {
    path,
    repository: { id, full_name: repository },
  } of hitsOf(api)) {
    if (!facts.has(id)) facts.set(id, await api(`/repositories/${id}`));
    if (skills.has(`${id}/${path}`)) continue;
    const bytes = Buffer.from(await (await fetch(`${server}/raw/${repository}/HEAD/${path}`)).arrayBuffer());
    skills.set(`${id}/${path}`, { repository, ...inspectPlainly(bytes) });
  }
  const largestFirst = [...skills.values()].sort((a, b) => b.bytes - a.bytes);
  const chosen = ["rus", "deu", "cmn", "eng"].flatMap((code) =>
    largestFirst.filter(({ language }) => language === code).slice(0, perLanguage),
  );
  for (const repository of new Set(chosen.map((skill) => skill.repository)))
    execFileSync("git", ["ls-remote", `${server}/${repository}.git`, "HEAD"]);
}
