import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { UsageError } from "../../support/errors.js";
import { runProcess } from "../../support/process.js";
import { locate } from "./installation.js";

/** `files` hides the user's files and the network, and `network` the network alone. `auto` takes the best there is. */
const ISOLATIONS = ["auto", "files", "network", "none"] as const;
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
/** Linux does not count root's processes, so root keeps just the right to become someone else, and does so at once. */
const WALLS_FOR_ROOT = [
  ...["ipc", "pid", "net", "uts", "cgroup-try"].map((name) => `--unshare-${name}`),
  ...WALLS.slice(1),
  ...["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"],
];
/** No account has a number in this range. */
const SPARE_USERS = { first: 60_600, count: 4000 };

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
    /** The user that commands run as, if it is not this process's own. */
    readonly user: number | null = null,
  ) {}

  static async create(env: NodeJS.ProcessEnv, wanted: Isolation = "auto"): Promise<Sandbox> {
    if (wanted === "none") return new Sandbox("none", []);
    const bwrap = wanted === "network" ? null : locate("bwrap", env);
    const system = SYSTEM.filter(existsSync).flatMap((path) => [...openParents(path), "--ro-bind", path, path]);
    const choices = [
      ...(bwrap ? [new Sandbox(BUBBLEWRAP, [bwrap, ...WALLS, ...system, "--proc", "/proc", "--dev", "/dev"])] : []),
      ...(wanted === "files" ? [] : NETWORK_CUTS.map((cut) => new Sandbox(cut.join(" "), cut))),
    ];
    for (const sandbox of choices) if (await sandbox.#works(env)) return sandbox;
    if (wanted === "files")
      throw new UsageError(
        "Hiding files needs bubblewrap, and user namespaces. Install it, as with apt install bubblewrap.",
      );
    return new Sandbox("none", []);
  }

  /** The same sandbox, in which a cap on processes binds. Null if this is root and cannot be anyone else. */
  async unprivileged(env: NodeJS.ProcessEnv): Promise<Sandbox | null> {
    if (process.getuid?.() !== 0) return this;
    const [bwrap = "", ...flags] = this.prefix;
    const dropped = new Sandbox(
      this.isolation,
      [bwrap, ...WALLS_FOR_ROOT, ...flags.slice(WALLS.length)],
      SPARE_USERS.first,
    );
    return this.isolation === BUBBLEWRAP && (await dropped.#works(env)) ? dropped : null;
  }

  /** Processes are counted by user, so trials that run at once should not share one. */
  withOwnUser(): Sandbox {
    return this.user === null
      ? this
      : new Sandbox(this.isolation, this.prefix, SPARE_USERS.first + randomInt(SPARE_USERS.count));
  }

  async #works(env: NodeJS.ProcessEnv): Promise<boolean> {
    const [program = "", ...args] = this.wrap(["/bin/sh", "-c", "true"], { readable: [], writable: [] });
    const trial = await runProcess(program, args, { env, seconds: 30, maxOutputBytes: 4096 }).catch(() => null);
    return trial?.status === 0;
  }

  /** `flags` are further options for bubblewrap. */
  wrap(
    command: string[],
    { readable, writable }: View,
    flags = ["--tmpfs", "/tmp"],
    lastFlags: string[] = [],
  ): string[] {
    if (this.isolation !== BUBBLEWRAP) return [...this.prefix, ...command];
    const isCovered = (path: string): boolean => [...SYSTEM, ...readable].some((other) => path.startsWith(`${other}/`));
    return [
      ...this.prefix,
      ...flags,
      ...readable
        .filter((path) => !isCovered(path) && !SYSTEM.includes(path))
        .flatMap((path) => [...openParents(path), "--ro-bind", path, path]),
      ...writable.flatMap((path) => ["--bind", path, path]),
      ...lastFlags,
      "--",
      ...(this.user === null
        ? []
        : ["setpriv", `--reuid=${this.user}`, `--regid=${this.user}`, "--clear-groups", "--inh-caps=-all"]),
      ...command,
    ];
  }
}

/** Bubblewrap would make the folders above a path for its own user alone. */
export function openParents(path: string): string[] {
  const parent = dirname(path);
  return parent === "/" ? [] : [...openParents(parent), "--dir", parent];
}
