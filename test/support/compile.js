import { execSync } from "node:child_process";

/** Compiles the source before any test runs, so that no test can pass on stale code. */
export default function compile() {
  execSync("npm run --silent build", { stdio: "inherit" });
}
