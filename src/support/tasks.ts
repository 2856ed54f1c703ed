/** Runs a few tasks at a time. Adding waits for room, so whoever feeds it cannot run ahead. */
export class Tasks {
  readonly #running = new Set<Promise<void>>();
  #failure: { error: unknown } | undefined;
  #onRoom = (): void => {};

  constructor(private readonly width: number) {}

  /** For one feeder at a time. After a task has failed, this throws its error once the others have ended. */
  async add(task: () => Promise<void>): Promise<void> {
    if (this.#running.size >= this.width) {
      await new Promise<void>((resolve) => {
        this.#onRoom = resolve;
      });
    }
    if (this.#failure) await this.finish();
    const running: Promise<void> = task()
      .catch((error: unknown) => {
        this.#failure ??= { error };
      })
      .finally(() => {
        this.#running.delete(running);
        this.#onRoom();
      });
    this.#running.add(running);
  }

  async finish(): Promise<void> {
    await Promise.all(this.#running);
    if (this.#failure) throw this.#failure.error;
  }
}

/** Unlike `Promise.all`, nothing is still running when this returns or throws. */
export async function inParallel<Item>(
  items: Iterable<Item>,
  width: number,
  task: (item: Item) => Promise<void>,
): Promise<void> {
  const tasks = new Tasks(width);
  for (const item of items) await tasks.add(() => task(item));
  await tasks.finish();
}

/** The results of a few tasks at a time, in the order in which they end. */
export async function* mapUnordered<Item, Result>(
  items: Iterable<Item>,
  width: number,
  task: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const tasks = new Tasks(width);
  const ready: Result[] = [];
  try {
    for (const item of items) {
      await tasks.add(async () => void ready.push(await task(item)));
      yield* ready.splice(0);
    }
  } finally {
    await tasks.finish();
  }
  yield* ready;
}
