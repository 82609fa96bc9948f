// Figures as SVG or PNG, tables as CSV, and exports.
(() => {
  "use strict";
  const { el, on, request, tell } = tremorlens;

  const save = (href, name) => el("a", { href, download: name }).click();

  function fileName(name, ending) {
    const { dataset, simulated } = tremorlens.shown;
    return `${[simulated && "simulated", dataset, name].filter(Boolean).join("-")}.${ending}`;
  }

  /** Save what a route answers; its errors and notes are shown. */
  async function download(path, body, name) {
    try {
      const response = await request(path, body);
      const header = (key, absent) => decodeURIComponent(response.headers.get(key) ?? absent);
      const address = URL.createObjectURL(await response.blob());
      save(address, name ?? header("X-File-Name"));
      setTimeout(() => URL.revokeObjectURL(address), 60_000);
      JSON.parse(header("X-Notes", "[]")).forEach((note) => tell(note, "warning"));
    } catch (error) {
      tell(error.message, "error");
    }
  }
  tremorlens.download = download;

  on("click", "[data-save-figure]", async (button) => {
    const box = button.closest(".figure-box");
    const plot = box.querySelector(".js-plotly-plot:not(.off-screen)");
    const annotations = [...(plot.layout.annotations ?? [])];
    if (tremorlens.shown.simulated) {
      const corner = { xref: "paper", yref: "paper", x: 1, y: 1, yanchor: "top" };
      annotations.push({ text: "Simulated data", showarrow: false, ...corner });
    }
    const format = button.dataset.saveFigure;
    const image = await Plotly.toImage(
      { data: plot.data, layout: { ...plot.layout, annotations } },
      { format, width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? 3 : 1 },
    );
    save(image, fileName(button.dataset.name, format));
  });

  on("click", "[data-save-table]", ({ dataset }) => {
    const grid = dash_ag_grid.getApi(dataset.saveTable);
    const columns = grid.getAllDisplayedColumns().map((column) => column.getColDef());
    const rows = [];
    grid.forEachNodeAfterFilterAndSort(({ data }) => rows.push(columns.map((c) => data[c.field])));
    const table = { columns: columns.map((column) => column.headerName), rows };
    download("table", table, fileName(dataset.name, "csv"));
  });

  on("click", "[data-download]", async (button) => {
    if (tremorlens.outbox.waiting().length) {
      return tell("Some decisions are not saved yet. Download once the sidebar says Saved.", "warning");
    }
    button.disabled = true;
    await download(button.dataset.download);
    button.disabled = false;
  });
})();
