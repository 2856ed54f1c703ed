import { SkillcorpusError } from "../support/errors.js";

/** A visitor's request that is turned away, in words that may be shown to anyone. */
export class HttpError extends SkillcorpusError {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** Seconds, where waiting helps. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

/** A repository or skill that cannot be checked, however often it is tried. */
export function unsupported(code: string, message: string): HttpError {
  return new HttpError(422, code, message);
}

export function removed(): HttpError {
  return new HttpError(403, "removed", "Its author asked for this to be removed, so it cannot be submitted.");
}

export function repeatsRemoved(): HttpError {
  const { status, code } = removed();
  return new HttpError(
    status,
    code,
    "It repeats a text that someone else had removed from this site. If you wrote it, tell the site's operator.",
  );
}
