// UTF-8 that was opened in another encoding and saved again is valid text, but turns back into UTF-8 when it is encoded
// the way that it was misread. Real text in that encoding almost never does.

const MISREAD_AS = ["windows-1252", "windows-1251", "gbk", "big5", "shift_jis"];
const NOT_ASCII = /[^\0-\x7f]+/g;
const SAMPLE_CHARACTERS = 300;
const MIN_LETTERS = 6;
const MIN_RESTORED_SHARE = 0.7;
/** Letters that were lost outright, by a decoder or by a save in an encoding that lacks them. */
const LOST = /\ufffd|\?{3,}/g;
const MAX_LOST_SHARE = 0.1;

const encoders = new Map<string, Uint16Array>();

/** Whether a text's letters have been garbled or lost, so that nobody can read it. */
export function isGarbled(text: string): boolean {
  if ((text.match(LOST)?.join("").length ?? 0) > MAX_LOST_SHARE * text.length) return true;
  let sample = "";
  NOT_ASCII.lastIndex = 0;
  for (let run = NOT_ASCII.exec(text); run && sample.length < SAMPLE_CHARACTERS; run = NOT_ASCII.exec(text))
    sample += `${run[0].slice(0, SAMPLE_CHARACTERS)} `;
  return sample.length > MIN_LETTERS && MISREAD_AS.some((encoding) => restores(sample, encoderFor(encoding)));
}

function restores(sample: string, encoder: Uint16Array): boolean {
  const bytes: number[] = [];
  let [high, foreign] = [0, 0];
  for (let at = 0; at < sample.length; at++) {
    const unit = sample.charCodeAt(at);
    const code = encoder[unit] ?? 0;
    if (unit >= 0x80 && code === 0 && ++foreign > 0.3 * sample.length) return false;
    if (code > 0xff) bytes.push(code >> 8);
    bytes.push(code & 0xff);
    high += code > 0xff ? 2 : code > 0 ? 1 : 0;
  }
  const restored = Buffer.from(bytes)
    .toString()
    .replace(/[\0-\x7f\ufffd]+/g, "");
  return (
    Buffer.byteLength(restored) >= MIN_RESTORED_SHARE * (high + foreign) &&
    (restored.match(/\p{L}/gu)?.length ?? 0) >= MIN_LETTERS
  );
}

/** For each character, its one or two bytes. Node can only decode these encodings, so the table is made by decoding. */
function encoderFor(encoding: string): Uint16Array {
  const known = encoders.get(encoding);
  if (known) return known;
  const table = new Uint16Array(0x10000);
  const decoder = new TextDecoder(encoding);
  const codes = Array.from({ length: 0x80 }, (_, low) => 0x80 + low);
  if (!encoding.startsWith("windows"))
    for (let lead = 0x81; lead < 0xff; lead++)
      for (let trail = 0x40; trail < 0xff; trail++) codes.push((lead << 8) | trail);
  // As a stream, since some releases of Node otherwise take windows-1252 for Latin-1.
  const characters = decoder
    .decode(new Uint8Array(codes.flatMap((code) => (code > 0xff ? [code >> 8, code & 0xff, 10] : [code, 10]))), {
      stream: true,
    })
    .split("\n");
  for (const [at, character] of characters.entries())
    if (character.length === 1 && character !== "\ufffd") table[character.charCodeAt(0)] ||= codes[at] ?? 0;
  encoders.set(encoding, table);
  return table;
}
