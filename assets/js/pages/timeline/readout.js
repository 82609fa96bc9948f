// The values and classes under the pointer, read from the figure that is drawn.
import { el, soft } from "../../lib/dom.js";
import { numbersOf } from "./painter.js";
import { stamp, zone } from "./times.js";

/**
 * From components/series/timeline.py. A column is one sample if `single`, else a low and a peak.
 * @typedef {object} Meta
 * @property {number} first
 * @property {number} spacing
 * @property {boolean} single
 * @property {number} firstCell
 * @property {number} cell
 * @property {[name: string, axis: string][]} lines
 * @property {[title: string, positionsAsJson: string][]} strips
 * @property {string[]} faults What each value of a bar of faults means.
 * @property {{ period: string, edges: number[], names: string[], values: number[][] }[]} counts
 * @property {string[]} names
 * @property {string[]} colours
 */

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/**
 * @param {string} name
 * @param {Node | string} value
 */
const row = (name, value) => el("div", {}, soft(name), value);

export class Readout {
  /**
   * @param {PlotlyFigure} figure
   * @param {number} step The time between samples.
   */
  constructor({ data, layout }, step) {
    /** @type {Meta} */
    this.meta = layout.meta;
    this.step = step;
    this.traces = data;
    /** @type {number[][]} The class of each cell, strip by strip. */
    this.strips = this.meta.strips.map(([, positions]) => JSON.parse(positions));
  }

  /**
   * The classes that label a span, if the figure shows it sample by sample.
   * @param {import("./answers.js").Span} span
   */
  classesIn([from, to]) {
    const { firstCell, cell } = this.meta;
    if (cell > this.step) return [];
    const [first, last] = [
      Math.floor((from - firstCell) / cell),
      Math.ceil((to - firstCell) / cell),
    ];
    return [...new Set(this.strips[0].slice(first, last))];
  }

  /** @param {number} time */
  classRows(time) {
    const { firstCell, cell, strips, names, colours } = this.meta;
    return strips.map(([title], strip) => {
      const position = this.strips[strip][Math.floor((time - firstCell) / cell)] ?? -1;
      if (position < 0) return row(title, "none");
      const style = `--chip: ${colours[position]}`;
      return row(title, el("span", { class: "chip", style }, names[position]));
    });
  }

  /** @param {number} time */
  countRows(time) {
    return this.meta.counts.flatMap(({ period, edges, names, values }) => {
      const counts = values[edges.findIndex((edge) => edge > time) - 1] ?? [];
      const rows = counts.map((count, at) => row(`${names[at]} in this ${period}`, `${count}`));
      return rows.filter((_, at) => counts[at] > 0);
    });
  }

  /**
   * @param {number} column
   * @param {number} time
   */
  valueRows(column, time) {
    const { single, lines, faults, firstCell, cell } = this.meta;
    const each = single ? 1 : 2;
    return lines.flatMap(([name, axis]) => {
      const [value = "gap"] = ["", "left out", "filled"].flatMap((part) => {
        const trace = this.traces.find(({ yaxis, meta }) => yaxis === axis && meta === part);
        const peak = Math.max(
          ...(trace ? numbersOf(trace.y) : []).slice(column * each, (column + 1) * each),
        );
        return Number.isFinite(peak) ? [`${digits.format(peak)} ${part}`] : [];
      });
      const bar = this.traces.find(({ meta }) => meta === axis);
      const fault = bar && faults[numbersOf(bar.z)[Math.floor((time - firstCell) / cell)]];
      return fault ? [row(name, value), row("", fault)] : [row(name, value)];
    });
  }

  /** @param {number} time */
  rowsAt(time) {
    const { first, spacing, single } = this.meta;
    const width = single ? spacing : 2 * spacing;
    const column = (single ? Math.round : Math.floor)((time - first) / width);
    const at = first + column * width;
    const samples = Math.round(width / this.step);
    return [
      el("strong", {}, `${stamp(at)} ${zone.name}`),
      ...this.classRows(single ? at : time),
      ...this.countRows(time),
      ...this.valueRows(column, time),
      el("small", { class: "soft" }, samples > 1 ? `Peaks of ${samples} samples` : ""),
    ];
  }
}
