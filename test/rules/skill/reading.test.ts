import { describe, expect, test } from "vitest";
import { inspect } from "../../../dist/index.js";
import { folder } from "../../support/scratch.js";
import { prose, skill } from "../../support/skills.js";

const inspected = async (files, options) => {
  const all = await inspect(folder({ ".git/HEAD": "", "skills/s/SKILL.md": skill(), ...files }), options);
  return all.find(({ path }) => path.endsWith("skills/s/SKILL.md"));
};

describe("reading", () => {
  const russian = skill("ru", { body: `${prose("ru")}\n\nRun the report with the default settings.` });
  const encoded = (source, encoding) => {
    const pairs = !encoding.startsWith("windows")
      ? Array.from({ length: 0x7e00 }, (_, n) => [0x81 + (n >> 8), n & 0xff])
      : Array.from({ length: 128 }, (_, n) => [128 + n]);
    const decoder = new TextDecoder(encoding);
    const table = new Map(pairs.map((bytes) => [decoder.decode(new Uint8Array(bytes)), bytes]));
    return Buffer.from([...source].flatMap((each) => (each < "\x80" ? [each.charCodeAt(0)] : table.get(each))));
  };
  const japanese = skill("en", {
    body: "サーバーのログとアクセスをチェックして、タスクリストをアップデートします。\n".repeat(12),
  });
  // The same codes as in EUC-JP, less their high bit and between escapes.
  const escaped = encoded(japanese, "euc-jp")
    .toString("latin1")
    .replace(/[\x80-\xff]+/g, (run) => `\x1b$B${Buffer.from(run, "latin1").toString("ascii")}\x1b(B`);
  const misread = (source, encoding) => new TextDecoder(encoding).decode(Buffer.from(source), { stream: true });
  const padding = "It keeps the old name alive for commands that still call it by that name. ".repeat(6);
  test.each([
    [
      "Windows-1251",
      encoded(russian, "windows-1251"),
      { language: "ru", eligible: true, warnings: ["legacy-encoding"] },
    ],
    ["GBK", encoded(skill("zh", { body: prose("zh", 30) }), "gbk"), { language: "zh", eligible: true }],
    ["Shift_JIS full of katakana", encoded(japanese, "shift_jis"), { language: "ja", warnings: ["legacy-encoding"] }],
    ["ISO-2022-JP", escaped, { language: null, rejection: "garbled" }],
    ["Russian misread as Windows-1251", misread(russian, "windows-1251"), { rejection: "garbled" }],
    ["German misread as Windows-1252", misread(skill("de"), "windows-1252"), { rejection: "garbled" }],
    ["letters saved as question marks", russian.replace(/[а-яё]/gi, "?"), { rejection: "garbled" }],
    [
      "a comment on top",
      `<!--\n made by a script\n-->\n\n${skill()}`,
      { eligible: true, warnings: ["leading-comment", "loose-marker"] },
    ],
    [
      "a description that begins with #",
      skill().replace("description: ", "description: #1 way. "),
      { eligible: true, warnings: ["value-cut"] },
    ],
    [
      "a template",
      skill("de", { name: "skill-name", body: `${"[Hier den Schritt genau beschreiben]\n".repeat(12)}Fertig.` }),
      { rejection: "blank-template" },
    ],
    [
      "a stub",
      skill("en", { body: `This skill was renamed. Use \`/tidy-up\` instead.\n\n${padding}` }),
      { rejection: "moved-stub" },
    ],
    [
      "a wrapper",
      skill("en", { body: `Read ../../core/tidy/SKILL.md and follow it.\n\n${padding}` }),
      { rejection: "wrapper" },
    ],
    [
      "a skill that makes templates",
      skill("en", { name: "template", body: `${prose("en")}\n[Name of the customer]` }),
      { eligible: true },
    ],
  ])("%s", async (_, bytes, expected) =>
    expect(await inspected({ "skills/s/SKILL.md": bytes })).toMatchObject(expected),
  );
});
