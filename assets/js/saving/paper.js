// A figure drawn again for print: at a width in mm, on white, under its key.
import { drawKey } from "./key.js";
import { PAPER_FONT, svg, whileOnPage } from "./svg.js";

/** @import { KeyEntry } from "./key.js" */
/** @import { Size } from "./svg.js" */

/**
 * @typedef {object} Figure
 * @property {(width: number) => number} heightAt The height that suits a width.
 * @property {(size: Size) => Promise<Drawn>} draw
 */

/**
 * @typedef {object} Drawn
 * @property {Element} root
 * @property {KeyEntry[]} key
 * @property {{ top: number, bottom: number }} [margins] These are cut down to the text in them.
 */

/**
 * @typedef {object} Sheet
 * @property {SVGSVGElement} root Its size is in pixels.
 * @property {Size} size
 * @property {Size} mm
 * @property {number} typePt
 * @property {number} overlaps How many labels lie on others.
 */

/** The size of tick labels in print. A smaller one is used only if fewer labels then overlap. */
const TYPE_PT = [7, 6, 5];
const TICK_PX = 10;
const PT_PER_MM = 72 / 25.4;
const EDGE_PX = 2;
const SHORTEST_PX = 60;

/**
 * Where the labels are. A slanted one has a box much larger than its letters.
 * @param {Element} root
 */
function labelsOf(root) {
  const frame = svg("svg", {}, root);
  return whileOnPage(frame, () =>
    [...root.querySelectorAll("text")]
      .filter((text) => text.textContent?.trim() && getComputedStyle(text).opacity !== "0")
      .map((text) => {
        const { a, b } = text.getCTM() ?? new DOMMatrix();
        const isClipped = Boolean(text.closest("[clip-path]"));
        return { box: text.getBoundingClientRect(), isSlanted: Math.abs(a * b) > 0.05, isClipped };
      })
      .filter(({ box }) => box.width > 0),
  );
}

/** @param {DOMRect[]} boxes A line of text has some room above and below its letters. */
function countOverlaps(boxes) {
  /** @type {(one: DOMRect, other: DOMRect) => boolean} */
  const overlap = (one, other) =>
    Math.min(one.right, other.right) - Math.max(one.left, other.left) > 1 &&
    Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 3.5;
  return boxes.filter((box, at) => boxes.slice(0, at).some((other) => overlap(box, other))).length;
}

/**
 * The figure, and the box that holds all its labels.
 * @param {Figure} figure
 * @param {Size} size
 */
async function measured(figure, { width, height }) {
  const { root, key, margins = { top: 0, bottom: 0 } } = await figure.draw({ width, height });
  const group = svg("g", {}, ...root.childNodes);
  for (const text of group.querySelectorAll("text")) text.style.whiteSpace = "pre";
  group.style.font = `${/** @type {SVGElement} */ (root).style.fontSize || "10px"} ${PAPER_FONT}`;
  const labels = await labelsOf(group);
  const free = labels.filter(({ isClipped }) => !isClipped).map(({ box }) => box);
  const left = Math.min(0, ...free.map((box) => box.left));
  const right = Math.max(width, ...free.map((box) => box.right));
  const top = Math.min(Math.max(margins.top - 6, 0), ...free.map((box) => box.top));
  const bottom = Math.max(height - Math.max(margins.bottom - 6, 0), ...free.map((b) => b.bottom));
  const upright = labels.filter(({ isSlanted }) => !isSlanted).map(({ box }) => box);
  const bounds = new DOMRect(left, top, right - left, bottom - top);
  return { group, key, bounds, overlaps: countOverlaps(upright) };
}

/**
 * @param {Figure} figure
 * @param {{ widthMm: number, heightMm: number | null, marks: KeyEntry[] }} wanted
 * @param {number} typePt
 * @returns {Promise<Sheet>}
 */
async function sheetWithType(figure, { widthMm, heightMm, marks }, typePt) {
  const pxPerMm = (TICK_PX / typePt) * PT_PER_MM;
  const width = widthMm * pxPerMm;
  const room = width - 2 * EDGE_PX;
  const first = { width: Math.floor(room), height: Math.round(figure.heightAt(room)) };
  let drawn = await measured(figure, first);
  const key = drawKey([...marks, ...drawn.key], room);
  const roomDown = heightMm && Math.max(heightMm * pxPerMm - key.height - 2 * EDGE_PX, SHORTEST_PX);
  const tooWide = drawn.bounds.width - room;
  if (tooWide > 1 || roomDown) {
    drawn = await measured(figure, {
      width: Math.floor(Math.max(room - Math.max(tooWide, 0), room / 2)),
      height: Math.round(first.height + (roomDown ? roomDown - drawn.bounds.height : 0)),
    });
  }
  // Whatever still sticks out makes the figure smaller, so that nothing is cut off.
  const { bounds, group } = drawn;
  const scale = Math.min(1, room / bounds.width, (roomDown || Infinity) / bounds.height);
  const height = key.height + (roomDown || scale * bounds.height) + 2 * EDGE_PX;
  const corner = `translate(${EDGE_PX} ${EDGE_PX + key.height})`;
  group.setAttribute("transform", `${corner} scale(${scale}) translate(${-bounds.x} ${-bounds.y})`);
  key.group.setAttribute("transform", `translate(${EDGE_PX} ${EDGE_PX})`);
  const root = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": PAPER_FONT },
    svg("rect", { width, height, fill: "#fff" }),
    key.group,
    group,
  );
  const mm = { width: widthMm, height: height / pxPerMm };
  return { root, size: { width, height }, mm, typePt: typePt * scale, overlaps: drawn.overlaps };
}

/**
 * @param {Figure} figure
 * @param {Parameters<typeof sheetWithType>[1]} wanted `marks` go before the figure's own key.
 */
export async function onPaper(figure, wanted) {
  let best = await sheetWithType(figure, wanted, TYPE_PT[0]);
  for (const typePt of TYPE_PT.slice(1)) {
    if (!best.overlaps) break;
    const smaller = await sheetWithType(figure, wanted, typePt);
    if (smaller.overlaps < best.overlaps) best = smaller;
  }
  return best;
}
