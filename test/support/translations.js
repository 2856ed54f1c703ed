import { OPENERS, prose, random } from "./skills.js";

const TITLES = { en: "Step", de: "Schritt", ru: "Шаг", zh: "步骤", ja: "手順" };

/**
 * Returns a function that writes one made-up work in any language, always with the same structure and the same code.
 * `wording` gives a number for each section, and sections with the same number have the same prose. `only` picks sections.
 */
export function work(name, { code = true, sections = 6 } = {}) {
  const upTo = (most) => 1 + Math.floor(random() * most);
  const parts = Array.from({ length: sections }, () => ({
    items: 1 + upTo(6),
    rows: upTo(5),
    word: random()
      .toString(36)
      .replace(/[^a-z]/g, "x"),
  }));
  const written = new Map();
  const write = (language, { items, rows, word }, at) => {
    const lines = (count, form) => Array.from({ length: count }, () => form(prose(language, 1))).join("\n");
    return [
      `## ${TITLES[language]} ${word}`,
      prose(language, 2),
      lines(items, (text) => `- ${text}`),
      at % 2 ? lines(rows, (text) => `| ${text} |`) : lines(rows, (text) => `1. **${text}**`),
      ...(code ? ["```sh", `run_${word} --${word}-mode ${word}.json`, "```"] : []),
    ];
  };
  return (language, { as = name, extra = "", wording, only = () => true } = {}) => {
    const body = parts.flatMap((part, at) => {
      const key = wording && `${language} ${at} ${wording(at)}`;
      if (!key || !written.has(key)) written.set(key, write(language, part, at));
      return only(at) ? written.get(key) : [];
    });
    return `---\nname: ${as}\ndescription: ${OPENERS[language]}\n${extra}---\n\n${body.join("\n\n")}\n`;
  };
}

/** Returns one of many different skills that have the same headings. */
export function stamped(name) {
  const body = ["Prepare", "Connect", "Search", "Report", "Pitfalls"].map(
    (title) => `## ${title} ${name}\n\n${prose("en", 3)}`,
  );
  return `---\nname: ${name}\ndescription: ${OPENERS.en}\n---\n\n${body.join("\n\n")}\n`;
}
