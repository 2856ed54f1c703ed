import { openQueue } from "../../execution/queue/open.js";
import type { RemoteQueue } from "../../execution/queue/remote.js";
import { Sandbox } from "../../execution/sandbox/sandbox.js";
import { CONTROL_ENGINE, ENGINES, enginesFrom, installedEngines, type NamedEngine } from "../../scan/engines/index.js";
import { prepareRunner, type Runner } from "../../scan/runner.js";
import { runnerOnQueue } from "../../scan/runners.js";
import type { ServeOptions } from "../options.js";

export const QUALITY_ENGINE = "skillevaluator";

/** The engines that a service uses besides its built-in checks: those installed here, or those of a queue's workers. */
export class Engines {
  readonly #runners = new Map<string, Runner>();

  private constructor(
    private readonly named: NamedEngine[] | null,
    private readonly queue: RemoteQueue | null,
  ) {}

  static async open(options: ServeOptions): Promise<Engines> {
    const { env = process.env, queue: url } = options;
    const named = options.engines ? enginesFrom(options.engines) : null;
    if (url !== undefined) return new Engines(named, await openQueue(url, options));
    const engines = new Engines(named, null);
    const sandbox = await Sandbox.create(env, options.isolation);
    try {
      for (const each of (named ?? installedEngines(env).filter(isUsual)).filter(({ name }) => name !== CONTROL_ENGINE))
        engines.#runners.set(each.name, await prepareRunner(each, sandbox, options));
    } catch (error) {
      await engines.close();
      throw error;
    }
    return engines;
  }

  get runners(): Runner[] {
    return [...this.#runners.values()];
  }

  /** False while a queue lacks a worker. An engine that was there once is waited for, or scores would lose their parts. */
  async areReady(): Promise<boolean> {
    const { queue, named } = this;
    if (!queue) return true;
    const wanted = named ?? [...ENGINES].map(([name, engine]) => ({ name, engine })).filter(isUsual);
    const first = await Promise.all(wanted.map(({ name }) => queue.capabilities(name)));
    if (first.flat().length === 0) return false;
    for (const each of wanted) {
      const offers = await queue.capabilities(each.name);
      const known = this.#runners.get(each.name);
      if (offers.length === 0 && (named || known)) return false;
      const isCurrent = offers.some((facts) => JSON.stringify(facts) === JSON.stringify(known?.setup));
      if (offers.length > 0 && !isCurrent && each.name !== CONTROL_ENGINE)
        this.#runners.set(each.name, await runnerOnQueue(each, queue));
    }
    return true;
  }

  async close(): Promise<void> {
    this.queue?.close();
    await Promise.allSettled(this.runners.map((runner) => runner.close()));
  }
}

/** Cisco's second policy would only repeat the first one's findings. */
function isUsual({ name }: NamedEngine): boolean {
  return name !== "cisco-quiet";
}
