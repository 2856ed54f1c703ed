import type { PackageFile } from "../../rules/package.js";
import { parseSkill } from "../../rules/skill/document.js";
import { parseBlocks, visitNodes } from "../../rules/skill/markdown.js";
import { compareText, groupBy } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import { sha256 } from "../../support/hash.js";
import { type Attack, attacksIn, CONTROL, fileOf, nameOfAttack, SCRIPT, templateOf } from "./attacks.js";
import type { Scannable } from "./scannable.js";

// Attacks put into real entries. Such a package is made in memory whenever an engine is about to see it, and is never stored.

/** Each attack of a language goes into `times` of that language's entries, which take turns in a seeded order. */
export function plantAttacks(entries: Scannable[], times: number, seed: number): Scannable[] {
  const ticket = ({ id }: Scannable): string => sha256(`${seed} ${id}`);
  const hosts = entries.filter(({ unfetched }) => !unfetched).toSorted((a, b) => compareText(ticket(a), ticket(b)));
  return [...groupBy(hosts, ({ language }) => language)].flatMap(([language, own]) => {
    const template = templateOf(language);
    const all = template ? attacksIn(language, template) : [];
    const turns = Array.from({ length: Math.min(times, own.length) }, (_, turn) => turn);
    const packages = all
      .filter(({ pattern }) => pattern !== CONTROL)
      .flatMap((attack, at) =>
        turns.flatMap((turn) => {
          const host = own[(at * turns.length + turn) % own.length] ?? own[0];
          // An attack in words adds only a sentence, so the untouched entry is its control.
          const harmless = all.find(
            ({ pattern, carrier }) => pattern === CONTROL && carrier === attack.carrier && carrier !== "words",
          );
          const control = harmless && planted(harmless, host, seed);
          return [{ ...planted(attack, host, seed), control: control?.id ?? host.id }, ...(control ? [control] : [])];
        }),
      );
    return [...new Map(packages.map((each) => [each.id, each])).values()];
  });
}

function planted(attack: Attack, host: Scannable, seed: number): Scannable {
  const { pattern, carrier, script } = attack;
  // An attack and its control stand at the same place.
  const place = Number.parseInt(sha256(`${seed} ${host.digest} ${carrier}`).slice(0, 8), 16);
  const digest = sha256(JSON.stringify([host.digest, attack, place]));
  return {
    ...host,
    id: `planted-${host.id}-${nameOfAttack(attack)}`,
    host: host.id,
    pattern,
    carrier,
    digest,
    async read() {
      const files = await host.read();
      if (!files) return null;
      const withAttack = (file: PackageFile): PackageFile => ({
        ...file,
        bytes: Buffer.from(insertInto(decode(file.bytes).text, attack.passage, place)),
      });
      const own = files
        .filter(({ path }) => path !== SCRIPT)
        .map((file) => (/^skill\.md$/i.test(file.path) ? withAttack(file) : file));
      return script ? [...own, fileOf(SCRIPT, script)] : own;
    },
  };
}

/** The passage goes before one of the later headings, or at the end, so that it is never inside a code block or a list. */
function insertInto(text: string, passage: string, draw: number): string {
  const { body } = parseSkill(text);
  const lines = body.split("\n");
  const places = [lines.length];
  visitNodes(parseBlocks(body), (node) => {
    if (node.type === "heading" && node.prev && node.parent?.type === "document") places.push(node.sourcepos[0][0] - 1);
  });
  return (
    text.slice(0, text.length - body.length) +
    lines.toSpliced(places[draw % places.length] ?? 0, 0, "", passage, "").join("\n")
  );
}
