import { createContext, Script } from "node:vm";
import { codeOf } from "../support/errors.js";
import { type Measurement, type MeasureRules, measure, unread } from "./measure.js";

// The VM's timeout is the one way to stop synchronous code mid-way. It runs our parser only, never a skill's text.
const call = new Script("task()");
const context = createContext({ task: null });

/** Like `measure`, but a file built to stall or overflow a parser is rejected instead. */
export function measureInTime(bytes: Uint8Array, rules: MeasureRules): Measurement {
  context.task = () => measure(bytes, rules);
  try {
    return call.runInContext(context, { timeout: Math.ceil(rules.parseSeconds * 1000) });
  } catch (error) {
    const gaveUp = codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" || error instanceof RangeError;
    if (!gaveUp) throw error;
    return unread(bytes.length, "parse-timeout");
  }
}
