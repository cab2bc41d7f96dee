const table = document.querySelector("table.class");
const body = table.tBodies[0];
const headings = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

function compare(a, b) {
  if ("value" in a.dataset) return a.dataset.value - b.dataset.value;
  return collator.compare(a.textContent.trim(), b.textContent.trim());
}

headings.forEach((heading, column) => {
  heading.querySelector("button").addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
  });
});

const plain = (text) => text.normalize("NFKC").toLowerCase();

document.querySelector("input[type=search]").addEventListener("input", (event) => {
  const wanted = plain(event.target.value).trim();
  for (const row of body.rows) row.hidden = !plain(row.textContent).includes(wanted);
});
