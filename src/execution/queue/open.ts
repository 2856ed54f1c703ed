import type { RunOptions } from "../../support/progress.js";
import type { RemoteQueue } from "./remote.js";

/** BullMQ is loaded only by a command that is given a queue. */
export async function openQueue(url: string, options: RunOptions): Promise<RemoteQueue> {
  const { RemoteQueue } = await import("./remote.js");
  return RemoteQueue.open(url, options);
}
