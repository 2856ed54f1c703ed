// One crawl in a process of its own, so that its peak memory is its own.
const [which, dir, perLanguage] = process.argv.slice(2);
if (which === "plain") await (await import("./bench-plain.js")).crawlPlainly(process.env, Number(perLanguage));
else await (await import("../dist/index.js")).build({ dir, perLanguage: Number(perLanguage) });
console.log(process.resourceUsage().maxRSS / 1024);
