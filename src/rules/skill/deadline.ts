import { createContext, Script } from "node:vm";
import { codeOf } from "../../support/errors.js";
import { type Measurement, type MeasureRules, measure, type Tier, unread } from "./measure.js";

// The VM's timeout is the one way to stop synchronous code mid-way. It runs our parser only, never a skill's text.
const call = new Script("task()");
const context = createContext({ task: null });
const SHARED_SECONDS = 2;

/** Like `measure`, but a file built to stall or overflow a parser is rejected instead. */
export function measureInTime(bytes: Uint8Array, rules: MeasureRules, tier?: Tier): Measurement {
  return inTime(rules.parseSeconds, () => measure(bytes, rules, tier)) ?? unread(bytes.length, "parse-timeout");
}

/** A deadline costs a thread, so files share one for as long as none of them is slow. */
export function measureAllInTime(files: Uint8Array[], rules: MeasureRules, tier?: Tier): Measurement[] {
  const measured: Measurement[] = [];
  if (files.length > 1) {
    inTime(Math.min(rules.parseSeconds, SHARED_SECONDS), () => {
      for (const bytes of files) measured.push(measure(bytes, rules, tier));
    });
  }
  return [...measured, ...files.slice(measured.length).map((bytes) => measureInTime(bytes, rules, tier))];
}

function inTime<Result>(seconds: number, task: () => Result): Result | null {
  context.task = task;
  try {
    return call.runInContext(context, { timeout: Math.ceil(seconds * 1000) });
  } catch (error) {
    if (codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" || error instanceof RangeError) return null;
    throw error;
  }
}
