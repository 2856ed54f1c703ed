// Loaded into the tests and into every Node process that they start: any connection but to loopback fails.
import { Socket } from "node:net";

const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = (typeof first === "object" ? first.host : second) ?? "localhost";
  if (typeof host === "string" && !["127.0.0.1", "::1", "localhost"].includes(host)) {
    throw new Error(`Tests must not connect to ${host}`);
  }
  return connect.apply(this, args);
};
