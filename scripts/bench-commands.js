// Times every command that ends by itself, through the command line and the library, on a small and a large input.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { soundGithub } from "../test/support/doctor.js";
import { commit } from "../test/support/git.js";
import { startModel } from "../test/support/model.js";
import { folder } from "../test/support/scratch.js";
import { MIT, skill } from "../test/support/skills.js";
import { commandLine, libraryCall, timed } from "./bench-run.js";

const SIZES = { small: { repositories: 8, skillsEach: 3 }, large: { repositories: 300, skillsEach: 10 } };
const LANGUAGES = ["en", "de", "ru", "zh"];
const casesOf = (name) =>
  JSON.stringify([{ prompt: `Use ${name}`, expected_results: { final_output: { must_contain: ["Answer"] } } }]);
/** A command that ends sooner than this cannot be told from one that was stopped. */
const LEAST_STOPPED_SECONDS = 1.5;

function inputOf({ repositories, skillsEach }, bodyIn) {
  const from = folder();
  const skills = {};
  for (let owner = 0; owner < repositories; owner++) {
    const files = { LICENSE: MIT };
    for (let each = 0; each < skillsEach; each++) {
      const [name, language] = [`skill-${owner}-${each}`, LANGUAGES[owner % LANGUAGES.length]];
      files[`${name}/SKILL.md`] = skill(language, { name, body: bodyIn(language) });
      files[`${name}/run.sh`] = `curl https://example.invalid/${name}\n`;
    }
    commit(join(from, `owner${owner}`, "skills.git"), files);
    Object.assign(skills, files);
  }
  const cased = Object.keys(skills)
    .filter((path) => path.endsWith("/SKILL.md"))
    .slice(0, repositories / 4)
    .flatMap((path) => [
      [path, skills[path]],
      [path.replace("SKILL.md", "evals/cases.json"), casesOf(dirname(path))],
    ]);
  return { from, perLanguage: repositories, skills: folder(skills), cased: folder(Object.fromEntries(cased)) };
}

/** Each command as a list of words and as a call, in an order in which each finds what it needs in `dir`. */
function commandsOn({ from, perLanguage, skills, cased }, dir, { labeller, agent, github }) {
  const [v1, v2, results] = ["v1", "v2", "results"].map((name) => join(dir, name));
  const out = (name) => join(dir, name);
  const sources = { from: [from], dir };
  const both = (name, operands, options = {}, call = name) => ({
    words: [call, ...operands.flat(), ...flagsOf(options)],
    call: [call, ...operands, options],
    name,
  });
  const withCall = (command, ...call) => ({ ...command, call });
  return [
    both("build", [], { ...sources, perLanguage }),
    both("build --refresh", [], { ...sources, perLanguage, base: v1, refresh: true }, "build"),
    both("census", [], sources),
    both("index", [], { from: [from], out: out("known.index") }),
    both("inspect", [skills]),
    both("check", [[skills]]),
    both("verify", [v1]),
    both("search", [v1, "file"]),
    both("explain", ["owner1"], { dir }),
    both("diff", [v1, v2]),
    both("fetch", [v1], { out: out("packages") }),
    both("split", [v1], { out: out("split.csv") }),
    both("review", [v1], { out: out("sheet.csv") }),
    both("cite", [v1]),
    both("describe", [v2], labeller),
    both("samples", [], { out: out("planted"), plantedIn: v1 }),
    withCall(both("scan", [v1], { engine: "hidden-chars", results }), "scan", v1, {
      engines: ["hidden-chars"],
      results,
    }),
    both("report", [results]),
    withCall(both("board --import", [], { dir: out("service"), import: v1, results }, "board")),
    { ...both("doctor", []), env: github.env },
    both("evaluate", [[cased]], { ...agent, out: out("evaluation"), judge: "none" }),
    both("remove --redact", ["owner1"], { dir, redact: true }, "remove"),
  ];
}

function flagsOf(options) {
  return Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    return value === true ? [flag] : [flag, ...[value].flat().map(String)];
  });
}

/** It loads the skill that a case names, if that is on offer, and knows the answer only then. */
function willingAgent({ system, user, results }) {
  const [, name] = /^Use (skill-\d+-\d+)$/.exec(user) ?? [];
  if (!name || !system.includes(`${name}:`)) return "No idea";
  return results.length > 0 ? "Answer" : { call: ["load_skill", { name }] };
}

/** Returns the rows of a table. `bodyIn` writes the body of a skill in a language. */
export async function benchCommands(bodyIn, usualEnv) {
  const servers = {
    github: await soundGithub(),
    labeller: (await startModel(() => ({ json: { topic: "other" } }))).options,
    agent: (await startModel(willingAgent)).options,
  };
  const rows = new Map();
  for (const [size, amounts] of Object.entries(SIZES)) {
    const input = inputOf(amounts, bodyIn);
    const dir = folder();
    const byLibrary = commandsOn(input, folder(), servers);
    for (const [at, { name, words, env = usualEnv }] of commandsOn(input, dir, servers).entries()) {
      const before = folder();
      if (size === "large") cpSync(dir, before, { recursive: true });
      const run = await timed(commandLine(words), { env });
      const { call } = byLibrary[at];
      const library = call.length > 0 ? await timed(libraryCall(call), { env }) : undefined;
      const cells = [run, library].map((each) => each?.cpuSeconds.toFixed(2) ?? "");
      if (size === "large") {
        const again = commandsOn(input, before, servers)[at].words;
        cells.push(Math.round(run.megabytes), run.silence.toFixed(1), await secondsToStop(again, run.seconds, env));
      }
      rows.set(name, [...(rows.get(name) ?? [name]), ...cells]);
    }
  }
  return [["CPU seconds", "small", "library", "large", "library", "MB", "silence", "Ctrl-C"], ...rows.values()];
}

async function secondsToStop(words, wholeSeconds, env) {
  if (wholeSeconds < LEAST_STOPPED_SECONDS) return "";
  const stopAfter = wholeSeconds / 2;
  const { seconds } = await timed(commandLine(words), { env, stopAfter });
  return Math.max(0, seconds - stopAfter).toFixed(1);
}
