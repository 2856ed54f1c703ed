import fc from "fast-check";
import { remark } from "remark";
import { describe, expect, test } from "vitest";
import { loadRules } from "../../../dist/format/settings/rules.js";
import { DEFAULT_LIMITS } from "../../../dist/rules/limits.js";
import { measureInTime } from "../../../dist/rules/skill/deadline.js";
import { fingerprintOf, similarity } from "../../../dist/rules/skill/fingerprint.js";
import { readMarkdown } from "../../../dist/rules/skill/markdown.js";
import { measure } from "../../../dist/rules/skill/measure.js";
import { extractProse, removeFences } from "../../../dist/rules/skill/prose.js";
import { folder } from "../../support/scratch.js";
import { prose, skill } from "../../support/skills.js";

const rulesFor = (profile) =>
  loadRules({ dir: folder(), languages: [], profile, licensePolicy: "open", limits: DEFAULT_LIMITS }).measure;
const rules = rulesFor("default");
const published = rulesFor("skillverdict");
const read = (content, using = rules) => measure(Buffer.from(content), using);
const languageOf = (body, using = rules) => read(skill("en", { body }), using).language;

describe("a file as people save it gives the same result as the clean one", () => {
  const clean = skill("de", { name: "größe", extra: "license: MIT\n" });
  const utf16 = Buffer.from(clean, "utf16le");

  test.each([
    ["a byte order mark", `\ufeff${clean}`, ["byte-order-mark"]],
    ["UTF-16", Buffer.concat([Buffer.from([0xff, 0xfe]), utf16]), ["utf-16", "byte-order-mark"]],
    [
      "big-endian UTF-16",
      Buffer.concat([Buffer.from([0xfe, 0xff]), Buffer.from(utf16).swap16()]),
      ["utf-16", "byte-order-mark"],
    ],
    ["Latin-1", Buffer.from(clean, "latin1"), ["legacy-encoding"]],
    ["CRLF", clean.replaceAll("\n", "\r\n"), ["crlf"]],
    ["CR alone", clean.replaceAll("\n", "\r"), ["crlf"]],
    ["decomposed accents", clean.normalize("NFD"), ["decomposed-accents"]],
    ["blank lines first", `\n \n${clean}`, ["loose-marker"]],
    ["spaces after the markers", clean.replaceAll("---\n", "--- \t\n"), ["loose-marker"]],
    ["an unquoted colon", clean.replace("Ordnen.", "Ordnen: schnell"), ["invalid-yaml"]],
    ["an unquoted bracket", clean.replace("license:", "hint: [Ort] oder Zahl\nlicense:"), ["invalid-yaml"]],
    ["a description that opens with a quote", clean.replace("description: ", 'description: "Neu" '), ["invalid-yaml"]],
    ["a tab for indentation", clean.replace("license:", "metadata:\n\tauthor: x\nlicense:"), ["invalid-yaml"]],
    ["a repeated key", clean.replace("license:", "name: größe\nlicense:"), ["repeated-key"]],
    ["dashes in a value", clean.replace("Ordnen.", "Ordnen --- oder nicht"), []],
    ["a folded description", clean.replace("description: ", "description: >-\n  "), []],
  ])("%s", (_, content, warnings) => {
    expect(read(clean)).toMatchObject({
      name: "größe",
      language: "de",
      licenses: ["MIT"],
      problem: null,
      warnings: [],
    });
    expect(read(content)).toEqual({ ...read(clean), bytes: Buffer.from(content).length, warnings });
  });
});

test.each([
  ["a run of broken bytes", Buffer.concat([Buffer.from(skill("ru")), Buffer.alloc(4, 0xff)]), "unreadable"],
  [
    "an encoding that is taken for Latin-1",
    skill("en", { body: "Ðàáîòà ñ ôàéëàìè è ïàïêàìè. ".repeat(20) }),
    "garbled",
  ],
])("%s is rejected, and gets no language", (_, content, problem) => {
  expect(read(content)).toMatchObject({ problem, language: null });
});

describe("frontmatter", () => {
  test.each([
    ["none", "Just text.\n", "no-frontmatter"],
    ["never closed", "---\nname: a\ndescription: b\n", "no-frontmatter"],
    ["a script", '---js\n{ name: (globalThis.ran = "a"), description: "b" }\n---\n', "no-frontmatter"],
    ["no name", "---\ndescription: b\n---\n", "no-name"],
    ["a null name", "---\nname: ~\ndescription: b\n---\n", "no-name"],
    ["an empty description", '---\nname: a\ndescription: ""\n---\n', "no-description"],
    ["a nested name only", "---\nmetadata:\n  name: a\ndescription: b\n---\n", "no-name"],
    ["over the limit", `---\nname: a\ndescription: ${"b".repeat(70_000)}\n---\n`, "frontmatter-too-large"],
    ["an LFS pointer", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "lfs-pointer"],
    ["a link's target", "../../core/SKILL.md", "symlink"],
    ["a file over the limit", "a\n".repeat(600_000), "too-large"],
  ])("%s", (_, content, problem) => {
    expect(read(content).problem).toBe(problem);
    expect(globalThis.ran).toBeUndefined();
  });

  test("a number as a name is kept as written", () => {
    expect(read(skill("en", { name: "007" }))).toMatchObject({
      name: "007",
      problem: null,
      warnings: ["value-not-text"],
    });
  });

  test("a repeated licence keeps both values", () => {
    expect(read(skill("en", { extra: "license: Proprietary\nlicense: MIT\n" })).licenses).toEqual([
      "Proprietary",
      "MIT",
    ]);
  });

  test("aliases are not expanded", () => {
    const levels = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}, *k${n}]\n`).join("");
    expect(read(skill("en", { extra: `k0: &k0 x\n${levels}` }))).toMatchObject({ name: "tidy", problem: null });
  });

  test("the reader never throws", () => {
    const pieces = fc.constantFrom(
      "---\n",
      "name:",
      "description: ",
      "license: ",
      "[",
      "{",
      "'",
      '"',
      "\n",
      "  ",
      "- ",
      "? ",
      "&a ",
      "*a",
      "!!js/x ",
      "|",
      "\ufeff",
      "é",
      "```",
      "<a>",
    );
    const yamlish = fc.array(pieces, { maxLength: 40 }).map((parts) => Buffer.from(`---\n${parts.join("")}\n---\n`));
    fc.assert(
      fc.property(
        fc.oneof(fc.uint8Array({ maxLength: 300 }), yamlish),
        (bytes) => measure(bytes, rules).bytes === bytes.length,
      ),
      { numRuns: 1500 },
    );
  });

  test("a file that stalls the parser is rejected at the deadline", () => {
    const nested = Array.from({ length: 700 }, (_, depth) => `${"  ".repeat(depth)}- a`).join("\n");
    expect(measureInTime(Buffer.from(skill("en", { body: nested })), { ...rules, parseSeconds: 0.001 }).problem).toBe(
      "parse-timeout",
    );
    expect(measureInTime(Buffer.from(skill()), rules).problem).toBeNull();
  });
});

describe("prose", () => {
  test.each([
    ["backticks", "```js\ncode\n```\nkept", true],
    ["tildes", "~~~\ncode\n~~~\nkept", true],
    ["a fence in a fence", "````md\n```js\ncode\n```\ncode\n````\nkept", true],
    ["a fence in a list", "1. kept\n\n   ```\n   code\n   ```", true],
    ["a fence in a quote", "> ```\n> code\n> ```\n\nkept", true],
    ["an unclosed fence", "kept\n```\ncode\n\ncode", true],
    ["a fence right under a tag", "<example>\n```js\ncode\n\ncode\n```\n</example>\nkept", true],
    ["an indented fence under a tag", "<steps>\n    kept\n    ~~~\n    code\n    ~~~\n</steps>", true],
    ["text between tags", '<rule kind="code">\nkept\n</rule>', false],
    ["text in a tag called style", "<style>\nkept\n</style>", false],
    ["inline code", "`code` kept", false],
    ["a URL", "[kept](https://example.invalid/code) https://example.invalid/code", false],
    ["identifiers and paths", "some_code src/code.ts --code someCode kept", false],
    ["a comment", "<!-- code -->\nkept", false],
  ])("%s", (_, markdown, hasCodeBlocks) => {
    const found = extractProse(readMarkdown(markdown));
    expect(found.passages.join(" ").match(/\p{L}+/gu)).toEqual(["kept"]);
    expect(found.hasCodeBlocks).toBe(hasCodeBlocks);
  });

  test("fence removal agrees with remark on generated Markdown", () => {
    const line = fc.tuple(
      fc.constantFrom("", "", "", " ", "  ", "    ", "> ", "- ", "1. ", "> - "),
      fc.constantFrom("@", "@", "# @", "", "```", "```", "````", "~~~", "~~~~", "---"),
    );
    const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
    const words = (text) => text.match(/w[a-z]+/g) ?? [];
    const agree = (lines) => {
      const markdown = `${lines.map(([prefix, text], n) => prefix + text.replace("@", `w${String.fromCharCode(97 + n)}`)).join("\n")}\n`;
      const nodes = nodesOf(remark().parse(markdown));
      const fences = nodes.filter(
        ({ type, position }) => type === "code" && /^(```|~~~)/.test(markdown.slice(position.start.offset)),
      );
      const fenced = words(fences.map(({ value }) => value).join(" "));
      expect(words(removeFences(readMarkdown(markdown)).passages.join(" "))).toEqual(
        words(markdown).filter((word) => !fenced.includes(word)),
      );
      const running = words(
        nodes
          .filter(({ type }) => type === "text")
          .map(({ value }) => value)
          .join(" "),
      );
      expect(words(extractProse(readMarkdown(markdown)).passages.join(" "))).toEqual(running);
      expect(extractProse(readMarkdown(markdown)).hasCodeBlocks).toBe(fences.length > 0);
    };
    fc.assert(fc.property(fc.array(line, { maxLength: 14 }), agree), { numRuns: 600 });
  });
});

describe("language", () => {
  const TEXTS = {
    en: "Open the ledger and look for the entries that have no receipt. When you find one, ask who paid for it and write the answer in the margin.",
    de: "Öffne das Kassenbuch und suche die Einträge, für die kein Beleg vorliegt. Wenn du einen findest, frage nach, wer ihn bezahlt hat, und notiere die Antwort.",
    ru: "Открой журнал и найди записи, для которых нет чека. Если такие есть, спроси, кто платил, и запиши ответы на полях этой страницы.",
    zh: "打开账本，找出没有收据的条目。如果找到了，就问清楚是谁付的钱，然后把答案写在页边的空白处。",
    es: "Abre el libro de cuentas y busca las entradas que no tienen recibo. Cuando encuentres una, pregunta quién la pagó y anota la respuesta en el margen.",
    pt: "Abra o livro de contas e procure os lançamentos que não têm recibo. Quando encontrar um, pergunte quem pagou e anote a resposta na margem da página.",
    fr: "Ouvre le registre et cherche les écritures qui n'ont pas de reçu. Quand tu en trouves une, demande qui a payé et note la réponse dans la marge.",
    it: "Apri il registro e cerca le voci che non hanno una ricevuta. Quando ne trovi una, chiedi chi ha pagato e scrivi la risposta nel margine della pagina.",
    nl: "Open het kasboek en zoek de posten waar geen bon bij zit. Als je er een vindt, vraag dan wie het heeft betaald en schrijf het antwoord in de kantlijn.",
    sv: "Öppna kassaboken och leta efter de poster som saknar kvitto. När du hittar en ska du fråga vem som betalade och skriva svaret i marginalen för den sidan.",
    pl: "Otwórz księgę i znajdź wpisy, dla których nie ma paragonu. Jeśli taki się trafi, zapytaj, kto zapłacił, oraz zapisz odpowiedź na marginesie.",
    tr: "Defteri aç ve makbuzu olmayan kayıtları ara. Böyle bir kayıt için kimin ödeme yaptığını sor ve daha sonra bu yanıtı sayfanın kenarına yaz.",
    vi: "Mở sổ cái và tìm các mục không có biên lai. Khi tìm được một mục, hãy hỏi người đã trả tiền và ghi câu trả lời vào lề của trang này.",
    id: "Buka buku kas dan cari catatan yang tidak memiliki kuitansi. Jika ada, tanyakan siapa yang membayar dan tulis jawabannya di tepi halaman ini.",
    sw: "Fungua daftari la hesabu utafute maingizo ambayo hayana risiti. Ukipata moja, uliza ni nani aliyelipa kisha uandike jibu pembeni mwa ukurasa.",
    uk: "Відкрий журнал і знайди записи, для яких немає чека. Якщо такі є, запитай, хто платив, і запиши відповідь на полях цієї сторінки.",
    bg: "Отвори дневника и намери записите, за които няма касова бележка. Ако има такива, попитай кой е платил и запиши отговора в полето на тази страница.",
    ja: "帳簿確認後、領収書未添付の項目を抽出する。該当項目の支払担当者を確認し、回答内容を欄外に記録する。",
    ko: "장부를 열고 영수증이 없는 항목을 찾으세요. 찾으면 누가 지불했는지 물어보고 여백에 답을 적으세요.",
  };
  const withoutUmlauts = TEXTS.de.replace(/[äöüÖ]/g, (letter) => ({ ä: "ae", ö: "oe", ü: "ue", Ö: "Oe" })[letter]);
  const alone = (body) => read(body.repeat(2)).language;

  test.each(Object.entries(TEXTS))("%s is told from its look-alikes", (code, text) =>
    expect(alone(`${text}\n`)).toBe(code),
  );

  test.each([
    ["German spelt with ae, oe and ue", withoutUmlauts, "de"],
    ["Chinese with one kana", `${TEXTS.zh}我の账本。`, "zh"],
    ["Russian under English headings", `# Ledger Review Checklist\n\n${TEXTS.ru}\n\n## Output Format\n`, "ru"],
    ["English that quotes a little Chinese", `${prose("en")}\n账本\n`, "en"],
    ["bare English terms", "# Docker Setup\n\nRelease Checklist\n\nRollback Steps\n\nCommon Diagnostics\n", "en"],
    ["Russian around a long fence", `${TEXTS.ru}\n\n~~~\n${prose("en", 60)}\n~~~\n`, "ru"],
    ["English and Russian halves", `${TEXTS.en}\n${TEXTS.ru}\n`, "mixed"],
    ["English and Chinese halves", `${TEXTS.en}\n${TEXTS.zh}\n`, "mixed"],
    ["English and German halves", `${TEXTS.en}\n${TEXTS.de}\n`, "mixed"],
    ["no words", "1 2 3 | 4 5 6\n", "none"],
  ])("%s", (_, body, language) => expect(alone(body)).toBe(language));

  test("the description speaks for a body that is all code", () => {
    expect(read(`---\nname: a\ndescription: ${TEXTS.ru}\n---\n~~~\ncode\n~~~\n`).language).toBe("ru");
  });

  test("the evidence is recorded", () => {
    expect(read(skill("de"))).toMatchObject({
      shares: { latin: 1, cyrillic: 0, cjk: 0 },
      evidence: { basis: "function-words", functionWords: 0.5, mix: { de: 1 } },
    });
  });

  test("the skillverdict profile applies the published thresholds alone", () => {
    const found = [TEXTS.es, TEXTS.uk, TEXTS.ja, withoutUmlauts, TEXTS.de, TEXTS.ko].map((body) =>
      languageOf(body, published),
    );
    expect(found).toEqual(["en", "ru", "zh", "en", "de", "other"]);
    expect(read(skill("en", { extra: "hint: a: b\n" }), published).problem).toBe("invalid-frontmatter");
  });
});

describe("fingerprints", () => {
  test.each(["en", "zh"])("estimate the overlap of %s texts", (language) => {
    const [shared, left, right] = [60, 30, 30].map((sentences) => prose(language, sentences));
    expect(similarity(fingerprintOf(`${shared}\n${left}`), fingerprintOf(`${shared}\n${right}`))).toBeCloseTo(0.5, 0.7);
    expect(similarity(fingerprintOf(left), fingerprintOf(right))).toBeLessThan(0.15);
    expect(fingerprintOf(shared.toUpperCase().replaceAll("\n", " * "))).toEqual(fingerprintOf(shared));
  });

  test("stay as released, since removals depend on stored ones", () => {
    expect([...fingerprintOf("One two three four five, 6 семь 八九.").slice(0, 4)]).toMatchInlineSnapshot(`
      [
        25411,
        42668,
        55765,
        6082,
      ]
    `);
  });
});

test.each([
  ["ru", skill("ru")],
  ["en", skill("en", { body: `${prose("en")} — it’s done.` })],
])("one stray byte leaves a text in %s readable", (language, text) => {
  const measured = read(Buffer.concat([Buffer.from(text), Buffer.from([0xff])]));
  expect(measured).toMatchObject({ problem: null, language, warnings: ["stray-bytes"] });
});
