import { getHeapStatistics, setFlagsFromString } from "node:v8";

const GARBAGE_BYTES = 56 * 1024 * 1024;
const GROWTH_PERCENT = { least: 20, most: 300 };
const LOOK_MS = 250;

/** Sets V8 up for a command line. The library leaves it alone, since the process is then its caller's. */
export function tuneEngine(): void {
  // Later versions of V8 need not have these flags.
  if (process.versions.v8.startsWith("11.")) {
    // It optimises a function so early that a command spends a fifth of its CPU time on code that soon ends.
    setFlagsFromString("--interrupt-budget=1000000");
    // Its young heap starts small, and would be collected dozens of times while it grows.
    setFlagsFromString("--semi-space-growth-factor=16");
  }
  // With memory to spare, V8 lets garbage grow to several times the live heap. A fixed amount is as fast, and bounds the memory.
  setInterval(() => {
    const percent = Math.round((100 * GARBAGE_BYTES) / getHeapStatistics().used_heap_size);
    const bounded = Math.min(GROWTH_PERCENT.most, Math.max(GROWTH_PERCENT.least, percent));
    setFlagsFromString(`--heap-growing-percent=${bounded}`);
  }, LOOK_MS).unref();
}
