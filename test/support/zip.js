import { crc32, deflateRawSync } from "node:zlib";

function fields(...sized) {
  return Buffer.concat(sized.map(([bytes, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));
}

/** Returns a zip archive. It lists each member `repeats` times, and with `statedSize` it lies about their size. */
export function zip(files, { repeats = 1, statedSize, isEncrypted = false } = {}) {
  const members = [];
  const listing = [];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, packed] = [Buffer.from(path), deflateRawSync(content)];
    const method = fields([2, 20], [2, Number(isEncrypted)], [2, 8], [4, 0], [4, crc32(content)]);
    const sizes = fields([4, packed.length], [4, statedSize ?? Buffer.byteLength(content)], [2, name.length], [2, 0]);
    const listed = [fields([4, 0x02014b50], [2, 20]), method, sizes, Buffer.alloc(10), fields([4, offset]), name];
    listing.push(...Array(repeats).fill(Buffer.concat(listed)));
    members.push(Buffer.concat([fields([4, 0x04034b50]), method, sizes, name, packed]));
    offset += members.at(-1).length;
  }
  const directory = Buffer.concat(listing);
  const count = [2, listing.length];
  const end = fields([4, 0x06054b50], [4, 0], count, count, [4, directory.length], [4, offset], [2, 0]);
  return Buffer.concat([...members, directory, end]);
}
