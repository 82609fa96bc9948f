// The Rare events page: dragging chooses a region or period, and clicks feed the builder.
(() => {
  "use strict";
  const { api, on } = tremorlens;

  /** A new question has other models, and no use for the job that answers the old one. */
  function newQuestion(values = {}) {
    tremorlens.setParams({ ...values, members: null, join: null });
    const job = document.querySelector("#rare-results [data-job]");
    return job ? api(`jobs/${job.dataset.job}/forget`, {}).catch(() => null) : Promise.resolve();
  }
  on("change", ".rare-question :is(input, select)", () => newQuestion());

  const degrees = (value, limit) => Math.max(-limit, Math.min(limit, value)).toFixed(2);

  (window.dash_clientside ??= {}).rare = {
    region(dragged) {
      if (!dragged?.range) return;
      const [west, east] = dragged.range.x.map((value) => degrees(value, 360));
      const [south, north] = dragged.range.y.map((value) => degrees(value, 90));
      newQuestion({ south, north, west, east }).then(tremorlens.redraw);
    },
    period(dragged) {
      if (!dragged?.range) return;
      const [start, end] = dragged.range.x.map((time) => time.slice(0, 10));
      newQuestion({ start, end }).then(tremorlens.redraw);
    },
    pick(cell, point, _, members, chosen, rule) {
      const { no_update, callback_context } = dash_clientside;
      const source = callback_context.triggered_id;
      if (source === "rare-reset") return [chosen, rule];
      const clicked = (source === "rare-grid" ? cell : point)?.points[0].customdata;
      if (!clicked) return [no_update, no_update];
      if (source === "rare-points") return [clicked.split(" "), rule];
      const others = members.filter((member) => member !== clicked);
      return [others.length < members.length ? others : [...members, clicked], no_update];
    },
  };
})();
