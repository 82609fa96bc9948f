// Where the scripts meet Dash.
import { sleep } from "./timing.js";

/**
 * Offer functions to Python's ClientsideFunction(namespace, name).
 * @param {string} namespace
 * @param {Record<string, (...values: never[]) => unknown>} functions
 */
export function clientside(namespace, functions) {
  Object.assign(dash_clientside, { [namespace]: functions });
}

/**
 * One of Dash's html components, as set_props takes it.
 * @param {string} type
 * @param {Record<string, unknown>} props
 * @returns {DashComponent}
 */
export const html = (type, props) => ({ namespace: "dash_html_components", type, props });

let isPlotlyAsked = false;

/** Plotly takes long to load, and Review does without it. Dash loads it for the first Graph. */
export async function plotlyLoaded() {
  if (!isPlotlyAsked) {
    isPlotlyAsked = true;
    const graph = { namespace: "dash_core_components", type: "Graph", props: {} };
    dash_clientside.set_props("plotly-loader", { children: graph });
  }
  while (!window.Plotly) await sleep(20);
}
