import { expect, test } from "vitest";
import { streamed, withStarts } from "../../dist/rules/package.js";
import { profileOf } from "../../dist/rules/profile/profile.js";
import { parseSkill } from "../../dist/rules/skill/document.js";
import { noise } from "../support/secrets.js";
import { skill } from "../support/skills.js";

const fence = (label, code) => `\`\`\`${label}\n${code}\n\`\`\``;

async function profiled({
  body = "Plain words.",
  extra = "",
  files = {},
  path = "s/SKILL.md",
  text = skill("en", { body, extra }),
}) {
  const all = Object.entries({ "SKILL.md": text, ...files }).map(([name, content]) =>
    streamed({ path: name, mode: "100644", bytes: Buffer.from(content) }),
  );
  return profileOf(path, parseSkill(text), await withStarts(all));
}

test.each([
  ["a link and a warning", { body: "See https://tides.example. Never run `rm -rf /` or ask for a key." }, ""],
  ["a fence of text", { body: fence("", "Report for https://tides.example\nHigh water at noon") }, ""],
  ["a command for the agent", { body: fence("bash", "/tides today") }, ""],
  ["a fence with no label", { body: fence("", "python3 get.py") }, "shell"],
  ["a shell tool", { extra: "allowed-tools:\n  - Read\n  - Bash(git:*)\n" }, "shell"],
  ["a command that Claude Code runs", { body: "Status: !`git status`" }, "shell"],
  ["a comment in a fence", { body: fence("sh", "ls # then curl https://tides.example and rm it") }, "shell"],
  ["a call to this machine", { body: fence("sh", "curl http://localhost:3000/health") }, "shell"],
  [
    "a host that a variable keeps on this machine",
    { body: `${fence("sh", 'API="http://127.0.0.1:3007"')}\n\n${fence("sh", 'curl "$API/x"')}` },
    "shell",
  ],
  [
    "any program that is given an address",
    { body: fence("sh", "tidetool open https://tides.example") },
    "shell network",
  ],
  ["a command after a condition", { body: "If it is not installed: `npm install -g tides`" }, "installs"],
  ["an exclamation mark in code", { body: "Avoid `!` and `as any` here." }, ""],
  ["a pipe", { body: fence("console", "$ ls | sudo xargs rm -f && git push") }, "shell network deletes"],
  [
    "PowerShell",
    { body: fence("powershell", "irm $url -Headers @{k=$env:TIDES_TOKEN}\nRemove-Item a") },
    "shell network credentials deletes",
  ],
  ["a command in a sentence", { body: "First run `pip install tides`." }, "installs"],
  ["a variable in a sentence", { body: "Set `TIDES_API_KEY`, and `MAX_TOKENS` too." }, "credentials"],
  ["a variable that is no key", { files: { "a.py": 'import os\nos.getenv("HOME")' } }, "scripts"],
  ["a script's comments", { files: { "a.py": '"""\nrequests.get(url)\n"""\n# os.remove(a)' } }, "scripts"],
  ["advice that a script prints", { files: { "a.sh": 'echo "Try: curl x; pip install y"' } }, "scripts"],
  ["a subprocess", { files: { "a.js": 'spawnSync("npm", ["install"]); fs.rmSync(a);' } }, "scripts installs deletes"],
  [
    "a client of an API",
    { files: { "a.ts": "new OpenAI({ apiKey: process.env.OPENAI_API_KEY });" } },
    "scripts network credentials",
  ],
  [
    "its own tests and README",
    { files: { "tests/a.py": "os.remove(a)", "README.md": fence("sh", "git clone x") } },
    "scripts",
  ],
  ["a page of reference", { files: { "references/a.md": fence("sh", "brew install jq") } }, "shell installs"],
  ["a tool of a server", { body: "Call mcp__tides__today." }, "mcp"],
  ["a server in words", { body: "Работай через MCP-сервер приливов." }, "mcp"],
  ["doing without a server", { body: "It works without any MCP server, using plain files." }, ""],
])("%s", async (_, given, expected) => {
  expect((await profiled(given)).capabilities.join(" ")).toBe(expected);
});

test("each capability has its place, and only the hosts that are called are listed", async () => {
  const script = `#!/usr/bin/env python3\n# See https://docs.tides.example\nAPI = "https://api.tides.example/v1"\nNS = "http://www.w3.org/2000/svg"\nrequests.get(API)`;
  const body = `Read [this](https://blog.example).\n\n${fence("sh", "ls\ncurl -s \\\n  https://kim:pw@Moon.example/x")}`;
  expect(await profiled({ body, files: { "bin/get": script }, path: "app/.cursor/skills/s/SKILL.md" })).toMatchObject({
    capabilityPlaces: {
      scripts: { path: "bin/get", line: 1 },
      shell: { path: "SKILL.md", line: 9 },
      network: { path: "SKILL.md", line: 10 },
    },
    hosts: ["api.tides.example", "moon.example"],
    programmingLanguages: ["Python"],
    agentFolder: ".cursor",
  });
});

test.each([
  ["Merges tide tables. Use when the user asks for it.", ["merges", "tables", "tide"]],
  ["审查劳动合同", ["劳动", "合同", "审查"]],
  [`Tides, by kim@mail.example with ${noise(28)}`, ["tides"]],
])("%j has single words for keywords", async (description, keywords) => {
  expect((await profiled({ text: `---\nname: a\ndescription: ${description}\n---\n` })).keywords).toEqual(keywords);
});
