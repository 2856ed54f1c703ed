const table = document.getElementById("entries");
const search = document.getElementById("search");
const language = document.getElementById("language");
const rows = [...table.tBodies[0].rows];
const haystacks = new Map(
  rows.map((row) => [
    row,
    [row.dataset.more, ...[...row.cells].map((cell) => cell.textContent)].join(" ").toLowerCase(),
  ]),
);

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const inLanguage = !language.value || row.dataset.language === language.value;
    row.hidden = !inLanguage || !words.every((word) => haystacks.get(row).includes(word));
  }
  document.getElementById("count").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function sortBy(header) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const each of header.parentElement.cells) each.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (a, b) =>
    a.dataset.value ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent);
  rows.sort((a, b) => sign * compare(a.cells[header.cellIndex], b.cells[header.cellIndex]));
  for (const row of rows) table.tBodies[0].append(row);
}

search.addEventListener("input", filter);
language.addEventListener("change", filter);
// Back restores the controls without an event of theirs, and only after the page is shown.
addEventListener("pageshow", () => setTimeout(filter));
for (const header of table.tHead.rows[0].cells) header.addEventListener("click", () => sortBy(header));
