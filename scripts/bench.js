// Times skillcorpus on generated data served from loopback. The arguments name the parts to run, and the default is all.
import "../test/support/offline.js";

import { join } from "node:path";
import { columns } from "../dist/cli/command.js";
import { loadRules } from "../dist/format/settings/rules.js";
import { readVersion } from "../dist/format/version.js";
import { DEFAULT_LIMITS } from "../dist/rules/limits.js";
import { measureAllInTime } from "../dist/rules/skill/deadline.js";
import { measure } from "../dist/rules/skill/measure.js";
import { sum } from "../dist/support/collections.js";

import { FakeGithub } from "../test/support/github.js";
import { cleanUp, folder } from "../test/support/scratch.js";
import { MIT, prose, random, skill } from "../test/support/skills.js";
import { row, sqliteTable } from "../test/support/table.js";
import { benchCommands } from "./bench-commands.js";
import { inspectPlainly } from "./bench-plain.js";
import { libraryCall, timed } from "./bench-run.js";
import { benchService } from "./bench-service.js";

const [REPOSITORIES, SKILLS_EACH, PER_LANGUAGE, LATENCY_MS] = [100, 10, 10, 50];
const [PASSES, TURN] = [3, 100];
const LANGUAGES = ["en", "en", "de", "ru", "zh"];

const several = (most, make) => Array.from({ length: 1 + Math.floor(random() * most) }, make);
const identifier = () => `run_${Math.floor(random() * 1e9).toString(36)}`;

/** Skills with one structure and the same code would be one family, so each gets its own. */
function bodyIn(language) {
  const line = () => prose(language, 1);
  const blocks = [
    () => several(6, () => `- **${line()}** \`${identifier()}()\``).join("\n"),
    () => ["| a | b |", "|---|---|", ...several(5, () => `| ${line()} | 1 |`)].join("\n"),
    () => ["```sh", ...several(6, () => `${identifier()} --fast input.txt`), "```"].join("\n"),
  ];
  const block = () => blocks[Math.floor(random() * blocks.length)]();
  const section = () => [`## ${line()}`, prose(language, 4), ...several(2, block)].join("\n\n");
  return [section(), ...several(20, section)].join("\n\n");
}

const generate = (language) => Buffer.from(skill(language, { body: bodyIn(language) }));

const originals = Array.from({ length: (REPOSITORIES * SKILLS_EACH) / 2 }, (_, n) =>
  generate(LANGUAGES[n % LANGUAGES.length]),
);
const megabytes = sum(originals.map(({ length }) => length)) / 1e6;

/** Files a second of CPU time for each, after a warm-up. They take short turns, as a shared machine's speed drifts. */
function inspectionRates(inspectors) {
  for (const inspect of inspectors) inspect(originals);
  const microseconds = inspectors.map(() => 0);
  for (let from = 0; from < PASSES * originals.length; from += TURN) {
    const files = Array.from({ length: TURN }, (_, n) => originals[(from + n) % originals.length]);
    inspectors.forEach((inspect, which) => {
      const before = process.cpuUsage();
      inspect(files);
      const { user, system } = process.cpuUsage(before);
      microseconds[which] += user + system;
    });
  }
  return microseconds.map((spent) => (PASSES * originals.length) / (spent / 1e6));
}

/** One skill of 150 KB for each kind of run, set beside the same bytes in lines of 60 characters. */
function unbrokenRuns(rules) {
  const units = { Latin: "a", Cyrillic: "ж", Chinese: "技", Base64: "QUJD", Digits: "1", Spaces: " ", Brackets: "[(" };
  const cost = (body) => {
    const bytes = Buffer.from(skill("en", { body: `${prose("en", 20)}\n\nText ${body}.` }));
    const before = process.cpuUsage();
    for (let pass = 0; pass < 10; pass++) measure(bytes, rules);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 10;
  };
  const runs = Object.entries(units).map(([name, unit]) => [name, unit.repeat(150_000 / Buffer.byteLength(unit))]);
  const costs = (shape) => Object.fromEntries(runs.map(([name, run]) => [`${name}, microseconds`, cost(shape(run))]));
  const inLines = (run) => run.replace(/.{60}/gu, "$&\n");
  costs(inLines);
  return [costs((run) => run), costs(inLines)];
}

async function runBuild(github, which, options = {}) {
  github.requests = [];
  const dir = folder();
  const call = libraryCall([which, { dir, perLanguage: PER_LANGUAGE, ...options }]);
  const usage = await timed(call, { env: { ...github.env, no_proxy: "127.0.0.1" } });
  if (which === "build") await requireFullSets(dir);
  return usage;
}

/** A build that falls short goes through every candidate, and is then no measure of an ordinary one. */
async function requireFullSets(dir) {
  const { manifest } = await readVersion(join(dir, "v1"));
  if (manifest.funnel.some(({ shortfall }) => shortfall > 0)) throw new Error("The generated skills fill no set.");
}

/** The served skills, then unlicensed ones that selection never reaches, half of them exact duplicates. */
function* tableRows(size) {
  for (let n = 0; n < size; n++) {
    const repository = Math.floor(n / SKILLS_EACH);
    const path = `s${n % SKILLS_EACH}/SKILL.md`;
    if (repository < REPOSITORIES) {
      yield row(`owner${repository}/skills`, path, originals[n % originals.length].toString());
    } else if (n % 2 === 0) {
      const padding = row(`pad${repository}/skills`, path, skill("en", { body: prose("en", 30) }));
      yield padding;
      yield { ...padding, repo_full_name: `mirror${repository}/skills`, content: null };
    }
  }
}

async function fromTable(github, size) {
  const repos = Array.from({ length: REPOSITORIES }, (_, n) => ({
    full_name: `owner${n}/skills`,
    is_fork: 0,
    license: "MIT",
  }));
  const { megabytes, cpuSeconds, seconds } = await runBuild(github, "build", {
    from: [sqliteTable(tableRows(size), repos)],
  });
  return {
    Rows: size,
    Seconds: seconds,
    "CPU seconds": cpuSeconds,
    "Peak memory in MB": megabytes,
    "Raw downloads": github.count("raw"),
  };
}

async function crawl(github, which) {
  const { megabytes, seconds } = await runBuild(github, which);
  return {
    "Crawl, files a second": (REPOSITORIES * SKILLS_EACH) / seconds,
    "Crawl, peak memory in MB": megabytes,
    "Search requests": github.count("search"),
    "Other API requests": github.count("core") + github.count("graphql"),
    "Raw downloads": github.count("raw"),
    "Git requests": github.count("git"),
  };
}

function compare(titles, a, b) {
  const rows = Object.keys(a).map((name) => [
    name,
    Math.round(a[name]),
    Math.round(b[name]),
    b[name] ? (a[name] / b[name]).toFixed(2) : "",
  ]);
  console.log(`${columns([["", ...titles, "ratio"], ...rows]).join("\n")}\n`);
}

async function servedSkills() {
  const github = await FakeGithub.start();
  github.latency = LATENCY_MS;
  for (let n = 0; n < REPOSITORIES; n++) {
    const skills = Array.from({ length: SKILLS_EACH }, (_, at) => [
      `s${at}/SKILL.md`,
      originals[(n * SKILLS_EACH + at) % originals.length],
    ]);
    github.add(`owner${n}/skills`, { LICENSE: MIT, ...Object.fromEntries(skills) }, { license: "MIT" });
    github.head(`owner${n}/skills`); // made now, so that neither crawl pays for it
  }
  return github;
}

const PARTS = {
  async crawl(github) {
    const settings = {
      dir: folder(),
      languages: [],
      profile: "default",
      licensePolicy: "open",
      limits: DEFAULT_LIMITS,
    };
    const rules = loadRules(settings).measure;
    console.log(
      `${REPOSITORIES * SKILLS_EACH} skills in ${REPOSITORIES} repositories, half of them copies; ${megabytes.toFixed(1)} MB distinct; ${LATENCY_MS} ms a reply\n`,
    );
    const [ourRate, plainRate] = inspectionRates([
      (files) => measureAllInTime(files, rules),
      (files) => files.map(inspectPlainly),
    ]);
    const ours = { "Inspection, files a CPU second": ourRate, ...(await crawl(github, "build")) };
    const plain = { "Inspection, files a CPU second": plainRate, ...(await crawl(github, "plain")) };
    compare(["skillcorpus", "plain"], ours, plain);
    compare(["one run", "short lines"], ...unbrokenRuns(rules));
  },
  async commands(github) {
    console.log(`${columns(await benchCommands(bodyIn, github.env)).join("\n")}\n`);
  },
  async tables(github) {
    compare(["large table", "small table"], await fromTable(github, 200_000), await fromTable(github, 20_000));
  },
  async site() {
    const { sizes, load } = await benchService();
    compare(["100,000 skills", "10,000 skills"], ...sizes);
    compare(["while scanning", "idle"], ...load);
  },
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!asked.every((name) => name in PARTS)) throw new Error(`The parts are ${Object.keys(PARTS).join(", ")}.`);
try {
  const github = await servedSkills();
  for (const name of asked) await PARTS[name](github);
} finally {
  await cleanUp();
}
