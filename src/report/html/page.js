// Sorts and shortens tables, and copies boxes. Both pages read whole without it.

const FIGURE = /^[^\w$-]*(-|−)?\+?\$?(\d[\d,]*(?:\.\d+)?)(?![\d,]*-\d)/;
const COPIED_MS = 2000;
const collator = new Intl.Collator("en", { numeric: true });

function keyOf(cell) {
  const text = cell?.textContent.trim() ?? "";
  const [, minus, digits] = FIGURE.exec(text) ?? [];
  return {
    text,
    figure: digits === undefined ? undefined : (minus ? -1 : 1) * Number(digits.replaceAll(",", "")),
  };
}

/** Figures sort largest first and names from A, then the other way. Cells with no figure stay last. */
function sortBy(table, header) {
  const body = table.tBodies[0];
  const rows = [...body.rows].map((row) => ({ row, ...keyOf(row.cells[header.cellIndex]) }));
  const isFigures = header.cellIndex > 0 && rows.some(({ figure }) => figure !== undefined);
  const was = header.getAttribute("aria-sort");
  const sign = (was ? was === "ascending" : isFigures) ? -1 : 1;
  rows.sort((a, b) =>
    isFigures
      ? (a.figure === undefined) - (b.figure === undefined) || sign * (a.figure - b.figure || 0)
      : sign * collator.compare(a.text, b.text),
  );
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  body.append(...rows.map(({ row }) => row));
  hideLaterRows(table);
}

function hideLaterRows({ tBodies, dataset }) {
  for (const [at, row] of [...tBodies[0].rows].entries()) row.hidden = at >= Number(dataset.rows);
}

function button(className, children) {
  const node = Object.assign(document.createElement("button"), { type: "button", className });
  node.append(...children);
  return node;
}

for (const table of document.querySelectorAll(":not(.grid) > .scroll > table")) {
  if (table.tBodies[0].rows.length < 2) continue;
  for (const header of table.tHead.rows[0].cells) {
    header.append(button("sort", header.childNodes));
    header.addEventListener("click", () => sortBy(table, header));
  }
}

for (const table of document.querySelectorAll("table[data-rows]")) {
  const more = button("more", [`Show all ${table.tBodies[0].rows.length.toLocaleString("en-US")} rows`]);
  more.addEventListener("click", () => {
    delete table.dataset.rows;
    hideLaterRows(table);
    more.remove();
    table.parentElement.focus({ preventScroll: true });
  });
  hideLaterRows(table);
  table.parentElement.after(more);
}

for (const box of document.querySelectorAll("pre.command")) {
  const copy = button("copy", ["Copy"]);
  copy.addEventListener("click", () => {
    getSelection().selectAllChildren(box);
    setTimeout(() => copy.replaceChildren("Copy"), COPIED_MS);
    navigator.clipboard?.writeText(box.textContent).then(
      () => copy.replaceChildren("Copied"),
      () => copy.replaceChildren("Selected"),
    );
  });
  box.after(copy);
}
