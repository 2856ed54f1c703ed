import { readdirSync, readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/cli.js";

const SRC = join(ROOT, "src");
const LAYERS = [
  "support",
  "rules",
  "clients",
  "format",
  "crawl",
  "corpus",
  "check",
  "execution",
  "describe",
  "evaluate",
  "scan",
  "site",
  "stores",
  "index",
  "cli",
];
const layerOf = (path) => LAYERS.indexOf(relative(SRC, path).split(/[/.]/)[0]);

const sources = readdirSync(SRC, { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => ({ path: join(SRC, path), text: readFileSync(join(SRC, path), "utf8") }));

const importsIn = (text) =>
  [...text.matchAll(/(?:\bfrom |\bimport ?\(?\s*|\brequire\(\s*)["`]([\w@.][\w@./:-]*)/g)].map(([, name]) => name);

test("static, dynamic and bare imports are all seen", () => {
  const text = 'import a from "./a.js";\nawait import(\n"./b.js");\nimport "c";\nrequire("d/e");';
  expect(importsIn(text)).toEqual(["./a.js", "./b.js", "c", "d/e"]);
});

test("every source file lies in a layer, and imports only from its own or a lower one", () => {
  expect(sources.filter(({ path }) => layerOf(path) < 0)).toEqual([]);
  const upwards = sources.flatMap(({ path, text }) =>
    importsIn(text)
      .filter((name) => name.startsWith(".") && layerOf(resolve(dirname(path), name)) > layerOf(path))
      .map((name) => `${relative(SRC, path)} imports ${name}`),
  );
  expect(upwards).toEqual([]);
});

test("the rules start no program, open no database and reach no server", () => {
  const impure = sources
    .filter(({ path }) => layerOf(path) === LAYERS.indexOf("rules"))
    .flatMap(({ text }) =>
      importsIn(text).filter((name) =>
        /child_process|fs\/promises|undici|sqlite|support\/(?:process|http|files)\.js/.test(name),
      ),
    );
  expect(impure).toEqual([]);
});

test("a production install has every package that the compiled code imports, and no other", () => {
  const imported = sources
    .flatMap(({ text }) =>
      importsIn(
        text.replace(/^import type [^;]*;|^\s*(?:\/\/|\/?\*).*/gm, "").replace(/(?<!\} |^import \w+ )from /gm, ""),
      ),
    )
    .filter((name) => !name.startsWith(".") && !name.startsWith("node:") && !builtinModules.includes(name))
    .map((name) =>
      name
        .split("/")
        .slice(0, name.startsWith("@") ? 2 : 1)
        .join("/"),
    );
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect([...new Set(imported)].sort()).toEqual(Object.keys(dependencies).sort());
});
