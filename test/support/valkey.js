import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { spawnSkillcorpus } from "./cli.js";
import { locate, testWith } from "./programs.js";
import { atEnd, folder } from "./scratch.js";

const NAMES = ["valkey-server", "redis-server"];
export const testWithValkey = testWith(...NAMES);

/** A real server that keeps nothing on disk. */
export async function startValkey() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  let server;
  const start = async () => {
    server = spawn(locate(...NAMES), ["--port", port, "--bind", "127.0.0.1", "--save", ""], { cwd: folder() });
    await new Promise((resolve) => server.stdout.on("data", (text) => /Ready to accept/.test(text) && resolve()));
  };
  const stop = () => server.kill("SIGKILL") && once(server, "exit");
  await start();
  atEnd(stop);
  return { url: `redis://127.0.0.1:${port}`, restart: () => stop().then(start) };
}

export function startWorker(url, args, env) {
  const worker = spawnSkillcorpus(["worker", "--queue", url, ...args], { env });
  atEnd(() => worker.child.kill("SIGKILL"));
  return worker;
}
