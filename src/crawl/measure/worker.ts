import { workerData } from "piscina";
import { measureAllInTime } from "../../rules/skill/deadline.js";
import { type StoredMeasurement, toStored } from "./stored.js";

/** Files end to end in one buffer, which can be handed to a thread without a copy. */
export interface Batch {
  bytes: Uint8Array;
  sizes: number[];
}

export default function measureInWorker({ bytes, sizes }: Batch): StoredMeasurement[] {
  let end = 0;
  const files = sizes.map((size) => {
    end += size;
    return bytes.subarray(end - size, end);
  });
  return measureAllInTime(files, workerData).map(toStored);
}
