// A Plotly plot as a figure for print, with the zoom and the traces that the user has chosen.
import { plotlyLoaded } from "../lib/dash.js";
import { findAll } from "../lib/dom.js";
import { cardEntries, legendEntries } from "./key.js";
import { PAPER_FONT } from "./svg.js";

/** @import { Figure } from "./paper.js" */

const TALLEST_SHAPE = 0.8;

/**
 * The plot's legend, the entries of its neighbours' legends that name its traces, and its card's key.
 * @param {PlotElement} plot
 */
function keyOf(plot) {
  const card = plot.closest(".panel") ?? plot;
  const text = (/** @type {string} */ markup) =>
    new DOMParser().parseFromString(markup, "text/html").body.textContent;
  const names = new Set(plot.data.map(({ name }) => name && text(name)));
  const own = legendEntries(plot);
  const hasLegend = findAll(".infolayer .traces", plot).length > 0;
  const shared = hasLegend ? [] : legendEntries(card).filter(({ name }) => names.has(name));
  const entries = [...own];
  for (const entry of [...shared, ...cardEntries(card)]) {
    if (!entries.some(({ name }) => name === entry.name)) entries.push(entry);
  }
  return entries;
}

/**
 * @param {PlotElement} plot
 * @returns {Figure}
 */
export function plotlyFigure(plot) {
  const { data, layout } = plot;
  const [across, down] = [plot.clientWidth, layout.height ?? plot.clientHeight];
  const key = keyOf(plot);
  const margin = { ...layout.template?.layout?.margin, ...layout.margin };
  if (layout.legend?.x >= 1) margin.r = 12;
  const rows = Object.keys(layout).filter((name) => name.startsWith("yaxis")).length;
  const font = { ...layout.font, family: PAPER_FONT };
  const plain = { ...layout, font, margin, showlegend: false, paper_bgcolor: "rgba(0,0,0,0)" };
  return {
    heightAt(width) {
      // Panels one above another need their height, however narrow they are.
      const least = rows > 2 ? down : Math.min(down, TALLEST_SHAPE * width);
      return Math.max(least, Math.min((width * down) / across, 1.5 * down));
    },
    async draw(size) {
      await plotlyLoaded();
      const options = { ...size, format: "svg", imageDataOnly: true };
      const markup = await Plotly.toImage({ data, layout: plain }, options);
      const root = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
      // A heatmap's cells would blur into each other.
      for (const cells of root.querySelectorAll(".hm image")) {
        cells.setAttribute(
          "style",
          `opacity:${/** @type {SVGElement} */ (cells).style.opacity || 1}`,
        );
        cells.setAttribute("image-rendering", "optimizeSpeed");
      }
      return { root, key, margins: { top: margin.t ?? 0, bottom: margin.b ?? 0 } };
    },
  };
}
