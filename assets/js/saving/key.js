// A saved figure's key: gathered from the page, and laid out again for the figure's width.
import { findAll } from "../lib/dom.js";
import { PAPER_FONT, svg } from "./svg.js";

/** @typedef {{ name: string, symbol?: Element, bold?: boolean }} KeyEntry Its symbol is centred on 0, 0. */

const FONT_PX = 10;
const LINE_PX = 13;
const SYMBOL_PX = 22;
const GAP_PX = 10;
/** Plotly centres a legend's symbol here, and its line is 30 long. */
const PLOTLY_SYMBOL = "translate(-20 0)";
const SHORT_LINE = "M11,0h18";

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/**
 * The entries of a plot's legends, without those that the user has switched off.
 * @param {Element} plot
 * @returns {KeyEntry[]}
 */
export function legendEntries(plot) {
  return findAll(".infolayer :is(.traces, .scrollbox > text)", plot).flatMap((entry) => {
    if (Number(entry.style.opacity || 1) < 1) return [];
    const name = entry.textContent ?? "";
    const layers = entry.querySelector(".layers:has(path)");
    if (!layers) return name ? [/** @type {KeyEntry} */ ({ name, bold: true })] : [];
    const symbol = svg("g", { transform: PLOTLY_SYMBOL }, layers.cloneNode(true));
    for (const line of findAll(".js-line", symbol)) line.setAttribute("d", SHORT_LINE);
    for (const fill of findAll(".js-fill", symbol)) fill.setAttribute("d", `${SHORT_LINE}v5h-18z`);
    return [{ name, symbol }];
  });
}

/**
 * The entries that a card draws beside its figures. The style sheet draws their symbols.
 * @param {Element} card
 * @returns {KeyEntry[]}
 */
export function cardEntries(card) {
  return findAll(":is(.figure-key, .timeline-key) > *", card).map((entry) => {
    const look = getComputedStyle(entry, "::before");
    const name = entry.textContent ?? "";
    if (look.content === "none") return { name };
    const isLine = look.borderTopStyle !== "none" && look.borderBottomStyle === "none";
    const symbol = isLine
      ? svg("path", { d: "M-9,0h18", stroke: look.borderTopColor, "stroke-width": 2 })
      : svg("path", { d: "M-5,-5h10v10h-10z", fill: look.backgroundColor });
    return { name, symbol };
  });
}

/**
 * @param {string} text
 * @param {number} room
 */
function wrapped(text, room) {
  const fits = (/** @type {string} */ line) => ruler.measureText(line.trimEnd()).width <= room;
  const pieces = text.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]));
  const lines = [""];
  for (const piece of pieces) {
    if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines.map((line) => line.trimEnd());
}

/**
 * Entries side by side, on as many lines as they need.
 * @param {KeyEntry[]} entries
 * @param {number} width
 */
export function drawKey(entries, width) {
  const group = svg("g", { "font-size": FONT_PX, fill: "#222a36" });
  let [x, y] = [0, LINE_PX / 2];
  for (const { name, symbol, bold } of entries) {
    ruler.font = `${bold ? 700 : 400} ${FONT_PX}px ${PAPER_FONT}`;
    const indent = symbol ? SYMBOL_PX : 0;
    const lines = wrapped(name, width - indent);
    const length = lines.length > 1 ? width : indent + ruler.measureText(lines[0]).width;
    if (x > 0 && x + length > width) [x, y] = [0, y + LINE_PX];
    if (symbol) {
      group.append(svg("g", { transform: `translate(${x + 9} ${y})` }, symbol.cloneNode(true)));
    }
    for (const [at, line] of lines.entries()) {
      const place = { x: x + indent, y: y + at * LINE_PX + 0.35 * FONT_PX };
      group.append(svg("text", { ...place, "font-weight": bold ? 700 : 400 }, line));
    }
    [x, y] = [x + length + GAP_PX, y + (lines.length - 1) * LINE_PX];
  }
  return { group, height: entries.length ? y + LINE_PX / 2 + 3 : 0 };
}
