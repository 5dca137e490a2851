// Reads a table as it stands on the page.

/**
 * A cell's own text, and then each of its small lines.
 * @param {Element} cell
 */
function partsOf(cell) {
  const copy = /** @type {Element} */ (cell.cloneNode(true));
  const smalls = [...copy.querySelectorAll("small")];
  smalls.forEach((small) => small.remove());
  const [own, ...rest] = [copy, ...smalls].map((part) => (part.textContent ?? "").trim());
  return [own, ...rest.filter(Boolean)];
}

/**
 * JSON of its rows. The first has the headings, joined where there are several rows of them.
 * @param {Element} holder
 */
export async function cellsOf(holder) {
  const table = /** @type {HTMLTableElement} */ (holder.querySelector("table"));
  const tiers = [...(table.tHead?.rows ?? [])].map((row) =>
    [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(partsOf(cell).join(" "))),
  );
  const heads = tiers[0].map((_, at) => [
    tiers
      .map((tier) => tier[at])
      .filter(Boolean)
      .join(": "),
  ]);
  const rows = [...table.tBodies[0].rows].map((row) => [...row.cells].map(partsOf));
  return JSON.stringify([heads, ...rows]);
}
