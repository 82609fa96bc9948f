// Timeline's plot: zooming, panning, selecting and reading values. The server draws each view.
(() => {
  "use strict";
  const { api, el, setParams, tell } = tremorlens;
  const CLICK_PX = 4;
  const URL_DELAY_MS = 150;
  const iso = (ms) => new Date(ms).toISOString().replace(".000", "");
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
  const floats = ({ bdata }) =>
    new Float32Array(Uint8Array.from(atob(bdata), (letter) => letter.charCodeAt(0)).buffer);

  tremorlens.TimelinePlot = class {
    static iso = iso;
    static stamp = (ms) => iso(ms).replace("T", " ").replace(/(:00)?Z/, "");

    /** onSelect gets the [start, end) that was dragged over, or null for a plain click. */
    constructor(root, setup, onSelect) {
      Object.assign(this, { setup, onSelect, span: setup.span, selection: null, parts: [] });
      this.plot = root.querySelector(".timeline-plot");
      this.box = this.plot.parentElement;
      this.brush = root.querySelector(".timeline-brush");
      this.band = el("div", { class: "timeline-band", hidden: "" });
      this.cursor = el("div", { class: "timeline-cursor", hidden: "" });
      this.readout = el("div", { class: "timeline-readout", hidden: "" });
      this.marks = el("div");
      this.box.append(this.band, this.marks, this.cursor, this.readout);

      this.plot.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
      this.plot.onpointerdown = (event) => this.drag(event);
      this.plot.onpointermove = (event) => this.read(event);
      this.plot.onpointerleave = () => (this.cursor.hidden = this.readout.hidden = true);
      this.plot.ondblclick = () => this.showAll();
      const overview = this.brush.parentElement;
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
      return (this.drawnSize?.width ?? this.plot.clientWidth) - this.setup.margin.l - this.setup.margin.r;
    }

    timeAt({ clientX }, [start, end] = this.span) {
      const x = clientX - this.plot.getBoundingClientRect().left - this.setup.margin.l;
      return start + clamp(x / this.width, 0, 1) * (end - start);
    }

    /** The edge between samples that is nearest to a time, or that round picks. */
    snap(time, round = Math.round) {
      const { start, step } = this.setup;
      return start + round((time - start) / step) * step;
    }

    show(from, to) {
      const { start, end, step, fewest } = this.setup;
      const length = Math.min(Math.max(to - from, fewest * step), end - start);
      from = clamp((from + to - length) / 2, start, end - length);
      this.span = [Math.round(from), Math.round(from + length)];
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

    /** Show a span with some of its surroundings. */
    frame([from, to]) {
      const room = Math.max((to - from) * 0.6, 36 * this.setup.step);
      this.show(from - room, to + room);
    }

    zoom(factor, centre = (this.span[0] + this.span[1]) / 2) {
      factor = Math.max(factor, (this.setup.fewest * this.setup.step) / this.length);
      this.show(...this.span.map((edge) => centre + (edge - centre) * factor));
    }

    pan(share) {
      this.show(...this.span.map((edge) => edge + share * this.length));
    }

    wheel(event) {
      // Over the axis labels the wheel scrolls, which a tall stack of stations needs.
      if (event.clientX - this.plot.getBoundingClientRect().left < this.setup.margin.l) return;
      event.preventDefault();
      const [x, y] = [event.deltaX, event.deltaY].map((d) => d * (event.deltaMode ? 30 : 1));
      if (event.shiftKey || Math.abs(x) > Math.abs(y)) this.pan((x || y) / this.width);
      else this.zoom(Math.exp(clamp(y, -300, 300) / 250), this.timeAt(event));
    }

    drag(down) {
      if (down.button > 1) return;
      const [anchor, span] = [this.timeAt(down), this.span];
      const panning = down.shiftKey || down.button === 1;
      let dragged = null;
      this.plot.setPointerCapture(down.pointerId);
      document.activeElement.blur();
      const move = (event) => {
        if (!dragged && Math.abs(event.clientX - down.clientX) < CLICK_PX) return;
        const time = this.timeAt(event, span);
        if (panning) return this.show(...span.map((edge) => edge + anchor - time));
        const from = Math.min(this.snap(Math.min(anchor, time)), this.setup.end - this.setup.step);
        dragged = [from, Math.max(this.snap(Math.max(anchor, time)), from + this.setup.step)];
        this.select(dragged);
      };
      this.plot.addEventListener("pointermove", move);
      this.plot.onlostpointercapture = () => {
        this.plot.removeEventListener("pointermove", move);
        if (!panning) this.onSelect(dragged);
      };
    }

    /** Where a suspect span is disputed in several parts, those inside the span are marked. */
    select(span, parts = []) {
      this.selection = span;
      const inside = parts.map(([from, to]) => [Math.max(from, span[0]), Math.min(to, span[1])]);
      this.parts = parts.length > 1 ? inside.filter(([from, to]) => from < to) : [];
      this.mark();
    }

    /** Lay an element over a span, on an axis that runs over `whole`. */
    place(element, span, [start, end]) {
      const [left, right] = span.map((t) => clamp((t - start) / (end - start), 0, 1) * this.width);
      element.hidden = span[1] < start || span[0] > end;
      element.style.left = `${this.setup.margin.l + left}px`;
      element.style.width = `${right - left}px`;
    }

    mark() {
      this.band.hidden = true;
      this.band.style.height = this.cursor.style.height = `${(this.drawnSize?.height ?? 0) - this.setup.margin.b}px`;
      if (this.selection) this.place(this.band, this.selection, this.drawnSpan ?? this.span);
      this.marks.replaceChildren();
      for (const part of this.parts) {
        this.place(this.marks.appendChild(el("div", { class: "timeline-part" })), part, this.drawnSpan ?? this.span);
      }
      this.place(this.brush, this.span, [this.setup.start, this.setup.end]);
    }

    /** One request is in flight at a time, and the next asks for the newest view. */
    async draw() {
      this.wanted = true;
      if (this.drawing) return;
      this.drawing = true;
      this.plot.dataset.drawn = "";
      try {
        while (this.wanted && this.plot.isConnected) {
          this.wanted = false;
          const [span, query] = [this.span, new URLSearchParams(location.search)];
          const size = { width: this.plot.clientWidth, height: this.box.clientHeight };
          const extra = { ...size, dataset: this.setup.dataset, start: iso(span[0]), end: iso(span[1]) };
          for (const [name, value] of Object.entries(extra)) query.set(name, value);
          const { data, layout } = await api(`timeline/figure?${query}`);
          while (!window.Plotly) await new Promise((resume) => setTimeout(resume, 20));
          const strips = layout.meta.strips.map(([title, codes]) => [title, JSON.parse(codes)]);
          this.meta = { ...layout.meta, strips };
          [this.encoded, this.decoded] = [data.slice(2, -1).map(({ y }) => ({ ...y })), null];
          await Plotly.react(this.plot, data, { ...layout, meta: null, width: size.width }, { staticPlot: true });
          // Asking the page for its size now would make it lay the new plot out an extra time.
          [this.drawnSpan, this.drawnSize] = [span, { width: size.width, height: layout.height }];
          this.mark();
        }
        this.plot.dataset.drawn = this.span.map(iso).join("/");
      } catch (error) {
        if (this.plot.isConnected) tell(error.message, "error");
      }
      this.drawing = false;
    }

    /** The classes that label a span, if all of it is in view, sample by sample. */
    classesIn([from, to]) {
      if (!this.meta || from < this.drawnSpan[0] || to > this.drawnSpan[1]) return [];
      const { firstCell, cell, strips } = this.meta;
      if (cell > this.setup.step) return [];
      const cells = strips[0][1].slice(Math.floor((from - firstCell) / cell), Math.ceil((to - firstCell) / cell));
      return [...new Set(cells)];
    }

    read(event) {
      if (!this.drawnSpan) return;
      const { first, spacing, single, firstCell, cell, lines, strips, names, colours } = this.meta;
      const time = this.timeAt(event, this.drawnSpan);
      const [column, each] = single ? [spacing, 1] : [2 * spacing, 2];
      const index = (single ? Math.round : Math.floor)((time - first) / column);
      const at = first + index * column;
      const traces = [...(this.decoded ??= this.encoded.map(floats))];
      const peak = () => {
        const found = traces.shift().subarray(index * each, (index + 1) * each);
        return found.length ? Math.max(...found) : NaN;
      };
      const row = (name, value) => el("div", {}, el("span", { class: "soft" }, name), value);
      const classes = strips.map(([title, codes]) => {
        const code = codes[Math.floor(((single ? at : time) - firstCell) / cell)] ?? -1;
        const chip = el("span", { class: "chip", style: `--chip: ${colours[code]}` }, names[code]);
        return row(title, code < 0 ? "none" : chip);
      });
      const values = lines.map(([name, , hasFilled]) => {
        const [filled, measured] = [hasFilled ? peak() : NaN, peak()];
        if (!Number.isNaN(measured)) return row(name, digits.format(measured));
        return row(name, Number.isNaN(filled) ? "gap" : `${digits.format(filled)} filled`);
      });
      const samples = Math.round(column / this.setup.step);
      this.readout.replaceChildren(
        el("strong", {}, `${this.constructor.stamp(at)} UTC`),
        ...classes,
        ...values,
        el("small", { class: "soft" }, samples > 1 ? `Peaks of ${samples} samples` : ""),
      );
      this.place(this.cursor, [time, time], this.drawnSpan);
      const x = parseFloat(this.cursor.style.left);
      const flipped = x > this.plot.clientWidth - 240;
      this.readout.hidden = event.buttons > 0;
      this.readout.style.translate = `calc(${x}px + ${flipped ? "-100% - 14px" : "14px"}) ${this.box.scrollTop + 80}px`;
    }
  };
})();
