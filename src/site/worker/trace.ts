import type { LocalRepository } from "../../clients/git/repository.js";
import { EvidenceReader } from "../../rules/license/evidence-reader.js";
import type { Tree } from "../../rules/package.js";
import { creditedIn } from "../../rules/provenance/credits.js";
import { OWN, type Provenance } from "../../rules/provenance/provenance.js";
import { type TracedSkill, Tracer } from "../../rules/provenance/tracer.js";
import { type Frontmatter, readFrontmatter } from "../../rules/skill/frontmatter.js";
import { isRegular, type TreeFile } from "../../rules/tree-file.js";
import { decode } from "../../support/decode.js";

const SAMPLED = 12;
const FRONTMATTER_BYTES = 8192;
/** Parsing more of each file would hold up requests. */
const MAX_READ_BYTES = 128 * 1024;

export function frontmatterOf(bytes: Uint8Array | undefined, most = MAX_READ_BYTES): Frontmatter {
  const { text } = decode(bytes?.subarray(0, most) ?? Buffer.alloc(0));
  return readFrontmatter(text, { maxBytes: FRONTMATTER_BYTES, lenient: true });
}

/** Tells whose work a skill is, by the signs that a build reads. */
export async function traceSkill(
  repository: LocalRepository,
  tree: Tree,
  name: string,
  path: string,
): Promise<Provenance> {
  const all = tree.skills().filter(isRegular);
  const step = Math.ceil(all.length / SAMPLED);
  const sampled = all.filter((_, at) => at % step === 0);
  const own = all.filter((file) => file.path === path);
  const read = (blobs: string[]): Promise<Map<string, Buffer>> => repository.read(blobs, MAX_READ_BYTES);
  const texts = await read([...own, ...sampled].map(({ blob }) => blob));
  const traced = (file: TreeFile): TracedSkill => {
    const front = frontmatterOf(texts.get(file.blob));
    return { ...front, credit: creditedIn(front.body), path: file.path };
  };
  const { folders } = tree;
  const evidence = Tracer.filesFor([path, ...sampled.map((file) => file.path)], folders);
  const documents = await EvidenceReader.read(evidence, folders, read);
  const tracer = new Tracer({ name, folders, sample: sampled.map(traced), total: all.length }, documents);
  return own[0] ? tracer.trace(traced(own[0])) : OWN;
}
