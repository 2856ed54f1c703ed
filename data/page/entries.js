// The list of entries in report.html. The page puts `WordIndex`, `fieldsOfEntry` and `stemmers` above this script.

const PAGE = 20;
const ORDERS = {
  name: (a, b) => a.name.localeCompare(b.name),
  largest: (a, b) => b.bytes - a.bytes,
  newest: (a, b) => (b.first ?? "").localeCompare(a.first ?? ""),
};

const read = (id) => JSON.parse(document.getElementById(id).textContent);
const entries = read("entry-data");
const byId = new Map(entries.map((entry) => [entry.id, entry]));
const index = new WordIndex(entries, fieldsOfEntry, { stemmers, stopWords: new Set(read("stop-words")) });
const [form, list, more, count] = ["filters", "entries", "more", "count"].map((id) => document.getElementById(id));
let found = [];

/** Strings become text, so nothing that an author wrote is ever read as markup. */
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function matching({ q = "", language, topic, does, storage, whose, order }) {
  if (byId.has(q.trim())) return [byId.get(q.trim())];
  const isWanted = (entry) =>
    (!language || entry.language === language) &&
    (!topic || entry.topic === topic) &&
    (!does || entry.capabilities.includes(does)) &&
    (!storage || entry.storage === storage) &&
    (!whose || entry.provenance.kind === whose);
  const matches = index.search(q, isWanted);
  return Object.hasOwn(ORDERS, order) ? matches.toSorted(ORDERS[order]) : matches;
}

function show() {
  found = matching(Object.fromEntries(new FormData(form)));
  count.value = `${found.length.toLocaleString("en")} of ${entries.length.toLocaleString("en")} entries`;
  list.replaceChildren();
  showMore();
  if (found.length === 1) list.firstChild.open = true;
}

function showMore() {
  const shown = list.children.length;
  list.append(...found.slice(shown, shown + PAGE).map(rowOf));
  more.hidden = list.children.length === found.length;
}

function rowOf(entry) {
  const { name, language, topic, repository, storage, capabilities } = entry;
  const tags = capabilities.flatMap((each) => [" ", element("span", { className: "tag" }, each)]);
  const facts = element(
    "span",
    { className: "note" },
    [language, topic, repository, storage].filter(Boolean).join(" · "),
  );
  const row = element(
    "details",
    { className: "entry" },
    element("summary", {}, element("b", {}, name), ...tags, facts),
  );
  row.addEventListener("toggle", () => row.append(detailsOf(entry)), { once: true });
  return row;
}

function detailsOf(entry) {
  const { url, repository, path, archive, text } = entry;
  const place = `${repository}/${path}`;
  const facts = [
    ["Source", url ? element("a", { href: url, rel: "noreferrer" }, place) : place],
    ["Keywords", entry.keywords.join(", ")],
    ["Hosts", entry.hosts.join(", ")],
    ["Programs", entry.programmingLanguages.join(", ")],
    ...entry.facts,
    ["Family", familyOf(entry)],
    ["Archive", archive && element("a", { href: archive }, archive)],
    ["Id", entry.id],
  ];
  const rows = facts.flatMap(([title, value]) => (value ? [element("dt", {}, title), element("dd", {}, value)] : []));
  const shown = text && element("pre", {});
  if (text) textAt(text).then((content) => shown.append(content));
  return element("div", {}, element("dl", { className: "facts" }, ...rows), shown);
}

function familyOf(entry) {
  const relatives = entries.filter((other) => entry.family && other.family === entry.family && other !== entry);
  const links = relatives.flatMap(({ id, name, language, repository }) => [
    element("a", { href: `?q=${id}` }, `${name} (${language}, ${repository})`),
    element("br", {}),
  ]);
  return links.length > 0 ? element("span", {}, ...links) : "No other entry is of its family.";
}

async function textAt([block, at]) {
  const bytes = Uint8Array.from(atob(read(`texts-${block}`)), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(unpacked).json())[at];
}

form.addEventListener("input", () => {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `?${new URLSearchParams(chosen)}`);
  show();
});
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => {
  const shown = list.children.length;
  showMore();
  list.children[shown].firstChild.focus();
});
for (const [name, value] of new URLSearchParams(location.search))
  if (form.elements.namedItem(name)) form.elements.namedItem(name).value = value;
show();
