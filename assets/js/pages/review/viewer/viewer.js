// The evidence on the event that is on screen. It is drawn at once, from samples in the browser.
import { setParams } from "../../../lib/address.js";
import { dataOf, el, fill, find, findAll, kbd } from "../../../lib/dom.js";
import { counted } from "../../../lib/messages.js";
import { offerFigure } from "../../../saving/figures.js";
import { briefChip } from "../marks.js";
import { rounded } from "./axes.js";
import { drawFeatures, drawNearest, drawSpectrum } from "./charts.js";
import { Controls } from "./controls.js";
import { bandName, currentLook, rememberLook, restoreLook } from "./look.js";
import { layOut } from "./panes.js";
import { CanvasPen, coloursOf, corners, SvgPen } from "./pens.js";
import { followPointer } from "./pointer.js";
import { drawPane, partsOf, shortName } from "./seismogram.js";
import { spanOf } from "./waveforms.js";

/** @import { EventClass } from "../answers.js" */
/** @import { Card } from "../deck.js" */
/** @import { Box, Colours, Pen } from "./pens.js" */
/** @import { Span, Waveforms } from "./waveforms.js" */

/** @typedef {{ id: string, label: number, waveforms: Waveforms }} Other An event shown beside. */

const SHORTEST_ZOOM_S = 0.05;
const ABOVE_TYPICAL = 1.25;
const SCROLL_REMARK = "scroll for more";
// On paper.
const NARROW_PX = 520;
const BELOW_PX = 170;
const SIDE_SHARE = 0.3;

export class Viewer {
  /** @type {Card | null} */
  card = null;
  /** @type {Other | null} */
  other = null;
  /** @type {EventClass[]} */
  classes = [];
  /** @type {import("./seismogram.js").Pane[]} As they were last drawn. */
  panes = [];
  /** How many lanes have scrolled out of view. */
  scrolled = 0;
  caption = "";
  canvas = el("canvas", { class: "event-plot", role: "img" });
  sideCanvas = el("canvas", { role: "img", "aria-label": "The event beside its classes" });
  // Sizes and colours are kept, since asking the page for them would make it lay itself out again.
  box = { x: 0, y: 0, width: 0, height: 0 };
  sideBox = { ...this.box };
  colours = coloursOf(document.documentElement);

  /**
   * @param {HTMLElement} root
   * @param {(names: string[]) => void} onLook Called with the values that the reviewer changed.
   */
  constructor(root, onLook) {
    this.root = root;
    this.onLook = onLook;
    restoreLook(dataOf(root, "dataset"));
    this.look = currentLook();
    fill(find("#event-plots"), this.canvas);
    fill(find("#event-spectrum"), this.sideCanvas);
    this.hasWaveforms = findAll("#viewer-bands").length > 0;
    this.controls = this.hasWaveforms ? new Controls((values) => this.change(values)) : null;
    this.controls?.show(this.look);
    followPointer(this);
    offerFigure(find(".save-buttons", root), () => this.forPaper());
    this.resizes = new ResizeObserver(() => this.measure());
    this.resizes.observe(this.canvas);
    this.resizes.observe(this.sideCanvas);
    this.themes = new MutationObserver(() => this.measure());
    this.themes.observe(document.documentElement, { attributeFilter: ["data-bs-theme"] });
    this.measure();
  }

  close() {
    this.resizes.disconnect();
    this.themes.disconnect();
  }

  measure() {
    if (!this.root.isConnected) return;
    [this.box, this.sideBox] = [this.canvas, this.sideCanvas].map((canvas) => {
      return { x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight };
    });
    this.colours = coloursOf(document.documentElement);
    this.draw();
  }

  /**
   * @param {Card} card
   * @param {EventClass[]} classes
   */
  show(card, classes) {
    const isAnother = card.facts.id !== this.card?.facts.id;
    // What was shown beside the event in one list must not give its class away in a blind one.
    const closesOther = this.other && (isAnother || card.facts.blind !== this.card?.facts.blind);
    if (isAnother) this.scrolled = 0;
    this.card = card;
    this.classes = classes;
    if (card.waveforms) this.controls?.offerFor(card.waveforms, this.look);
    if (closesOther) this.compare(null);
    else this.draw();
  }

  /** @param {Other | null} other */
  compare(other) {
    this.other = other;
    find(".event", this.root).classList.toggle("comparing", Boolean(other));
    for (const tile of findAll(".neighbour", this.root)) {
      tile.ariaPressed = `${tile.dataset.event === other?.id}`;
    }
    this.measure();
  }

  /** @param {Record<string, unknown>} values For the URL. */
  change(values) {
    setParams(values);
    rememberLook(dataOf(this.root, "dataset"));
    this.look = currentLook();
    this.controls?.show(this.look);
    this.draw();
    this.onLook(Object.keys(values));
  }

  /** @param {Span} span */
  zoomTo([start, end]) {
    const waveforms = this.card?.waveforms;
    if (!waveforms?.traces.length || end - start < SHORTEST_ZOOM_S) return;
    const [first, last] = spanOf(waveforms.traces);
    const length = Math.min(end - start, last - first);
    const from = Math.max(first, Math.min(start, last - length)) - waveforms.startS;
    const zoom = [from, from + length].map((seconds) => Number(seconds.toFixed(3)));
    this.change({ zoom: length < last - first ? zoom : null });
  }

  /** @param {number} lanes */
  scrollBy(lanes) {
    this.scrolled += lanes;
    this.draw();
  }

  /** @param {number} pages */
  scrollPages(pages) {
    this.scrollBy(pages * (this.panes[0]?.lanes.length ?? 0));
  }

  draw() {
    const { card, canvas, box, sideBox, colours } = this;
    if (!card || !box.width) return;
    this.drawMain(new CanvasPen(canvas, box), colours, box, card);
    if (sideBox.width)
      this.drawSide(new CanvasPen(this.sideCanvas, sideBox), colours, sideBox, card);
    const [own] = this.panes;
    canvas.dataset.event = card.facts.id;
    canvas.dataset.span = own?.span.join(" ") ?? "";
    canvas.ariaLabel = own?.lanes.map((trace) => trace?.channel).join(", ") ?? this.caption;
    const caption = find("#viewer-caption");
    if (caption.title !== this.caption) caption.textContent = caption.title = this.caption;
  }

  /**
   * @param {Pen} pen
   * @param {Colours} colours
   * @param {Box} box
   * @param {Card} card
   */
  drawMain(pen, colours, box, { waveforms, profiles }) {
    const sheet = { pen, colours, box, classes: this.classes };
    this.panes = [];
    this.caption = "";
    if (waveforms?.traces.length) {
      const topHz = ABOVE_TYPICAL * Number(profiles.spectrum?.x.at(-1) ?? Infinity);
      this.drawTraces(pen, colours, box, waveforms, topHz);
    } else if (profiles.features) {
      drawFeatures(sheet, profiles.features);
      this.caption = `The ${counted(profiles.features.x.length, "most telling feature")}`;
    } else if (profiles.nearest.length) {
      drawNearest(sheet, profiles.nearest);
      this.caption = `The ${counted(profiles.nearest.length, "nearest event")}`;
    } else {
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      pen.text("There is no signal to show.", x, y, { colour: colours.accent, align: "center" });
    }
  }

  /**
   * @param {Pen} pen
   * @param {Colours} colours
   * @param {Box} box
   * @param {Waveforms} waveforms
   * @param {number} topHz
   */
  drawTraces(pen, colours, box, waveforms, topHz) {
    const { look, other } = this;
    const { panes, room, isOverruled, correlation } = layOut(
      box,
      waveforms,
      other?.waveforms,
      look,
      topHz,
    );
    const [{ lanes, band, sharedPeaks }] = panes;
    this.scrolled = Math.max(0, Math.min(this.scrolled, lanes.length - room));
    const first = Math.round(this.scrolled);
    this.panes = panes.map((pane) => ({ ...pane, lanes: pane.lanes.slice(first, first + room) }));
    for (const pane of this.panes) drawPane(pen, colours, pane, look);
    if (lanes.length > room) {
      const { y, height } = partsOf(box).traces;
      const bar = { x: box.x + box.width - 5, y, width: 4, height };
      const share = height / lanes.length;
      pen.area(corners(bar), colours.grid);
      pen.area(corners({ ...bar, y: y + first * share, height: room * share }), colours.soft);
    }

    const count = Math.min(room, lanes.length);
    const scales = [...(sharedPeaks ?? [])].map(([unit, peak]) => `±${rounded(peak)} ${unit}`);
    const isAutomatic = !look.band && band.some(Boolean);
    const hasNoDistance =
      look.order === "distance" && lanes.every((one) => one?.distanceKm === null);
    const remarks = [
      isAutomatic ? `${bandName(band)} (hidden without a filter)` : bandName(band),
      count < waveforms.traces.length && `${count} of ${waveforms.traces.length} channels`,
      lanes.length > room && SCROLL_REMARK,
      isOverruled && "none of your channels recorded it",
      scales.length > 0 && `scale ${scales.join(", ")}`,
      hasNoDistance && "no distances, so by arrival",
      waveforms.remark,
    ];
    this.caption = remarks.filter(Boolean).join(" · ");
    if (other) this.describeOther(other, correlation);
  }

  /**
   * @param {Other} other
   * @param {number | null} correlation
   */
  describeOther({ id, label }, correlation) {
    const names = [...new Set(this.panes.map(({ lead }) => shortName(lead)))].join(" with ");
    const alike = correlation === null ? "No overlap" : `Correlation ${correlation.toFixed(2)}`;
    fill(
      find("#viewer-other"),
      el("span", {}, el("b", {}, "Keys decide this event")),
      el(
        "span",
        {},
        briefChip(this.classes, label),
        el(
          "button",
          { class: "other-id", "data-event": id, title: `Go to ${id}` },
          el("bdi", {}, id),
        ),
        el("b", { id: "correlation", title: `${names}, filtered, in view` }, alike),
        el("button", { class: "button quiet", "data-key": "escape" }, kbd("Esc"), "Close"),
      ),
    );
  }

  /**
   * @param {Pen} pen
   * @param {Colours} colours
   * @param {Box} box
   * @param {Card} card
   */
  drawSide(pen, colours, box, { profiles }) {
    const sheet = { pen, colours, box, classes: this.classes };
    if (this.panes.length) drawSpectrum(sheet, this.panes, profiles.spectrum, this.look);
    else if (profiles.features && profiles.nearest.length) drawNearest(sheet, profiles.nearest);
  }

  /**
   * Both figures in one, in the light theme: side by side, or one above the other if it is narrow.
   * @returns {import("../../../saving/paper.js").Figure | null}
   */
  forPaper() {
    const { card, box } = this;
    if (!card) return null;
    const light = this.root.appendChild(el("div", { "data-bs-theme": "light", hidden: true }));
    const colours = coloursOf(light);
    light.remove();
    const hasSide =
      this.panes.length > 0 || (card.profiles.features && card.profiles.nearest.length);
    const below = (/** @type {number} */ width) => (hasSide && width < NARROW_PX ? BELOW_PX : 0);
    return {
      heightAt: (width) => box.height + below(width),
      draw: async ({ width, height }) => {
        const beside = hasSide && !below(width) ? SIDE_SHARE * width : 0;
        const main = { x: 0, y: 0, width: width - beside, height: height - below(width) };
        const side = beside
          ? { x: main.width, y: 0, width: beside, height }
          : { x: 0, y: main.height + 4, width, height: BELOW_PX - 4 };
        const pen = new SvgPen();
        const { scrolled } = this;
        this.drawMain(pen, colours, main, card);
        this.drawSide(pen, colours, side, card);
        const other = this.other && `beside ${this.other.id} (${find("#correlation").textContent})`;
        const remarks = this.caption.split(" · ").filter((remark) => remark !== SCROLL_REMARK);
        const name = [other, ...remarks].filter(Boolean).join(" · ");
        this.scrolled = scrolled;
        this.draw();
        return { root: pen.root, key: [{ name: card.facts.id, bold: true }, { name }] };
      },
    };
  }
}
