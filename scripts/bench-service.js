// The service's part of the benchmark: a page of the board at two sizes, and requests while a scan runs.
import { serve } from "../dist/index.js";
import { SiteStore } from "../dist/site/database/store.js";
import { median, quantile } from "../dist/support/statistics.js";
import { FakeGithub } from "../test/support/github.js";
import { folder } from "../test/support/scratch.js";
import { clientFor } from "../test/support/service.js";
import { prose, random, skill } from "../test/support/skills.js";

const ROUNDS = 150;

async function serviceOf(size, env) {
  const dir = folder();
  const state = new SiteStore(dir);
  const same = {
    host: "forge.invalid",
    repositoryId: null,
    ownerId: null,
    path: "SKILL.md",
    url: "",
    origin: "corpus",
    structure: null,
    security: null,
    live: { status: "not run" },
    commit: "",
    digest: "",
    checkedAt: "",
  };
  state.sql.transaction(() => {
    for (let n = 0; n < size; n++) {
      const [language, category] = [["en", "de", "ru", "zh"][n % 4], `kind ${n % 7}`];
      const quality = Math.round(random() * 1000) / 10;
      state.skills.put({
        ...same,
        id: `skill-${n}`,
        name: `name${n}x`,
        repository: `o${n}/r`,
        description: prose(language, 1),
        language,
        category,
        quality,
      });
    }
  });
  state.sql.close();
  const server = await serve({ dir, port: 0, env, engines: ["hidden-chars"] });
  const late = Buffer.from(JSON.stringify([-5, "", ""])).toString("base64url");
  return {
    ...server,
    paths: ["/", `/?cursor=${late}`, "/?language=de&category=kind+3", "/?search=name777x", "/?search=the"],
  };
}

async function microseconds(url) {
  const started = performance.now();
  const reply = await fetch(url);
  if (!(await reply.text()).includes("<tbody>")) throw new Error(`${url} shows no skill`);
  return 1000 * (performance.now() - started);
}

/** Pairs of columns for `compare`. */
export async function benchService() {
  const large = Object.fromEntries(
    [1, 2, 3, 4].flatMap((n) => [
      [`s${n}/SKILL.md`, skill()],
      [`s${n}/large.txt`, prose("ru", 50).repeat(4000)],
    ]),
  );
  const github = await FakeGithub.start({ "a/x": large });
  const services = [await serviceOf(100_000, github.env), await serviceOf(10_000, github.env)];
  try {
    const titles = ["First page", "A late page", "Filtered", "A rare word", "A common word"];
    const sizes = services.map(() => ({}));
    for (const [at, title] of titles.entries()) {
      const times = services.map(() => []);
      for (let round = 0; round < ROUNDS; round++)
        for (const [which, { url, paths }] of services.entries())
          times[which].push(await microseconds(url + paths[at]));
      for (const [which, own] of times.entries()) sizes[which][`${title}, median µs`] = median(own);
    }
    const { url, submit, until } = clientFor(services[0].url);
    const [idle, busy] = [[], []];
    while (idle.length < 3 * ROUNDS) idle.push(await microseconds(url));
    let isScanning = true;
    const scanning = Promise.all((await submit("a/x")).map((id) => until(id))).finally(() => {
      isScanning = false;
    });
    while (isScanning) busy.push(await microseconds(url));
    if ((await scanning).some(({ status }) => status !== "completed")) throw new Error("A scan did not complete");
    const spread = (times) => ({
      "First page, median µs": median(times),
      "First page, 99th percentile µs": quantile(times, 0.99),
    });
    return { sizes, load: [spread(busy), spread(idle)] };
  } finally {
    for (const { close } of services) await close();
  }
}
