// Draws the figure of components/series/timeline.py on a canvas, many times faster than Plotly.
// It knows only the parts of Plotly's format that this figure uses.
import { el } from "../../lib/dom.js";
import { linear } from "../review/viewer/axes.js";
import { CanvasPen, coloursOf, corners, widthOf } from "../review/viewer/pens.js";
import { timeTicks, zone } from "./times.js";

/** @import { Box, Colours } from "../review/viewer/pens.js" */
/** @typedef {(value: number) => number} Place */
/** @typedef {{ box: Box, place: Place, ticks: number[] }} Row */

const TIME_TICK_PX = 85;
const VALUE_TICK_PX = 15;
const MARKER_PX = 1.8;
const PLAIN = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

/** @type {WeakMap<object, Float32Array | Uint8Array>} */
const unpacked = new WeakMap();

/**
 * The numbers of an array in Plotly's binary form.
 * @param {{ dtype: string, bdata: string }} packed
 */
export function numbersOf(packed) {
  let numbers = unpacked.get(packed);
  if (!numbers) {
    const text = atob(packed.bdata);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    numbers = packed.dtype === "f4" ? new Float32Array(bytes.buffer) : bytes;
    unpacked.set(packed, numbers);
  }
  return numbers;
}

/** @param {string} text */
const timeOf = (text) => Date.parse(`${text}Z`);

/** @param {number} tick */
function tickText(tick) {
  const isPlain = tick === 0 || (Math.abs(tick) >= 1e-4 && Math.abs(tick) < 1e9);
  return (isPlain ? PLAIN.format(tick) : tick.toExponential()).replace("-", "−");
}

/** @type {Map<string, { text: string, bold: boolean, colour: string }[]>} */
const titles = new Map();

/** @param {string} markup */
function piecesOf(markup) {
  const pieces =
    titles.get(markup) ??
    [...new DOMParser().parseFromString(markup, "text/html").body.childNodes].map((node) => ({
      text: node.textContent ?? "",
      bold: node.nodeName === "B",
      colour: node instanceof HTMLElement ? (node.getAttribute("style")?.split(":")[1] ?? "") : "",
    }));
  titles.set(markup, pieces);
  return pieces;
}

/**
 * @param {PlotlyObject} axis
 * @param {Box} frame
 * @returns {Row}
 */
function rowOf({ domain: [foot, top] = [0, 1], range, type, tickvals, visible, dtick }, frame) {
  const box = {
    ...frame,
    y: frame.y + (1 - top) * frame.height,
    height: (top - foot) * frame.height,
  };
  const scale = linear(range, [box.y + box.height, box.y]);
  // A value that is far off the scale would make its line slow to draw.
  const place = (/** @type {number} */ value) =>
    Math.max(-1e4, Math.min(1e4, scale.place(type === "log" ? Math.log10(value) : value)));
  const round = scale.ticks(Math.min(Math.max(VALUE_TICK_PX, box.height / 5), box.height / 2.2));
  const ticks = tickvals ?? round.filter((tick) => !dtick || Number.isInteger(tick));
  return { box, place, ticks: visible === false ? [] : ticks };
}

export class Painter {
  rows = el("canvas");
  axis = el("canvas");
  /** @type {Colours | undefined} */
  colours;
  repaint = () => {};

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    root.role = "img";
    root.append(this.rows, this.axis);
    const themes = new MutationObserver(() => {
      this.colours = undefined;
      if (root.isConnected) this.repaint();
      else themes.disconnect();
    });
    themes.observe(document.documentElement, { attributeFilter: ["data-bs-theme"] });
  }

  /**
   * @param {PlotlyFigure} figure
   * @param {number} width
   */
  paint(figure, width) {
    this.repaint = () => this.paint(figure, width);
    this.colours ??= coloursOf(this.root);
    const { data, layout } = figure;
    const { l, r, t, b } = layout.margin;
    const frame = { x: l, y: t, width: width - l - r, height: layout.height - t - b };
    const span = layout.xaxis.range.map(timeOf);
    const x = linear(span, [l, width - r]).place;
    const { grid, ink } = this.colours;
    const pen = penOn(this.rows, width, t + frame.height);
    const axisPen = penOn(this.axis, width, b);

    for (const [line, text] of zone.name.split(/(?<=\/)(?!.*\/)/).entries()) {
      axisPen.text(text, 0, 11 + 12 * line, { colour: ink, bold: true });
    }
    for (const [time, ...lines] of timeTicks(span, frame.width / TIME_TICK_PX)) {
      const across = Math.round(x(time)) + 0.5;
      pen.line([across, t, across, t + frame.height], { colour: grid });
      axisPen.line([across, 0, across, 4], { colour: grid });
      for (const [line, text] of lines.entries()) {
        const middle = Math.min(across, width - widthOf(text) / 2);
        axisPen.text(text, middle, 11 + 12 * line, { colour: ink, align: "center" });
      }
    }
    /** @type {(down: number) => void} */
    const rule = (down) => {
      const y = Math.min(Math.round(down), t + frame.height - 1) + 0.5;
      pen.line([l, y, width - r, y], { colour: grid });
    };
    for (const { y0 } of layout.shapes) rule(t + (1 - y0) * frame.height);

    /** @type {Record<string, Row>} */
    const rows = {};
    for (const name of Object.keys(layout).filter((key) => key.startsWith("yaxis"))) {
      const row = rowOf(layout[name], frame);
      rows[name.replace("axis", "")] = row;
      for (const tick of row.ticks) {
        const y = Math.min(row.place(tick), row.box.y + row.box.height - 4);
        rule(row.place(tick));
        pen.text(tickText(tick), l - 5, y, { colour: ink, align: "right" });
      }
    }

    const paperInk = layout.template.layout.font.color;
    /** @type {Map<string, number>} The height of each stack of bars so far. */
    const stacks = new Map();
    for (const trace of data) {
      const { box, place } = rows[trace.yaxis ?? "y"];
      if (trace.mode === "text") {
        this.root.ariaLabel = `Timeline: ${drawTitles(pen, trace, x, place, ink).join(", ")}`;
        continue;
      }
      pen.within(box, () => {
        if (trace.type === "heatmap") drawCells(pen, trace, x, place);
        else if (trace.type === "bar") drawBars(pen, trace, x, place, stacks);
        else drawLine(pen, trace, x, place, trace.line.color === paperInk ? ink : trace.line.color);
      });
    }
  }
}

/** @type {(canvas: HTMLCanvasElement, width: number, height: number) => CanvasPen} */
function penOn(canvas, width, height) {
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  return new CanvasPen(canvas, { width, height });
}

/** @type {(pen: CanvasPen, trace: PlotlyObject, x: Place, y: Place, colour: string) => void} */
function drawLine(pen, trace, x, y, colour) {
  const [values, first] = [numbersOf(trace.y), timeOf(trace.x0)];
  const points = [];
  for (let at = 0; at < values.length; at++) points.push(x(first + at * trace.dx), y(values[at]));
  pen.line(points, { colour });
  const hasMarkers = trace.mode.includes("markers");
  for (let at = 0; at < points.length; at += 2) {
    // A sample between two gaps has no line.
    const isAlone =
      points[at + 1] === points[at + 3] && Number.isNaN(points[at - 1] + points[at + 5]);
    if (!(hasMarkers || isAlone) || Number.isNaN(points[at + 1])) continue;
    const half = hasMarkers ? MARKER_PX : 0.6;
    const dot = {
      x: points[at] - half,
      y: points[at + 1] - half,
      width: 2 * half,
      height: 2 * half,
    };
    pen.area(corners(dot), colour);
  }
}

/** @type {(pen: CanvasPen, trace: PlotlyObject, x: Place, y: Place) => void} */
function drawCells({ context }, { z, x0, dx, y0, dy, colorscale }, x, y) {
  const [codes, [rows, columns]] = [numbersOf(z), z.shape.split(",").map(Number)];
  const start = timeOf(x0) - dx / 2;
  const edge = (/** @type {number} */ column) => Math.round(x(start + column * dx));
  for (let row = 0; row < rows; row++) {
    const [top, foot] = [0.5, -0.5].map((side) => Math.round(y(y0 + (row + side) * dy)));
    const own = codes.subarray(row * columns, (row + 1) * columns);
    for (let first = 0, stop = 1; first < columns; stop++) {
      if (own[stop] === own[first]) continue;
      if (own[first]) {
        context.fillStyle = colorscale[2 * own[first]][1];
        context.fillRect(edge(first), top, edge(stop) - edge(first), foot - top);
      }
      first = stop;
    }
  }
}

/** @type {(pen: CanvasPen, trace: PlotlyObject, x: Place, y: Place, stacks: Map<string, number>) => void} */
function drawBars(pen, trace, x, y, stacks) {
  for (const [at, moment] of trace.x.entries()) {
    const [stack, time, half] = [trace.yaxis + moment, timeOf(moment), trace.width[at] / 2];
    const below = stacks.get(stack) ?? 0;
    stacks.set(stack, below + trace.y[at]);
    const [left, top] = [x(time - half), y(below + trace.y[at])];
    const bar = { x: left, y: top, width: x(time + half) - left, height: y(below) - top };
    pen.area(corners(bar), trace.marker.color);
  }
}

/**
 * Returns the titles as plain text. The time zone, under the rows, is left to the time axis.
 * @type {(pen: CanvasPen, trace: PlotlyObject, x: Place, y: Place, ink: string) => string[]}
 */
function drawTitles(pen, trace, x, y, ink) {
  return trace.text.flatMap((/** @type {string} */ markup, /** @type {number} */ at) => {
    const [pieces, side] = [piecesOf(markup), trace.textposition[at]];
    if (side === "bottom left") return [];
    let across = x(timeOf(trace.x[at]));
    const down = y(trace.y[at]) + (side === "bottom right" ? 6 : 0);
    for (const { text, bold, colour } of pieces) {
      const align = side.endsWith("left") ? "right" : "left";
      pen.text(text, across, down, { colour: colour || ink, bold, align });
      across += widthOf(text);
    }
    return [pieces[0].text.trim()];
  });
}
