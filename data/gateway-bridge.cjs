// Runs inside the sandbox: it passes a loopback port on to the gateway's socket, for as long as a command runs.
const { spawn } = require("node:child_process");
const { connect, createServer } = require("node:net");

const [port, socket, program, ...args] = process.argv.slice(2);

createServer((inside) => {
  const outside = connect(socket);
  inside.pipe(outside).pipe(inside);
  inside.on("error", () => outside.destroy());
  outside.on("error", () => inside.destroy());
}).listen(Number(port), "127.0.0.1", () => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
});
