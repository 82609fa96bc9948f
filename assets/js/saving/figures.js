// The buttons that save a figure as SVG, PNG or PDF, and the dialog that sets its size.
import { dataOf, el, fill, find, findAll, on, whenAdded } from "../lib/dom.js";
import { tell, tellError } from "../lib/messages.js";
import { download, fileName, saveFile } from "../shell/downloads.js";
import { shown } from "../shell/router.js";
import { originOf } from "./origin.js";
import { onPaper } from "./paper.js";
import { plotlyFigure } from "./plotly-figure.js";
import { markupOf, svg, svgFile } from "./svg.js";

/** @import { Figure, Sheet } from "./paper.js" */

const COLUMNS = { "Single column": 85, "Double column": 175 };
const LEAST_MM = 40;
const MOST_MM = 300;
const WIDTH_KEY = "tremorlens:figure-width";
const CROWDED = "Some labels overlap at this size. Choose a wider or taller figure.";

/** @type {WeakMap<Element, () => Figure | null>} */
const offered = new WeakMap();

/**
 * Say what a set of save buttons saves, where that is not the Plotly plot next to them.
 * @param {Element} buttons
 * @param {() => Figure | null} figure
 */
export const offerFigure = (buttons, figure) => offered.set(buttons, figure);

/** @param {HTMLElement} buttons */
function figureOf(buttons) {
  const plot = buttons.closest(".figure-box, .panel")?.querySelector(".js-plotly-plot");
  const figure = offered.has(buttons)
    ? offered.get(buttons)?.()
    : plot && plotlyFigure(/** @type {PlotElement} */ (plot));
  if (!figure) throw new Error("The figure is not drawn yet.");
  return figure;
}

/** @param {unknown} typed */
const millimetres = (typed) => Math.min(Math.max(Number(typed), LEAST_MM), MOST_MM);
const chosenWidth = () =>
  millimetres(Number(localStorage.getItem(WIDTH_KEY)) || COLUMNS["Double column"]);

/**
 * @param {HTMLElement} buttons
 * @param {number | null} heightMm
 */
async function sheetOf(buttons, heightMm = null) {
  const forClass = originOf(buttons).settings.find(([caption]) => caption === "Class");
  const words = [shown.simulated && "Simulated data", forClass?.join(": ")];
  const marks = words.flatMap((name) => (name ? [{ name, bold: true }] : []));
  return onPaper(figureOf(buttons), { widthMm: chosenWidth(), heightMm, marks });
}

/**
 * @param {Sheet} sheet
 * @param {string} description
 */
function withSize({ root, mm }, description = "") {
  const copy = /** @type {Element} */ (root.cloneNode(true));
  copy.setAttribute("width", `${mm.width}mm`);
  copy.setAttribute("height", `${mm.height.toFixed(2)}mm`);
  copy.prepend(svg("desc", {}, description));
  return copy;
}

/**
 * @param {HTMLElement} buttons
 * @param {Sheet} sheet
 * @param {string} format
 */
async function save(buttons, sheet, format) {
  const name = fileName(dataOf(buttons, "name"), format);
  const { title, settings } = originOf(buttons);
  const chosen = settings.map(([caption, value]) => `${caption}: ${value}`);
  const description = [title, shown.dataset, shown.version, ...chosen].join("; ");
  const root = withSize(sheet, description);
  if (format === "svg") saveFile(svgFile(root), name);
  else await download(`figure/${format}`, { svg: markupOf(root) }, name);
}

/**
 * @param {HTMLElement} button
 * @param {() => Promise<unknown>} work
 */
async function whileBusy(button, work) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  await work().catch(tellError);
  button.ariaBusy = null;
}

on("click", "[data-save-figure]", (button) =>
  whileBusy(button, async () => {
    const buttons = button.parentElement ?? button;
    const sheet = await sheetOf(buttons);
    await save(buttons, sheet, dataOf(button, "saveFigure"));
    if (sheet.overlaps) tell(CROWDED, "warning");
  }),
);

/** @param {HTMLElement} button */
const showWidth = (button) => button.setAttribute("data-text", `${chosenWidth()} mm`);
whenAdded("[data-figure-size]", showWidth);

/** @param {HTMLElement} buttons */
function openSizeDialog(buttons) {
  const limits = { type: "number", min: LEAST_MM, max: MOST_MM, class: "form-control" };
  const width = el("input", { ...limits, value: chosenWidth() });
  const height = el("input", { ...limits, placeholder: "Auto" });
  const preview = el("div", { class: "paper-preview" });
  const facts = el("p", { class: "soft", role: "status" });
  /** @type {Promise<Sheet>} */
  let latest;

  async function update() {
    if (width.value) localStorage.setItem(WIDTH_KEY, `${millimetres(width.value)}`);
    width.value = `${chosenWidth()}`;
    height.value &&= `${millimetres(height.value)}`;
    findAll("[data-figure-size]").forEach(showWidth);
    for (const preset of presets) preset.ariaPressed = `${preset.value === width.value}`;
    const asked = sheetOf(buttons, Number(height.value) || null);
    latest = asked;
    const sheet = await asked;
    if (asked !== latest) return;
    const image = el("img", { src: URL.createObjectURL(svgFile(withSize(sheet))), alt: "Preview" });
    image.onload = () => URL.revokeObjectURL(image.src);
    fill(preview, image);
    const size = `${sheet.mm.width} × ${sheet.mm.height.toFixed(0)} mm`;
    const type = `labels of ${Number(sheet.typePt.toFixed(1))} pt`;
    facts.textContent = `${size}, with ${type}. ${sheet.overlaps ? CROWDED : ""}`;
  }

  const changed = () => update().catch(tellError);
  const presets = Object.entries(COLUMNS).map(([caption, mm]) => {
    const preset = el("button", { class: "button", value: mm }, caption);
    preset.onclick = () => {
      width.value = preset.value;
      changed();
    };
    return preset;
  });
  width.onchange = height.onchange = changed;
  const formats = ["svg", "png", "pdf"].map((format) => {
    const button = el("button", { class: "button primary" }, `Save ${format.toUpperCase()}`);
    button.onclick = () => whileBusy(button, async () => save(buttons, await latest, format));
    return button;
  });
  const close = el("button", { class: "button quiet" }, "Close");
  /** @type {(caption: string, control: HTMLElement) => HTMLElement} */
  const field = (caption, control) =>
    el("label", { class: "field" }, el("span", {}, caption), control);
  const dialog = el(
    "dialog",
    { class: "figure-size", "aria-label": "Size of saved figures" },
    el("h2", {}, "Size of saved figures"),
    el(
      "div",
      { class: "toolbar" },
      ...presets,
      field("Width (mm)", width),
      field("Height (mm)", height),
    ),
    preview,
    facts,
    el("div", { class: "toolbar" }, ...formats, close),
  );
  close.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  find(".shell").append(dialog);
  dialog.showModal();
  changed();
}

on("click", "[data-figure-size]", (button) => openSizeDialog(button.parentElement ?? button));
