// Events fetched ahead of time, and the next few drawn off screen, so that a key press only swaps
// two elements and a slow server is not felt.
(() => {
  "use strict";
  const { el } = tremorlens;
  const DRAWN = 3;
  const PLOTS = 5;
  const KEPT = 40;
  const FETCHES = 3;
  const RETRY_MS = 300;
  const nextFrame = () => new Promise(requestAnimationFrame);
  const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));

  /** load(id) gives {facts, figure}; mayLoad(id) is false while a decision on it is on its way. */
  (tremorlens.review ??= {}).Deck = class {
    cards = new Map();
    loading = new Map();
    plots = [];
    wanted = [];
    /** Until the event last shown has been painted, a promise of that. */
    unpainted = null;

    constructor(box, config, { load, mayLoad, onChange, onError, onNewPlot }) {
      Object.assign(this, { box, config, load, mayLoad, onChange, onError, onNewPlot });
    }

    /** The event's card, if it is drawn and up to date. */
    ready(id) {
      const card = this.cards.get(id);
      return card?.plot && card.plot.card === card ? card : undefined;
    }

    /** Have these ready, the first ones first. */
    want(ids) {
      this.wanted = [...new Set(ids.filter(Boolean))];
      for (const [place, id] of this.wanted.entries()) {
        const missing = !this.cards.has(id) && !this.loading.has(id);
        if (missing && (place < 2 || this.loading.size < FETCHES) && this.mayLoad(id)) this.fetch(id);
      }
      for (const id of this.cards.keys()) {
        if (this.cards.size > KEPT && !this.wanted.includes(id)) this.cards.delete(id);
      }
      this.draw();
    }

    outdate(ids = [...this.cards.keys(), ...this.loading.keys()]) {
      for (const id of ids) {
        this.cards.delete(id);
        this.loading.delete(id);
      }
    }

    async fetch(id) {
      const attempt = this.load(id);
      this.loading.set(id, attempt);
      const card = await attempt.catch((error) => {
        this.onError(id, error);
        return sleep(RETRY_MS);
      });
      if (this.loading.get(id) !== attempt) return;
      this.loading.delete(id);
      if (card) this.cards.set(id, { id, ...card });
      this.onChange();
    }

    /** One at a time, with pauses in which key presses and paints get their turn. */
    async draw() {
      if (this.drawing) return;
      this.drawing = true;
      try {
        while (!window.Plotly) await sleep(20);
        for (let card; this.box.isConnected && (card = this.undrawn()); await sleep(0)) {
          // Drawing blocks the page, so the event that was just shown gets to the screen first.
          if (this.unpainted && card.id !== this.wanted[0]) {
            await this.unpainted;
            continue;
          }
          const plot = this.sparePlot();
          const isNew = !plot.dataset.event;
          const size = { width: this.box.clientWidth, height: this.box.clientHeight };
          const { data, layout } = structuredClone(card.figure);
          plot.card = null;
          await Plotly.react(plot, data, { ...layout, ...size }, this.config);
          [plot.card, plot.dataset.event, card.plot] = [card, card.id, plot];
          if (isNew) this.onNewPlot(plot);
          this.onChange();
        }
      } finally {
        this.drawing = false;
      }
    }

    undrawn() {
      const soon = this.wanted.slice(0, DRAWN);
      return this.cards.get(soon.find((id) => this.cards.has(id) && !this.ready(id)));
    }

    /** The plot that was drawn longest ago and is not about to be needed. */
    sparePlot() {
      const soon = this.wanted.slice(0, DRAWN).map((id) => this.ready(id)?.plot);
      const free = this.plots.findIndex((plot) => plot !== this.visible && !soon.includes(plot));
      const [plot] =
        this.plots.length < PLOTS
          ? [this.box.appendChild(el("div", { class: "event-plot off-screen", "aria-hidden": "true" }))]
          : this.plots.splice(free, 1);
      this.plots.push(plot);
      return plot;
    }

    show({ plot }) {
      for (const one of [this.visible, plot]) {
        one?.classList.toggle("off-screen", one !== plot);
        one?.setAttribute("aria-hidden", one !== plot);
      }
      this.visible = plot;
      const frames = nextFrame().then(nextFrame).then(() => sleep(0)).then(() => {
        if (this.unpainted === frames) this.unpainted = null;
      });
      this.unpainted = frames;
    }

    close() {
      for (const plot of this.plots) Plotly.purge(plot);
    }
  };
})();
