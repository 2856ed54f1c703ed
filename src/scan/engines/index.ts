import { UsageError } from "../../support/errors.js";
import { cisco } from "./cisco.js";
import type { Engine } from "./engine.js";
import { hiddenChars } from "./hidden-chars.js";
import { skillevaluator } from "./skillevaluator.js";
import { skillspector } from "./skillspector.js";

export const ENGINES = new Map<string, Engine>([
  ["cisco-balanced", cisco("balanced")],
  ["cisco-quiet", cisco("quiet")],
  ["skillspector", skillspector],
  ["skillevaluator", skillevaluator],
  ["hidden-chars", hiddenChars],
]);

export function engineNamed(name: string): Engine {
  const engine = ENGINES.get(name);
  if (!engine) throw new UsageError(`There is no engine "${name}". Use ${[...ENGINES.keys()].join(", ")}.`);
  return engine;
}
