import { workerData } from "piscina";
import { measureAllInTime } from "../../rules/skill/deadline.js";
import type { Tier } from "../../rules/skill/measure.js";
import { type StoredMeasurement, toStored } from "./stored.js";

/** Files end to end in one buffer, which can be handed to a thread without a copy. */
export interface Batch {
  bytes: Uint8Array;
  sizes: number[];
  tier: Tier;
}

export default function measureInWorker({ bytes, sizes, tier }: Batch): StoredMeasurement[] {
  let end = 0;
  const files = sizes.map((size) => {
    end += size;
    return bytes.subarray(end - size, end);
  });
  return measureAllInTime(files, workerData, tier).map(toStored);
}
