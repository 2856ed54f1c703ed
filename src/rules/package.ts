import { posix } from "node:path";
import { groupBy, lazy } from "../support/collections.js";
import { decodeStart } from "../support/decode.js";
import { sha256, sha256OfChunks } from "../support/hash.js";
import { isPathTooLong, isSkillFile, MAX_PATH_BYTES } from "./identity.js";
import { EXECUTABLE_MODE, type Folders, type StreamedFile, SUBMODULE_MODE, type TreeFile } from "./tree-file.js";

/** One file of a package, with its path from the skill's folder. */
export interface PackageFile {
  path: string;
  mode: string;
  bytes: Uint8Array;
}

const CODE_FILE = /\.(?:py|js|ts|sh|mjs|cjs|rb|go|ps1)$/i;
const OTHER_CODE_FILE =
  /\.(?:[jt]sx|[mc]ts|bash|zsh|fish|ksh|bat|cmd|psm1|vbs|applescript|php|pl|pm|lua|r|jl|rs|java|kts?|scala|groovy|swift|c|cc|cpp|cs|fsx?|dart|exs?|erl|hs|clj|nu|awk|tcl|sql|ipynb|bsl|zig|nim)$/i;
/** Characters that macOS skips when it compares names. */
const IGNORED_BY_DISK = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
const UNSAFE_SEGMENT = /^(?:[. ]*|(?:\.git|git~1)[. ]*(?::.*)?)$/is;
const NO_WINDOWS_NAME = /[<>:"|?*\\\p{Cc}]|[. ]$|^(?:con|prn|aux|nul|(?:com|lpt)[1-9¹²³]|conin\$|conout\$) *(?:\.|$)/iu;

/** The files of one commit, arranged for finding skills and their packages. */
export class Tree {
  // Many callers want only the list of skills, so each table is made when it is first asked for.
  readonly #folders = lazy(() => {
    const blobs = this.files.filter(({ mode }) => mode !== SUBMODULE_MODE);
    return groupBy(blobs, ({ path }) => posix.dirname(path));
  });
  readonly #skills = lazy(() => this.files.filter(({ path, mode }) => isSkillFile(path) && mode !== SUBMODULE_MODE));
  readonly #skillFolders = lazy(() => {
    const real = this.skills().filter(({ path }) => !this.nonSkills.has(path));
    return new Set(real.map(({ path }) => posix.dirname(path)));
  });
  readonly #bySkillFolder = lazy(() =>
    groupBy(this.files, ({ path }) => nearest(posix.dirname(path), this.#skillFolders())),
  );
  readonly #nested = lazy(() =>
    groupBy(
      [...this.#skillFolders()].filter((folder) => folder !== "."),
      (folder) => nearest(posix.dirname(folder), this.#skillFolders()),
    ),
  );

  /** `nonSkills` are the paths of SKILL.md files that are no skills. Their folders stay part of the package around them. */
  constructor(
    readonly files: TreeFile[],
    readonly nonSkills: ReadonlySet<string> = new Set(),
  ) {}

  get folders(): Folders {
    return this.#folders();
  }

  skills(): TreeFile[] {
    return [...this.#skills()];
  }

  file(path: string): TreeFile | undefined {
    return this.folders.get(posix.dirname(path))?.find((file) => file.path === path);
  }

  /**
   * Everything in a skill's folder, links too, less the folders of skills nested in it. An entry says which
   * `nestedSkills` were left out when it was built.
   */
  filesOf(skillPath: string, nestedSkills?: string[]): TreeFile[] {
    if (!nestedSkills) return this.#bySkillFolder().get(posix.dirname(skillPath)) ?? [];
    const prefix = skillPath.slice(0, skillPath.lastIndexOf("/") + 1);
    const cut = new Set(nestedSkills);
    const isCut = (path: string): boolean => cut.size > 0 && nearest(posix.dirname(path), cut) !== null;
    return this.files.filter(({ path }) => path.startsWith(prefix) && !isCut(pathInPackage(skillPath, path)));
  }

  /** The folders that are left out of a skill's package, from the skill's own. */
  nestedSkills(skillPath: string): string[] {
    return (this.#nested().get(posix.dirname(skillPath)) ?? [])
      .map((folder) => pathInPackage(skillPath, folder))
      .sort();
  }

  /** The SKILL.md files that lie below another's folder. */
  innerSkills(): TreeFile[] {
    const inner = new Set([...this.#nested()].flatMap(([parent, folders]) => (parent === null ? [] : folders)));
    return this.skills().filter(({ path }) => inner.has(posix.dirname(path)));
  }
}

function nearest(folder: string, wanted: Set<string>): string | null {
  // No skill lies deeper than this, and climbing a hostile path step by step would take its length squared.
  for (let at = folder.slice(0, MAX_PATH_BYTES + 1); ; at = posix.dirname(at)) {
    if (wanted.has(at)) return at;
    if (at === posix.dirname(at)) return null;
  }
}

/** Cuts the skill's folder off the front of a path, and resolves nothing: ".." must stay in sight. */
export function pathInPackage(skillPath: string, path: string): string {
  return path.slice(skillPath.lastIndexOf("/") + 1);
}

/** Whether a relative path can be written without leaving its folder or entering .git. */
export function isSafePath(path: string): boolean {
  if (isPathTooLong(path) || /^[a-z]:|[\0\ufffd]/i.test(path)) return false;
  return path
    .split(/[/\\]/)
    .every((part) => !UNSAFE_SEGMENT.test(part.replace(IGNORED_BY_DISK, "")) && Buffer.byteLength(part) <= 255);
}

/** Windows refuses these characters and the names of its devices, and drops a dot or a space at the end of a name. */
export function isWindowsPath(path: string): boolean {
  return !path.split("/").some((name) => NO_WINDOWS_NAME.test(name));
}

export function pathProblem(paths: string[]): "unsafe-path" | "path-collision" | null {
  if (!paths.every(isSafePath)) return "unsafe-path";
  const spellings = new Map<string, string>();
  for (const path of paths) {
    const parts = path.split("/");
    for (let depth = 1; depth <= parts.length; depth++) {
      const isFile = depth === parts.length;
      const spelling = parts.slice(0, depth).join("/") + (isFile ? "" : "/");
      const key = parts.slice(0, depth).map(foldName).join("/");
      const earlier = spellings.get(key);
      if (earlier !== undefined && (isFile || earlier !== spelling)) return "path-collision";
      spellings.set(key, spelling);
    }
  }
  return null;
}

function foldName(name: string): string {
  return name
    .replace(IGNORED_BY_DISK, "")
    .replace(/[. ]+$/, "")
    .replaceAll("\\", "/")
    .toUpperCase()
    .toLowerCase()
    .normalize("NFC");
}

export function inPathOrder<File extends { path: string }>(files: File[]): File[] {
  return files.toSorted((a, b) => Buffer.compare(Buffer.from(a.path), Buffer.from(b.path)));
}

export function digestOf(files: PackageFile[]): string {
  return digestOfHashes(files.map(({ path, mode, bytes }) => ({ path, mode, hash: sha256(bytes) })));
}

export async function digestOfStreams(files: StreamedFile[]): Promise<string> {
  const hashed = [];
  for (const { path, mode, chunks } of files) hashed.push({ path, mode, hash: await sha256OfChunks(chunks()) });
  return digestOfHashes(hashed);
}

function digestOfHashes(files: { path: string; mode: string; hash: string }[]): string {
  const lines = inPathOrder(files).map(({ mode, path, hash }) => `${mode}\0${path}\0${hash}\n`);
  return `sha256:${sha256(lines.join(""))}`;
}

export function streamed({ path, mode, bytes }: PackageFile): StreamedFile {
  return { path, mode, size: bytes.length, chunks: () => [bytes] };
}

export async function loaded({ path, mode, chunks }: StreamedFile): Promise<PackageFile> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks()) parts.push(chunk);
  return { path, mode, bytes: Buffer.concat(parts) };
}

export function isBinary(bytes: Uint8Array): boolean {
  // UTF-16 has zeros too, but only in every other byte.
  return Buffer.from(bytes.subarray(0, 4096)).includes("\0\0\0");
}

export function isCodeFile(path: string): boolean {
  return CODE_FILE.test(path);
}

/** Any program text: `isCodeFile` keeps to the published list. `start` is the file's first bytes. */
export function isScript({ path, mode }: { path: string; mode: string }, start: string): boolean {
  const isProgram = start.startsWith("#!") || (mode === EXECUTABLE_MODE && !start.includes("\0"));
  return isCodeFile(path) || OTHER_CODE_FILE.test(path) || (posix.extname(path) === "" && isProgram);
}

/** A file of a package, with the text of its first bytes. */
export type StartedFile = StreamedFile & { start: string };

const START_BYTES = 4096;

export async function withStarts<File extends StreamedFile>(files: File[]): Promise<(File & StartedFile)[]> {
  const started: (File & StartedFile)[] = [];
  for (const file of files) started.push({ ...file, start: await startOf(file) });
  return started;
}

async function startOf({ chunks }: StreamedFile): Promise<string> {
  for await (const chunk of chunks()) {
    const start = Buffer.from(chunk.subarray(0, START_BYTES));
    return isBinary(start) ? start.toString("latin1") : decodeStart(chunk, START_BYTES);
  }
  return "";
}
