import { fingerprintToBytes } from "../../rules/skill/fingerprint.js";
import type { Measurement } from "../../rules/skill/measure.js";
import type { MeasuredBlob } from "../database/state/blobs.js";

export function toStored({ fingerprint, ...rest }: Measurement): Omit<MeasuredBlob, "blob" | "bytes"> {
  // A copy, or a thread would send the whole pool that a small Buffer is a view of.
  return {
    problem: rest.problem,
    json: JSON.stringify(rest),
    fingerprint: fingerprint && new Uint8Array(fingerprintToBytes(fingerprint)),
  };
}
