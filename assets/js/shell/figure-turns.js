// Dash would draw all of a page's figures and tables before the browser paints any of it. So the
// page arrives with an empty place for each, and they are put in one by one, those in view first.
import { html, plotlyLoaded } from "../lib/dash.js";
import { on } from "../lib/dom.js";
import { painted } from "../lib/timing.js";

/** @typedef {{ place: string, graph: DashComponent }} Turn */

/**
 * The components that wait, and what each puts on the page.
 * @type {Record<string, string | undefined>}
 */
const DRAWN_AS = { Graph: ".js-plotly-plot", AgGrid: ".ag-root", Select: "select" };
/** A shorter list is quick to draw. */
const LONG_LIST = 1000;
/** As in components/tables.py. */
const HEADER_PX = 32;
const ROW_PX = 28;

/** @type {Turn[]} */
let waiting = [];
let drawing = false;

/**
 * @param {unknown} node
 * @returns {node is DashComponent}
 */
const isComponent = (node) => typeof node === "object" && node !== null && "props" in node;

/**
 * What stands in a graph's place. A Store takes its id, so that callbacks can already address it.
 * @param {DashComponent} graph
 */
function standIn({ props }) {
  const style = { .../** @type {{ height?: unknown }} */ (props.style) };
  if (Array.isArray(props.rowData)) style.height ??= HEADER_PX + ROW_PX * props.rowData.length;
  const space = html("Div", { className: "dash-graph", style });
  if (!props.id) return [space];
  const store = { id: props.id, figure: props.figure, value: props.value };
  return [{ namespace: "dash_core_components", type: "Store", props: store }, space];
}

/**
 * A page's or a section's content with its graphs held back. Call drawInTurns once it is on the page.
 * @param {unknown} content
 * @param {boolean} isRedraw Figures that are on screen then change in place, without a blank.
 * @param {string} section Its id, if this is not the whole page.
 */
export function holdFigures(content, isRedraw, section = "") {
  let count = 0;
  if (!section) waiting = [];

  /** @type {(node: unknown) => unknown} */
  const visit = (node) => {
    if (Array.isArray(node)) return node.map(visit);
    if (!isComponent(node)) return node;
    const drawn = DRAWN_AS[node.type];
    const { options } = node.props;
    const isLong = Array.isArray(options) && options.length >= LONG_LIST;
    if (!drawn || (node.type === "Select" && !isLong)) {
      const { children } = node.props;
      return children ? { ...node, props: { ...node.props, children: visit(children) } } : node;
    }
    const place = `figure-place-${section}${count++}`;
    const stays = isRedraw && document.querySelector(`#${place} ${drawn}`);
    if (!stays) waiting.push({ place, graph: node });
    const children = stays ? [node] : standIn(node);
    return html("Div", { id: place, className: "figure-place", children });
  };
  return visit(content);
}

/** @param {Turn} turn */
function isInView({ place }) {
  const space = document.getElementById(place)?.lastElementChild;
  return space?.checkVisibility() && space.getBoundingClientRect().top < innerHeight;
}

/** @param {Turn} turn */
function draw({ place, graph }) {
  if (!document.getElementById(place)) return; // a callback has replaced that part of the page
  // A callback may have changed the figure while it waited.
  const latest = graph.props.id ? dash_component_api.getLayout(graph.props.id) : graph;
  const figure = latest?.props.figure;
  const props = figure ? { ...graph.props, figure } : graph.props;
  dash_clientside.set_props(place, { children: [{ ...graph, props }] });
}

// A hand on its way to the sidebar's links will soon want a figure.
on("pointerover", ".sidebar nav", plotlyLoaded);

export async function drawInTurns() {
  if (drawing || !waiting.length) return;
  drawing = true;
  try {
    while (waiting.length) {
      if (waiting.some(({ graph }) => graph.type === "Graph")) await plotlyLoaded();
      await painted();
      const next = Math.max(0, waiting.findIndex(isInView));
      waiting.splice(next, 1).forEach(draw);
    }
  } finally {
    drawing = false;
  }
}
