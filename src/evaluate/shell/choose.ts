import { homedir } from "node:os";
import { join } from "node:path";
import { BUBBLEWRAP, Sandbox } from "../../execution/sandbox/sandbox.js";
import { UsageError } from "../../support/errors.js";
import { type RunOptions, warn } from "../../support/progress.js";
import type { EvaluateOptions } from "../options.js";
import { BubblewrapShell } from "./bubblewrap.js";
import { NO_ENVIRONMENT, prepareEnvironment } from "./environment.js";
import type { Shell } from "./shell.js";

export interface Shells {
  name: string;
  /** The digest of what `--environment` added. */
  environment: string;
  open: (signal: AbortSignal | undefined) => Promise<Shell>;
}

const ROOT_CURE = "As root, the sandbox cannot cap a skill's processes here. Run as another user, or install setpriv.";

/** The best shell that this machine has for trials. */
export async function chooseShells(
  options: RunOptions & Pick<EvaluateOptions, "harness" | "environment" | "out">,
): Promise<Shells> {
  const { harness, environment: file, out, env = process.env } = options;
  const found = await Sandbox.create(env);
  if (found.isolation !== BUBBLEWRAP) {
    if (harness || file)
      throw new UsageError("--harness and --environment need bubblewrap. Install it, as with apt install bubblewrap.");
    warn(
      options,
      "bubblewrap cannot run here, so the agent gets an in-memory shell, in which Python, Node and other real programs are missing.",
    );
    return {
      name: "in-memory",
      environment: "",
      open: async (signal) => (await import("./memory.js")).memoryShell(signal),
    };
  }
  const capped = await found.unprivileged(env);
  if (!capped) warn(options, ROOT_CURE);
  const home = out ? join(out, "environment") : join(homedir(), ".cache/skillcorpus/environment");
  const environment = file ? await prepareEnvironment(file, home, options) : NO_ENVIRONMENT;
  return {
    name: BUBBLEWRAP,
    environment: environment.digest,
    open: (signal) => BubblewrapShell.open(capped ?? found, environment, signal),
  };
}

/** A process that runs strangers' skills unattended must not start where the sandbox's caps would not hold. */
export async function requireCaps(env: NodeJS.ProcessEnv): Promise<void> {
  const sandbox = await Sandbox.create(env);
  if (sandbox.isolation !== BUBBLEWRAP)
    throw new UsageError(
      "Running strangers' skills with --model needs bubblewrap, and user namespaces. Install it, as with apt install bubblewrap.",
    );
  if (!(await sandbox.unprivileged(env))) throw new UsageError(ROOT_CURE);
}
