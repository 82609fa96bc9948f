// Timeline's plot: zooming, panning and selecting. The server draws each view.
import { queryWith, setParams } from "../../lib/address.js";
import { api } from "../../lib/api.js";
import { el, fill, find } from "../../lib/dom.js";
import { tellError } from "../../lib/messages.js";
import { nextFrame } from "../../lib/timing.js";
import { offerFigure } from "../../saving/figures.js";
import { plotlyFigure } from "../../saving/plotly-figure.js";
import { Painter } from "./painter.js";
import { Readout } from "./readout.js";
import { iso } from "./times.js";

/** @import { Setup, Span } from "./answers.js" */

const CLICK_PX = 4;
const URL_DELAY_MS = 150;
const READOUT_PX = 280;

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * @param {Span[]} parts
 * @param {Span} span
 * @returns {Span[]}
 */
const clipped = (parts, [from, to]) =>
  parts
    .filter(([start, end]) => start < to && end > from)
    .map(([start, end]) => [Math.max(start, from), Math.min(end, to)]);

export class Plot {
  /** @type {Span | null} */
  selection = null;
  /** @type {Span | null} The latest selection that has been painted over its own data. */
  seenSelection = null;
  /** @type {Span[]} */
  parts = [];
  /** @type {{ span: Span, width: number, height: number, readout: Readout } | undefined} */
  drawn;
  /** Whether the view that was last asked for has yet to be painted. */
  isNewView = true;
  drawing = false;
  drawAgain = false;
  urlTimer = 0;
  band = el("div", { class: "timeline-band", hidden: true });
  cursor = el("div", { class: "timeline-cursor", hidden: true });
  values = el("div", { class: "timeline-readout", hidden: true });
  marks = el("div");

  /**
   * @param {HTMLElement} root
   * @param {Setup} setup
   * @param {(span: Span | null) => void} onSelect Gets the span dragged over; null for a click.
   */
  constructor(root, setup, onSelect) {
    this.setup = setup;
    this.onSelect = onSelect;
    /** @type {Span} */
    this.span = setup.span;
    this.plot = find(".timeline-plot", root);
    this.painter = new Painter(this.plot);
    this.box = find(".timeline-box", root);
    this.brush = find(".timeline-brush", root);
    this.box.append(this.band, this.marks, this.cursor, this.values);

    offerFigure(find("#page .save-buttons"), () =>
      this.drawn ? plotlyFigure(/** @type {PlotElement} */ (this.plot)) : null,
    );
    this.plot.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.plot.onpointerdown = (event) => this.drag(event);
    this.plot.onpointermove = (event) => this.read(event);
    this.plot.onpointerleave = () => {
      this.cursor.hidden = this.values.hidden = true;
    };
    this.plot.ondblclick = () => this.showAll();
    const overview = find(".timeline-overview", root);
    overview.onpointerdown = overview.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      overview.setPointerCapture(event.pointerId);
      const time = this.timeAt(event, [setup.start, setup.end]);
      this.show(time - this.length / 2, time + this.length / 2);
    };
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  get length() {
    return this.span[1] - this.span[0];
  }

  get width() {
    const { l, r } = this.setup.margin;
    return (this.drawn?.width ?? this.plot.clientWidth) - l - r;
  }

  /**
   * Pixels from the left end of the time axis.
   * @param {MouseEvent} event
   */
  xOf({ clientX }) {
    return clientX - this.plot.getBoundingClientRect().left - this.setup.margin.l;
  }

  /** @param {MouseEvent} event */
  timeAt(event, [start, end] = this.span) {
    return start + clamp(this.xOf(event) / this.width, 0, 1) * (end - start);
  }

  /**
   * The edge between samples that is nearest to a time, or that round picks.
   * @param {number} time
   */
  snap(time, round = Math.round) {
    const { start, step } = this.setup;
    return start + round((time - start) / step) * step;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const { start, end, step, fewest } = this.setup;
    const length = Math.min(Math.max(to - from, fewest * step), end - start);
    const left = clamp((from + to - length) / 2, start, end - length);
    this.span = [Math.round(left), Math.round(left + length)];
    this.isNewView = true;
    // Browsers limit how often the address may change.
    clearTimeout(this.urlTimer);
    const [first, last] = length < end - start ? this.span.map(iso) : [null, null];
    const remember = () => this.plot.isConnected && setParams({ start: first, end: last });
    this.urlTimer = setTimeout(remember, URL_DELAY_MS);
    this.draw();
  }

  showAll() {
    this.show(this.setup.start, this.setup.end);
  }

  /**
   * Show a span with some of its surroundings.
   * @param {Span} span
   */
  frame([from, to]) {
    const room = Math.max((to - from) * 0.6, 36 * this.setup.step);
    this.show(from - room, to + room);
  }

  /** @param {number} factor */
  zoom(factor, centre = (this.span[0] + this.span[1]) / 2) {
    const scale = Math.max(factor, (this.setup.fewest * this.setup.step) / this.length);
    const [from, to] = this.span.map((edge) => centre + (edge - centre) * scale);
    this.show(from, to);
  }

  /** @param {number} share */
  pan(share) {
    this.show(this.span[0] + share * this.length, this.span[1] + share * this.length);
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    // Over the axis labels the wheel scrolls, which a tall stack of stations needs.
    if (this.xOf(event) < 0) return;
    event.preventDefault();
    const [x, y] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 30 : 1));
    if (event.shiftKey || Math.abs(x) > Math.abs(y)) this.pan((x || y) / this.width);
    else this.zoom(Math.exp(clamp(y, -300, 300) / 250), this.timeAt(event));
  }

  /** @param {PointerEvent} down */
  drag(down) {
    if (down.button > 1) return;
    const { span, setup } = this;
    const anchor = this.timeAt(down);
    const isPanning = down.shiftKey || down.button === 1;
    /** @type {Span | null} */
    let dragged = null;
    this.plot.setPointerCapture(down.pointerId);
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const move = (/** @type {PointerEvent} */ event) => {
      if (!dragged && Math.abs(event.clientX - down.clientX) < CLICK_PX) return;
      const time = this.timeAt(event, span);
      if (isPanning) return this.show(span[0] + anchor - time, span[1] + anchor - time);
      const from = Math.min(this.snap(Math.min(anchor, time)), setup.end - setup.step);
      dragged = [from, Math.max(this.snap(Math.max(anchor, time)), from + setup.step)];
      this.select(dragged);
    };
    this.plot.addEventListener("pointermove", move);
    this.plot.onlostpointercapture = () => {
      this.plot.removeEventListener("pointermove", move);
      if (!isPanning) this.onSelect(dragged);
    };
  }

  /**
   * @param {Span | null} span
   * @param {Span[]} parts Where a suspect is disputed in several, those in the span are marked.
   */
  select(span, parts = []) {
    this.selection = span;
    this.parts = span && parts.length > 1 ? clipped(parts, span) : [];
    this.mark();
  }

  /**
   * Lay an element over a span.
   * @param {HTMLElement} element
   * @param {Span} span
   * @param {Span} axis
   */
  place(element, span, [start, end] = this.drawn?.span ?? this.span) {
    const [left, right] = span.map(
      (time) => clamp((time - start) / (end - start), 0, 1) * this.width,
    );
    element.hidden = span[1] < start || span[0] > end;
    element.style.left = `${this.setup.margin.l + left}px`;
    element.style.width = `${right - left}px`;
  }

  mark() {
    const { selection, band, drawn } = this;
    band.hidden = true;
    band.style.height =
      this.cursor.style.height = `${(drawn?.height ?? 0) - this.setup.margin.b}px`;
    if (selection) this.place(band, selection);
    fill(this.marks);
    for (const part of this.parts) {
      this.place(this.marks.appendChild(el("div", { class: "timeline-part" })), part);
    }
    this.place(this.brush, this.span, [this.setup.start, this.setup.end]);
    if (!band.hidden && !this.isNewView) this.seenSelection = selection;
  }

  /** One request is in flight at a time, and the next asks for the newest view. */
  async draw() {
    this.drawAgain = true;
    if (this.drawing) return;
    this.drawing = true;
    this.plot.dataset.drawn = "";
    try {
      while (this.drawAgain && this.plot.isConnected) {
        this.drawAgain = false;
        await this.drawSpan(this.span);
        if (!this.drawAgain) await nextFrame();
      }
      this.plot.dataset.drawn = this.span.map(iso).join("/");
    } catch (error) {
      if (this.plot.isConnected) tellError(error);
    }
    this.drawing = false;
  }

  /** @param {Span} span */
  async drawSpan(span) {
    const { dataset, step } = this.setup;
    const [width, height] = [this.plot.clientWidth, this.box.clientHeight];
    const query = queryWith({ width, height, dataset, start: iso(span[0]), end: iso(span[1]) });
    /** @type {PlotlyFigure} */
    const figure = await api(`timeline/figure?${query}`);
    const readout = new Readout(figure, step);
    this.painter.paint(figure, width);
    Object.assign(this.plot, figure); // where Plotly keeps them, and saving looks for them
    this.drawn = { span, width, height: figure.layout.height, readout };
    this.mark();
    requestAnimationFrame(() => {
      if (span !== this.span || !this.isNewView) return;
      this.isNewView = false;
      this.mark();
    });
  }

  /**
   * The classes that label a span, if all of it is in view, sample by sample.
   * @param {Span} span
   */
  classesIn(span) {
    const { drawn } = this;
    const isInView = drawn && span[0] >= drawn.span[0] && span[1] <= drawn.span[1];
    return isInView ? drawn.readout.classesIn(span) : [];
  }

  /** @param {PointerEvent} event */
  read(event) {
    if (!this.drawn) return;
    const time = this.timeAt(event, this.drawn.span);
    fill(this.values, ...this.drawn.readout.rowsAt(time));
    this.place(this.cursor, [time, time]);
    const x = Number.parseFloat(this.cursor.style.left);
    const offset = x > this.plot.clientWidth - READOUT_PX ? "-100% - 14px" : "14px";
    this.values.hidden = event.buttons > 0;
    this.values.style.translate = `calc(${x}px + ${offset}) ${this.box.scrollTop + 80}px`;
  }
}
