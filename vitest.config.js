import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests run the compiled code as Node loads it, and this step compiles it first.
    globalSetup: ["test/support/compile.js"],
    server: { deps: { external: [/\/dist\//] } },
    setupFiles: ["test/support/setup.js"],
    // A worker keeps the loaded code from one file to the next, which saves a second for each file.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 4,
    // The workers already fill the cores, so more threads for garbage collection would only compete with them.
    execArgv: ["--single-threaded-gc", "--max-semi-space-size=64"],
  },
});
