// The buttons that save a table as CSV. The server's half is pages/saved_tables.py.
import { params } from "../lib/address.js";
import { dataOf, on } from "../lib/dom.js";
import { download, fileName } from "../shell/downloads.js";
import { shown } from "../shell/router.js";
import { originOf } from "./origin.js";

/**
 * A grid's cells, sorted and filtered as on the page, and the headings of the filters in use.
 * @param {string} id
 */
function cellsOf(id) {
  const grid = dash_ag_grid.getApi(id);
  const saved = grid
    .getColumns()
    .filter((column) => column.isVisible() || column.getColDef().context?.saved);
  const columns = saved.map((column) => column.getColDef());
  /** @type {unknown[][]} */
  const rows = [];
  grid.forEachNodeAfterFilterAndSort(({ data }) => rows.push(columns.map((c) => data[c.field])));
  const filtered = saved.filter((column) => column.isFilterActive());
  return {
    columns: columns.map((column) => column.headerName),
    rows,
    filters: filtered.map((column) => column.getColDef().headerName),
  };
}

on("click", "[data-save-table]", async (button) => {
  const [name, grid] = [dataOf(button, "name"), dataOf(button, "saveTable")];
  const { path, dataset, version } = shown;
  const view = { page: path, dataset, version, params: params() };
  const table = { ...view, ...originOf(button), name, cells: grid ? cellsOf(grid) : null };
  button.ariaBusy = "true";
  await download("table", table, fileName(name, "csv"));
  button.ariaBusy = null;
});
