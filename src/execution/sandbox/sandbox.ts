import { existsSync } from "node:fs";
import { UsageError } from "../../support/errors.js";
import { runProcess } from "../../support/process.js";
import { locate } from "./installation.js";

/** `files` hides the user's files and the network, and `network` the network alone. `auto` takes the best there is. */
export const ISOLATIONS = ["auto", "files", "network"] as const;
export type Isolation = (typeof ISOLATIONS)[number];

/** What a program may see, besides the system's own programs and libraries. */
export interface View {
  readable: string[];
  writable: string[];
}

export const BUBBLEWRAP = "bubblewrap";
const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"],
  ...["alternatives", "ld.so.cache", "localtime", "fonts", "ssl/certs", "mime.types"].map((name) => `/etc/${name}`),
];
const WALLS = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", "sandbox"];
/** The first needs root; the second, user namespaces. */
const NETWORK_CUTS = [
  ["unshare", "-n"],
  ["unshare", "-rn"],
];

/** Keeps third-party programs from the network and from the user's files, as far as this system allows. */
export class Sandbox {
  private constructor(
    /** `bubblewrap`, the `unshare` command, or `none`. */
    readonly isolation: string,
    private readonly prefix: string[],
  ) {}

  static async create(env: NodeJS.ProcessEnv, wanted: Isolation = "auto"): Promise<Sandbox> {
    const bwrap = wanted === "network" ? null : locate("bwrap", env);
    const system = SYSTEM.filter(existsSync).flatMap((path) => ["--ro-bind", path, path]);
    const choices = [
      ...(bwrap ? [new Sandbox(BUBBLEWRAP, [bwrap, ...WALLS, ...system, "--proc", "/proc", "--dev", "/dev"])] : []),
      ...(wanted === "files" ? [] : NETWORK_CUTS.map((cut) => new Sandbox(cut.join(" "), cut))),
    ];
    for (const sandbox of choices) {
      const [program = "", ...args] = sandbox.wrap(["/bin/sh", "-c", "true"], { readable: [], writable: [] });
      const trial = await runProcess(program, args, { env, seconds: 30, maxOutputBytes: 4096 }).catch(() => null);
      if (trial?.status === 0) return sandbox;
    }
    if (wanted === "files")
      throw new UsageError(
        "Hiding files needs bubblewrap, and user namespaces. Install it, as with apt install bubblewrap.",
      );
    return new Sandbox("none", []);
  }

  /** `flags` are further options for bubblewrap. */
  wrap(command: string[], { readable, writable }: View, flags = ["--tmpfs", "/tmp"]): string[] {
    if (this.isolation !== BUBBLEWRAP) return [...this.prefix, ...command];
    const isCovered = (path: string): boolean => [...SYSTEM, ...readable].some((other) => path.startsWith(`${other}/`));
    return [
      ...this.prefix,
      ...flags,
      ...readable
        .filter((path) => !isCovered(path) && !SYSTEM.includes(path))
        .flatMap((path) => ["--ro-bind", path, path]),
      ...writable.flatMap((path) => ["--bind", path, path]),
      "--",
      ...command,
    ];
  }
}
