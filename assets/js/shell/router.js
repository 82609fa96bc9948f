// Draws the page that the address bar names. The server's half is pages/shell.py.
import { reviewer } from "../decisions/reviewer.js";
import { params, setParams } from "../lib/address.js";
import { clientside, html } from "../lib/dash.js";
import { find, on } from "../lib/dom.js";
import { tell } from "../lib/messages.js";
import { Signal } from "../lib/signal.js";
import { painted } from "../lib/timing.js";
import { checkConnection, connectionChanged, connectionProblem } from "./connection.js";
import { drawInTurns, holdFigures } from "./figure-turns.js";
import { asLeft, forgetChoices, remember } from "./memory.js";

/**
 * @typedef {object} Page
 * @property {string} path
 * @property {string} title
 * @property {string | null} dataset
 * @property {string} version
 * @property {boolean} simulated
 * @property {{ name: string, params: string[] } | null} [shares] From pages/shared_choices.py.
 * @property {boolean} frozen Whether the data set is a saved version.
 */

const SLOW_MS = 5000;

/**
 * The page on screen.
 * @type {Page}
 */
export let shown = {
  path: "",
  title: "",
  dataset: null,
  version: "",
  simulated: false,
  frozen: false,
};

/**
 * Gives the name of a parameter that a control changed without drawing the page again.
 * @type {Signal<string>}
 */
export const paramChanged = new Signal();

/**
 * Gives the id of a section that was drawn again because its job ended.
 * @type {Signal<string>}
 */
export const sectionFilled = new Signal();

/** @type {{ at: number, sections: string[] } | null} */
let filling = null;
let hasFailed = false;
let slowTimer = 0;

export const isLoading = () => document.body.classList.contains("loading");
export const isFilling = () => filling !== null;

/** @param {{ pathname: string }} address */
const pathOf = ({ pathname }) => pathname.slice(pathname.lastIndexOf("/") + 1);

const presentRoute = () => ({
  path: pathOf(location),
  query: location.search.slice(1),
  reviewer: reviewer(),
  at: performance.now(),
});

/** Draw the page that the address bar names. */
export function redraw() {
  document.body.classList.add("loading");
  filling = null;
  dash_clientside.set_props("route", { data: presentRoute() });
  checkIfSlow();
}

/**
 * Draw these sections again, and leave the rest of the page as the user has it.
 * @param {string[]} sections Their ids, which `section` in pages/waiting.py gives them.
 */
export function fillIn(sections) {
  filling = { ...presentRoute(), sections };
  dash_clientside.set_props("fill", { data: filling });
}

/** @param {string} address */
export function go(address) {
  rememberView();
  history.pushState(null, "", address);
  redraw();
}

/** A request over a broken network does not fail: it waits for many minutes. */
function checkIfSlow() {
  clearTimeout(slowTimer);
  slowTimer = setTimeout(async () => {
    const problem = isLoading() && (await checkConnection());
    if (!isLoading()) return;
    if (problem) showFailure(problem);
    else checkIfSlow();
  }, SLOW_MS);
}

/** @param {string} problem */
function showFailure(problem) {
  const advice = problem
    ? `${problem} The page opens as soon as the server answers.`
    : "The server did not send it. Reload the page to try again.";
  const children = [
    html("H1", { children: "This page cannot be shown" }),
    html("P", { children: advice }),
  ];
  hasFailed = true;
  dash_clientside.set_props("page", { children: html("Div", { className: "empty", children }) });
  document.body.classList.remove("loading");
}

/**
 * Dash calls this after every callback.
 * @param {{ output: string }} callback
 * @param {{ error?: unknown }} result
 */
export async function callbackEnded({ output }, { error }) {
  if (!error) return;
  const problem = await checkConnection();
  if (output.includes("filled.data")) redraw();
  else if (output.includes("content.data") && isLoading()) showFailure(problem);
  else if (problem && !hasFailed) tell(`Not done. ${problem}`, "warning");
}

connectionChanged.listen(() => hasFailed && !connectionProblem && redraw());
addEventListener("popstate", redraw);

function rememberView() {
  // While a page loads, or after it failed to, the address is not that of the page on screen.
  if (!isLoading() && !hasFailed) remember(shown);
}

on("click", "a[href]:not([download], [target])", (link, event) => {
  const target = new URL(link.getAttribute("href") ?? "", location.href);
  const isPlainClick = !(event.ctrlKey || event.metaKey || event.shiftKey);
  if (!isPlainClick || target.origin !== location.origin) return;
  event.preventDefault();
  link.blur();
  rememberView();
  // The sidebar is out of date while another data set loads. The server picks one that fits.
  const { dataset } = params();
  if (isLoading() && link.matches("nav a") && dataset && dataset !== shown.dataset) {
    target.searchParams.set("dataset", dataset);
  }
  // The sidebar returns to a page as it was left; its own link starts the page afresh.
  const isReturn = link.matches("nav a[aria-current=false]");
  go(isReturn ? asLeft(target, pathOf(target), link.dataset.shares) : target.href);
  if (link.matches("nav a[aria-current=page]")) forgetChoices(shown);
});

on("change", "#switcher", (select) => go(/** @type {HTMLSelectElement} */ (select).value));

clientside("shell", {
  /** @param {{ to?: string } | null} request */
  navigate(request) {
    if (request?.to) go(request.to);
    else redraw();
  },

  /**
   * @param {unknown} content
   * @param {Page} page
   */
  content(content, page) {
    hasFailed = false;
    return holdFigures(content, page.path === shown.path);
  },

  /**
   * @param {unknown} _content
   * @param {Page | null} page
   */
  shown(_content, page) {
    if (!page || hasFailed) return;
    if (page.path !== shown.path) find("#page").scrollTop = 0;
    shown = page;
    document.title = [page.title, page.dataset, "Tremorlens"].filter(Boolean).join(" · ");
    history.replaceState(null, "", page.path + location.search);
    if (page.dataset) setParams({ dataset: page.dataset });
    document.body.classList.remove("loading");
    drawInTurns();
  },

  /** @param {{ at: number, sections: Record<string, unknown> }} answer */
  async filled({ at, sections }) {
    if (filling?.at !== at) return; // the whole page has been drawn since
    if (filling.sections.some((id) => !(id in sections))) return redraw();
    for (const [id, content] of Object.entries(sections)) {
      dash_clientside.set_props(id, { children: holdFigures(content, false, id) });
    }
    drawInTurns();
    await painted();
    if (filling?.at === at) filling = null;
    for (const id of Object.keys(sections)) sectionFilled.emit(id);
  },

  /**
   * `params` are the numbers that the page used in place of those that were out of range.
   * @param {{
   *   text: string,
   *   tone: import("../lib/messages.js").Tone,
   *   params?: Record<string, number | null>,
   * }} message
   */
  message({ text, tone, params }) {
    if (params) setParams(params);
    document.body.classList.remove("loading");
    tell(text, tone);
  },

  /**
   * @param {unknown} value
   * @param {{ param: string, redraw: boolean }} id
   */
  paramChanged(value, id) {
    const before = location.search;
    setParams({ [id.param]: value });
    if (location.search === before) return; // a text box reports again on losing the focus
    if (id.redraw) redraw();
    else paramChanged.emit(id.param);
  },
});
