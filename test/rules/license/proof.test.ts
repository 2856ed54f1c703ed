import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { inspect } from "../../../dist/index.js";
import { titleKindOf } from "../../../dist/rules/license/terms-words.js";
import { ROOT } from "../../support/cli.js";
import { folder } from "../../support/scratch.js";
import { MIT, prose, skill } from "../../support/skills.js";

const readme = (text, name = "README.md") => ({ [name]: `# Skills\n\nHelpers.\n\n${text}\n` });
const body = (text) => ({ "skills/tidy/SKILL.md": skill("en", { body: `${prose("en")}\n\n${text}` }) });
const front = (extra) => ({ "skills/tidy/SKILL.md": skill("en", { extra: `${extra}\n` }) });
const packaged = (name, text) => ({ [`skills/tidy/${name}`]: text });
const GERMAN_MIT = `MIT-Lizenz

Copyright (c) 2026 Example Author

Jeder, der eine Kopie dieser Software und ihrer Dokumentation erhält, darf sie unentgeltlich und ohne Einschränkung nutzen,
kopieren, ändern, zusammenführen, veröffentlichen, verbreiten, unterlizenzieren und verkaufen, unter diesen Bedingungen:

Der obige Urheberrechtsvermerk und dieser Erlaubnisvermerk gehören in alle Kopien der Software.

DIE SOFTWARE WIRD OHNE JEDE GARANTIE BEREITGESTELLT. DIE AUTOREN HAFTEN NICHT FÜR SCHÄDEN.
`;

const POINTERS = {
  "ticks that leave out commercial use": ["unexplained-terms", readme("## License\n\nMIT\n\n- ✅ Use privately")],
  "a tick with a condition": [
    "unexplained-terms",
    readme("## License\n\nMIT\n\n- ✅ Commercial use, only with our permission"),
  ],
  "another open licence": ["unexplained-terms", readme("## License\n\nThe skills are under GPL-3.0.")],
  "a licence made of plain words": ["unexplained-terms", readme("## License\n\nSee the Project Source License.")],
  "a limit on who may use it": ["unexplained-terms", readme("## Licence\n\nMIT, for members of our guild.")],
  "a condition in a list": ["unexplained-terms", readme("## License\n\n- MIT\n- Write to us before you bundle it")],
  "a subsection": ["unexplained-terms", readme("## License\n\nMIT\n\n### Companies\n\nCompanies buy a seat.")],
  "a heading in HTML": ["unexplained-terms", readme("<h2>License</h2>\n<p>Friends and family.</p>")],
  "a bold line": ["unexplained-terms", readme("**Terms of use**\n\nKeep it inside the course.")],
  "a limit after a credit": ["unexplained-terms", readme("## License\n\nDeveloped by Acme for its paying subscribers")],
  "a limit after an asset": [
    "unexplained-terms",
    readme("## License\n\nLogos and every other file here stay with Acme's staff"),
  ],
  "a label": ["unexplained-terms", readme("License: ask the maintainer")],
  "an underlined heading": ["unexplained-terms", readme("License\n~~~~~~~\n\nPatrons get it first.", "README.rst")],
  "a fence under the heading": ["unexplained-terms", readme("## License\n\n```\nStays with the buyer.\n```")],
  "a link to other terms": ["unexplained-terms", readme("## License\n\nSee https://example.invalid/terms")],
  "a closed badge": ["unexplained-terms", readme("## License\n\n![](https://example.invalid/CC%20BY--NC-green)")],
  Polish: ["unexplained-terms", readme("## Licencja\n\nMIT, ale wyłącznie do użytku własnego.")],
  Turkish: ["unexplained-terms", readme("## Kullanım Koşulları\n\nBu proje ticari amaçla kullanılamaz.")],
  Spanish: ["unexplained-terms", readme("## Licencia\n\nNo modificar.")],
  Vietnamese: ["unexplained-terms", readme("## 📄 Giấy phép\n\nKhông được phân phối lại.")],
  Arabic: ["unexplained-terms", readme("## الترخيص\n\nيمنع إعادة النشر")],
  Japanese: ["unexplained-terms", readme("## ライセンス\n\nこのスキルは再配布できません。")],
  Korean: ["unexplained-terms", readme("## 라이선스\n\n수정할 수 없습니다.")],
  "Traditional Chinese": ["unexplained-terms", readme("## 授權\n\n使用前請先來信。")],
  "a translated README that says more": [
    "unexplained-terms",
    { ...readme("## License\n\nMIT"), ...readme("## Lisenssi\n\nMIT. Jakelu on kielletty.", "README.fi.md") },
  ],
  "a page of terms": ["unexplained-terms", { "TERMS.md": "Subscribers get one copy each.\n" }],
  "a rule in a NOTICE": ["unexplained-terms", { NOTICE: "These skills are meant for our own staff.\n" }],
  "terse French in a NOTICE": ["unexplained-terms", { NOTICE: "Diffusion strictement encadree.\n" }],
  "Dutch in an English paragraph of a NOTICE": [
    "unexplained-terms",
    { NOTICE: "Verspreiding zonder toestemming wordt vervolgd. Tables were checked by two of us.\n" },
  ],
  "a NOTICE in Dutch": ["unexplained-terms", { NOTICE: "Verspreiding zonder toestemming wordt vervolgd.\n" }],
  "a closing section of the skill": ["unexplained-terms", body("## Terms\n\nKeep this between us.")],
  "a footer of the skill": ["unexplained-terms", body("© 2026 Example Ltd, lent to partners for the pilot phase")],
  "a key about rights": ["unexplained-terms", front("usage_rights: partners")],
  "a key in German": ["unexplained-terms", front("lizenz: auf Anfrage")],
  "a key in a flow map": ["unexplained-terms", front("meta: {owner: x, terms: staff}")],
  "a header in French": [
    "unexplained-terms",
    packaged("a.js", "/*\n * © 2026 Exemple. Diffusion soumise à accord.\n */\n"),
  ],
  "a header that reserves all": [
    "unexplained-terms",
    packaged("a.py", "# Copyright 2026 Other. All rights reserved.\n"),
  ],
  "a header with a ban": [
    "unexplained-terms",
    packaged("a.sh", "#!/bin/sh\n# This script may not be redistributed.\n"),
  ],
  "a ban in the description": [
    "restrictive",
    { "skills/tidy/SKILL.md": skill().replace("sorting.", "sorting. This skill may not be resold.") },
  ],
  "a ban that sends to a folder": [
    "restrictive",
    { ...readme("This repository may not be redistributed, see `docs`."), "docs/a.md": "x" },
  ],
  "a README that is too large": ["unreadable", readme("word ".repeat(500_000))],
  "terms in a PDF": ["unreadable", { "TERMS.pdf": "%PDF-1.7" }],
  "a translation of MIT with a limit": [
    "unrecognised",
    { LICENSE: GERMAN_MIT.replace("nutzen,", "nur privat nutzen,") },
  ],
};

const COPIES = {
  "ticks that allow commercial use": readme(
    "## License\n\nMIT\n\n- ✅ Use this kit commercially\n- ✅ Use privately or for your team",
  ),
  "a badge and a link": readme(
    "## 📄 License\n\n[![MIT](https://example.invalid/b.svg)](LICENSE)\n\n[MIT](./LICENSE) © 2026 Example Author",
  ),
  "a plain permission": readme(
    "## License\n\nMIT - free for personal and commercial use. Just keep the copyright notice.",
  ),
  "a disclaimer": readme("## License\n\nMIT. Provided as is, without warranty. Not affiliated with Example Corp."),
  "a credit": readme("## License\n\nMIT. Based on the idea of [some notes](https://example.invalid/notes) by Example."),
  "the licence's whole text": readme(`## License\n\n\`\`\`\n${MIT}\`\`\``),
  "a footer below a rule": readme("## License\n\nMIT\n\n---\n\nStar us if you found it handy!"),
  French: readme(
    "## Licence\n\nCe projet est distribué sous licence MIT. Voir le fichier LICENSE pour plus de détails.",
  ),
  Spanish: readme("## Licencia\n\nEste proyecto está bajo la Licencia MIT."),
  Portuguese: readme("## Licença\n\nDistribuído sob a licença MIT. Mais detalhes no arquivo LICENSE."),
  Japanese: readme("## ライセンス\n\nこのプロジェクトはMITライセンスの下で公開されています。"),
  Korean: readme("## 라이선스\n\n이 프로젝트는 MIT 라이선스를 따릅니다."),
  Turkish: readme("## Lisans\n\nBu proje MIT lisansı ile lisanslanmıştır."),
  "a faithful translation of the README": {
    ...readme("## License\n\nThis project is under the MIT License."),
    ...readme("## Litsents\n\nSee projekt on MIT litsentsi all.", "README.et.md"),
  },
  "a glossary": body("## Terms\n\n- **Parcel**: what is sent\n- **Shelf**: where it waits"),
  "a template of a README": body("```md\n## License\n\nName your terms here.\n```"),
  "search terms": front("search_terms: [ledger, orchard]"),
  "a tool's licence": body("**License**: BSD-3-Clause"),
  "an open header": packaged(
    "a.py",
    '"""Sorts parcels.\n\nCopyright (c) 2026 Example Author\nLicense: MIT\nVersion: 2\n"""\n',
  ),
  "terse English in a NOTICE": { NOTICE: "Icons keep their original colours.\nTables were checked by two of us.\n" },
  "a NOTICE about another site": {
    NOTICE: "Tables are quoted from tides.example.org\n(c) The Tide Office; non-commercial reuse permitted.\n",
  },
  "MIT in German": { LICENSE: GERMAN_MIT },
  "a holder with a clause": {
    LICENSE: MIT.replace(/^Copyright.*/m, "Copyright 2026 Example, and all the friends who have helped with Tidy"),
  },
  "a credit for artwork": { LICENSE: `${MIT}\nLogo designed by Example Studio\n` },
};

const inspected = async (files) => {
  const root = folder({ LICENSE: MIT, "skills/tidy/SKILL.md": skill(), ...files });
  return (await inspect(root, { dir: root }))[0];
};

describe("a copy needs proof", () => {
  test.each(Object.entries(POINTERS))("%s gives a pointer", async (_, [reason, files]) => {
    expect((await inspected(files)).license.reason).toBe(reason);
  });

  test.each(Object.entries(COPIES))("%s stays a copy", async (_, files) => {
    const { license } = await inspected(files);
    expect([license.reason, license.unexplained]).toEqual(["open", undefined]);
  });
});

test("an unexplained passage is quoted with its file and its line", async () => {
  const { license } = await inspected(readme("## License\n\nMIT.\n\nAsk the\nguild first."));
  expect(license.unexplained).toEqual([{ path: "README.md", line: 9, text: "Ask the guild first." }]);
});

test("a skill at the root that names a source is still bound by its own README", async () => {
  const root = folder({
    "SKILL.md": skill("en", { extra: "license: MIT\nsource: maker/skills\n" }),
    ...readme("This skill may not be redistributed."),
  });
  expect((await inspect(root, { dir: root }))[0].license.reason).toBe("restrictive");
});

test("the headings are known in more than thirty languages, and other headings are none", () => {
  expect(Object.keys(parse(readFileSync(join(ROOT, "data/terms-words.yaml"), "utf8"))).length).toBeGreaterThan(30);
  const others = ["Check the licences", "Lesen", "Key terms", "License checker", "Permissions", "Rightsizing"];
  expect(others.map(titleKindOf)).toEqual(others.map(() => null));
});
