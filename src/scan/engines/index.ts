import type { ModelOptions } from "../../execution/model/options.js";
import { locate } from "../../execution/sandbox/installation.js";
import { unique } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import type { RunFile } from "../results/folder.js";
import { cisco } from "./cisco.js";
import { readEngineFile, storedEngine } from "./custom.js";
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

/** It knows no words, so it shows what a difference between languages looks like when language cannot matter. */
export const CONTROL_ENGINE = "hidden-chars";

export interface NamedEngine {
  name: string;
  engine: Engine;
  /** The engine runs its analysis by a model. */
  usesModel?: boolean;
}

const MODEL_SUFFIX = "-model";

/** With a model, each engine that can use one is there twice: as it is, and under a name of its own with the model. */
export function withModelModes(engines: NamedEngine[], { model, baseUrl }: ModelOptions): NamedEngine[] {
  if (!model && !baseUrl) return engines;
  const modes = engines.flatMap(({ name, engine }) => {
    const mode = "scan" in engine ? undefined : engine.model;
    return mode ? { name: name + MODEL_SUFFIX, engine: { ...engine, args: mode.args }, usesModel: true } : [];
  });
  if (modes.length === 0) throw new UsageError("None of these engines can use a model. Leave --model out.");
  return [...engines, ...modes];
}

/** Each is a built-in engine's name, or the path of a YAML file. */
export function enginesFrom(written: string[]): NamedEngine[] {
  const engines = unique(written).map((text) => {
    if (!/\.ya?ml$/i.test(text)) return { name: text, engine: engineNamed(text) };
    const own = readEngineFile(text);
    if (ENGINES.has(own.name))
      throw new UsageError(`${text}: "${own.name}" is a built-in engine. Choose another name.`);
    return own;
  });
  if (new Set(engines.map(({ name }) => name)).size < engines.length)
    throw new UsageError("Two engine files have the same name in them. Change one.");
  return engines;
}

export function engineNamed(name: string): Engine {
  const engine = ENGINES.get(name);
  if (!engine)
    throw new UsageError(`There is no engine "${name}". Use ${[...ENGINES.keys()].join(", ")}, or a YAML file.`);
  return engine;
}

/** The built-in engines that can run here. */
export function installedEngines(env: NodeJS.ProcessEnv): NamedEngine[] {
  return [...ENGINES].flatMap(([name, engine]) =>
    "scan" in engine || locate(engine.program, env) ? [{ name, engine }] : [],
  );
}

export function engineOfRun({ engine, definition }: RunFile): Engine {
  return definition ? storedEngine(definition, `The run of ${engine}`) : engineNamed(engine.replace(MODEL_SUFFIX, ""));
}
