import { fingerprintToBytes } from "../../rules/skill/fingerprint.js";
import type { Measurement } from "../../rules/skill/measure.js";
import type { MeasuredBlob } from "../database/state/blobs.js";

export type StoredMeasurement = Omit<MeasuredBlob, "blob" | "bytes">;

export function toStored({ fingerprint, ...rest }: Measurement): StoredMeasurement {
  // The fingerprint is copied, or a thread would send the whole pool of which a small Buffer is a view.
  return {
    problem: rest.problem,
    isProvisional: rest.isProvisional,
    json: JSON.stringify(rest),
    fingerprint: fingerprint && new Uint8Array(fingerprintToBytes(fingerprint)),
  };
}
