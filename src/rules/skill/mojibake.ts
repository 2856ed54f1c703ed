import { iconv } from "../../support/encodings.js";

// UTF-8 that was opened in another encoding and saved again is valid text, but turns back into UTF-8 when it is encoded
// the way that it was misread. Real text in that encoding almost never does.

const MISREAD_AS = ["windows-1252", "windows-1251", "gbk", "big5", "shift_jis"];
const NOT_ASCII = /[^\0-\x7f]+/g;
const HAS_LETTER = /\p{L}/u;
const SAMPLE_CHARACTERS = 100;
const MIN_LETTERS = 6;
const MIN_RESTORED_SHARE = 0.7;
/**
 * Letters are lost outright by a decoder, by a save in an encoding that lacks them, behind an ISO-2022 escape,
 * or where another script was read as Latin-1.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: ISO-2022 text is recognised by its escape character.
const LOST = /\ufffd|\?{3,}|\x1b\$[!-~]*|[\xc0-\xff][\xa1-\xff]{3,}/g;
/** These are a letter outside ASCII, the signs of `LOST`, and a character reference that may stand for either. */
const SIGN_OF_GARBLING = /(?![\0-\x7f])[\p{L}\ufffd\xd7\xf7]|\?\W*\?|[^\P{Cc}\s]|&#?\w+;/u;
const MAX_LOST_SHARE = 0.1;

/** Garbled text has hardly any character that the encoding lacks. */
const MAX_FOREIGN_SHARE = 0.3;
const UNENCODABLE = 0x3f;

/** Whether a text's letters have been garbled or lost, so that nobody can read it. */
export function isGarbled(text: string): boolean {
  if ((text.match(LOST)?.join("").length ?? 0) > MAX_LOST_SHARE * text.length) return true;
  let sample = "";
  NOT_ASCII.lastIndex = 0;
  for (let run = NOT_ASCII.exec(text); run && sample.length < SAMPLE_CHARACTERS; run = NOT_ASCII.exec(text))
    sample += `${run[0].slice(0, SAMPLE_CHARACTERS)} `;
  // Dashes, arrows and symbols alone cannot be what is left of several letters.
  if (!HAS_LETTER.test(sample)) return false;
  return sample.length > MIN_LETTERS && MISREAD_AS.some((encoding) => restores(sample, encoding));
}

function restores(sample: string, encoding: string): boolean {
  // Windows-1252 leaves five bytes undefined, which editors show as the control characters of the same number.
  const isPlainLatin = encoding === "windows-1252";
  const bytes = iconv().encode(sample, encoding);
  for (let at = 0; isPlainLatin && at < sample.length; at++)
    if (sample.charCodeAt(at) < 0x100) bytes[at] = sample.charCodeAt(at);
  let foreign = 0;
  let spaces = 0;
  for (const byte of bytes) {
    if (byte === UNENCODABLE) foreign++;
    if (byte === 0x20) spaces++;
  }
  if (foreign > MAX_FOREIGN_SHARE * sample.length) return false;
  const restored = bytes.toString().replace(/[\0-\x7f\ufffd]+/g, "");
  const letters = restored.match(/\p{L}/gu)?.length ?? 0;
  return letters >= MIN_LETTERS && Buffer.byteLength(restored) >= MIN_RESTORED_SHARE * (bytes.length - spaces);
}

/** Whether a text has too few letters outside ASCII, and too few other signs, for a garbled passage. */
export function isNearlyAscii(text: string): boolean {
  return text.split(SIGN_OF_GARBLING, MIN_LETTERS + 1).length <= MIN_LETTERS;
}

/** A quick test of a whole file. It fails only where `isGarbled` would fail for any part of it. */
export function mayBeGarbled(text: string): boolean {
  return SIGN_OF_GARBLING.test(text);
}
