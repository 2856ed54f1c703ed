import type { Fingerprint } from "../skill/fingerprint.js";
import type { Dates } from "./dates.js";
import { type Holding, holderBefore } from "./first-holder.js";

/** A text that an earlier build knew to be one owner's, under terms that allow no copy. */
export interface EarlierText {
  blob: string;
  fingerprint: Fingerprint | null;
  /** This is a hash of that owner. */
  owner: string;
  dates: Dates;
  /** Its terms forbid copying. Otherwise they only grant nothing. */
  isClosed: boolean;
}

/** Returns the remembered texts that bind a holder: those of other owners, unless the holder is known to have come first. */
export function bindingTexts(texts: EarlierText[], holder: Holding & { ownerHash: string }): EarlierText[] {
  return texts.filter((text) => text.owner !== holder.ownerHash && holderBefore([text], [holder]) === undefined);
}
