import { decode } from "../../support/decode.js";
import { parseSkill } from "./document.js";
import { shinglesOf } from "./fingerprint.js";

/** With fewer of its characters changed by converting it, a text was Simplified already. */
const TRADITIONAL_SHARE = 0.05;

let converters: Promise<((text: string) => string)[]> | undefined;

/** The shingles of a skill's body. Traditional Chinese is read as Simplified: by character, and with mainland words too. */
export async function spellingsOf(bytes: Uint8Array): Promise<Int32Array[]> {
  const { body } = parseSkill(decode(bytes).text, { frontmatterBytes: 0 });
  const han = body.replace(/\P{Script=Han}+/gu, "");
  if (han.length < 20) return [shinglesOf(body)];
  converters ??= import("opencc-js/t2cn").then(({ Converter }) =>
    (["tw", "twp"] as const).map((from) => Converter({ from, to: "cn" })),
  );
  const [byCharacter = String, byWord = String] = await converters;
  const sample = han.slice(0, 500);
  const changed = [...byCharacter(sample)].filter((character, at) => character !== sample[at]).length;
  return changed < TRADITIONAL_SHARE * sample.length
    ? [shinglesOf(body)]
    : [byCharacter, byWord].map((convert) => shinglesOf(convert(body)));
}
