// The Review page: keys in, decisions out. A key decides only an event that has been painted.
(() => {
  "use strict";
  const { api, on, whenAdded } = tremorlens;
  const LOOKING = ["band", "zoom", "channel"];
  const AHEAD = 12;
  const RETRY_MS = 500;
  const params = () => Object.fromEntries(new URLSearchParams(location.search));
  let session;

  class Session {
    /** The card on screen, and whether the browser has painted it. */
    shown = null;
    painted = false;
    undoable = null;
    trouble = "";

    constructor(root) {
      const { Deck, Panels } = tremorlens.review;
      this.root = root;
      this.dataset = root.dataset.dataset;
      this.panels = new Panels();
      const plots = document.getElementById("event-plots");
      this.deck = new Deck(plots, { ...JSON.parse(root.dataset.config), responsive: false, displayModeBar: false, doubleClick: false }, {
        load: (id) => this.ask("card", { id }),
        mayLoad: (id) => this.answer && !this.unsaved().some((sent) => sent.events?.includes(id)),
        onChange: () => this.update(),
        onError: (id, error) => void (id === this.list.current?.id && (this.trouble = error.message)),
        onNewPlot: (plot) => this.watch(plot),
      });
      new ResizeObserver(() => {
        this.panels.frameHeight = 0;
        this.lookAgain();
      }).observe(plots);
      document.getElementById("queue-rows").onscroll = ({ target }) => {
        this.panels.top = target.scrollTop;
        if (this.drawList(false) && this.answer?.more) this.extend();
      };
      this.open(params().event);
    }

    ask(what, more) {
      const reviewer = tremorlens.outbox.reviewer();
      return api(`review/${what}`, { dataset: this.dataset, params: params(), reviewer, ...more });
    }

    unsaved() {
      return tremorlens.outbox.waiting().filter(({ dataset }) => dataset === this.dataset);
    }

    /** Start on the list that the URL names. */
    open(firstId) {
      this.list = new tremorlens.review.List();
      [this.answer, this.better, this.shown, this.firstId] = [null, null, null, firstId];
      this.panels.listHead(params().sort, params().down === "1");
      this.deck.outdate();
      this.update();
      this.refresh();
    }

    /** Ask for the rest of the list as it ranks now; one request at a time, none missed. */
    async refresh() {
      this.refreshAgain = true;
      if (this.refreshing) return;
      this.refreshing = true;
      while (this.refreshAgain && this.root.isConnected) {
        this.refreshAgain = false;
        const { list } = this;
        try {
          // What an earlier visit left unsent comes first, or its events would be offered again.
          if (!this.answer && this.unsaved().length) throw new Error("Saving earlier decisions…");
          const planned = list.upcoming(AHEAD).map((at) => list.rows[at].id);
          const answer = await this.ask("queue", { skip: list.settledIds(), current: list.current?.id, planned });
          if (list === this.list && this.root.isConnected) this.take(answer);
        } catch (error) {
          [this.trouble, this.refreshAgain] = [error.message, true];
          this.update();
          await new Promise((resume) => setTimeout(resume, RETRY_MS));
        }
      }
      this.refreshing = false;
      this.update();
    }

    take(answer) {
      if (!this.answer) {
        this.undoable = answer.undoable;
        if (this.firstId) this.list.visit(this.firstId);
      }
      [this.answer, this.better, this.trouble] = [answer, answer.rows, ""];
      clearTimeout(this.nextRefresh);
      if (answer.askAgainInS != null) this.nextRefresh = setTimeout(() => this.refresh(), 1000 * answer.askAgainInS);
      this.list.keepOnly(answer.rows); // the rest may have gone to another reviewer
      if (this.panels.actions(answer.classes)) {
        this.shown = null;
        this.deck.outdate();
      }
      this.panels.progress(answer.progress);
      this.panels.listFoot(answer.total, answer.alike);
      // A card waiting off screen must not offer a suggestion that the ranking has dropped.
      for (const row of answer.rows) {
        const card = this.deck.cards.get(row.id);
        if (!card || row.id === this.list.current?.id) continue;
        const same = (key) => card.facts[key] === row[key];
        if (["label", "suggested", "status"].every(same)) Object.assign(card.facts, { score: row.score, flagged: row.flagged });
        else this.deck.outdate([row.id]);
      }
      this.update();
    }

    async extend() {
      const { list, answer } = this;
      answer.more = false;
      const more = await this.ask("queue", { skip: list.rows.map(({ id }) => id), browsing: true }).catch(() => null);
      if (!more || answer !== this.answer) return;
      answer.more = more.more;
      list.extend(more.rows);
      this.drawList(false);
    }

    drawList(follow) {
      return this.panels.list(this.list, params().sort === "time", follow);
    }

    /** Bring the screen in line with the cursor, then prepare what comes next. */
    update(moved = false) {
      if (!this.root.isConnected) return;
      const { list, deck } = this;
      const next = () => list.upcoming(AHEAD).map((at) => list.rows[at].id);
      const better = this.better && list.unvisited(this.better);
      // A new order takes over once its first event is drawn, so that it never holds up a key.
      if (better && (!better.length || deck.ready(better[0].id) || !deck.ready(next()[0]))) {
        list.replaceRest(better);
        this.better = null;
        moved = true;
      }
      const before = this.shown;
      this.show(list.current);
      const follow = moved || before !== this.shown;
      // The list can wait a frame; the event cannot.
      if (follow || this.better) Promise.resolve(deck.unpainted).then(() => this.root.isConnected && this.drawList(follow));
      clearTimeout(this.later);
      this.later = setTimeout(() => {
        const rival = this.better && list.unvisited(this.better)[0];
        deck.want([list.current?.id, next()[0], rival?.id, ...next().slice(1)]);
      });
    }

    show(row) {
      const card = row && this.deck.ready(row.id);
      if (row && this.shown?.id === row.id && !card) return; // being drawn again, say for a zoom
      if (!card) {
        this.shown = null;
        const over = !row && this.answer && !this.answer.more && !this.refreshing;
        const skipped = this.list.rows.some(({ id }) => !this.list.done.has(id));
        const ending = skipped ? "That is the end of the list. ↑ goes back." : this.answer?.whenEmpty;
        this.panels.veil(over ? ending : this.trouble || "Drawing the event…", over);
        if (over) tremorlens.setParams({ event: null });
        return;
      }
      if (card === this.shown) return;
      if (card.id !== this.noteFor) [this.noteFor, this.panels.note.value] = [card.id, ""];
      this.painted = this.painted && card.id === this.shown?.id;
      [this.shown, this.trouble] = [card, ""];
      if (!card.facts.blind || !row.time) Object.assign(row, card.facts, { neighbours: null });
      this.deck.show(card);
      this.panels.event(card.facts);
      this.panels.veil("");
      tremorlens.setParams({ event: card.id });
      requestAnimationFrame(() => (this.painted = card === this.shown || this.painted));
    }

    decide(action, position) {
      const { list, shown } = this;
      const barred = tremorlens.outbox.barred();
      if (barred) return this.panels.refuse(`Key ignored: ${barred}`);
      if (!shown || !this.painted) return this.panels.refuse("Key ignored: no event is on screen");
      const { facts } = shown;
      const code = (at) => this.panels.classes[at]?.code;
      const label = position?.(facts);
      if (action === "label" && !code(label)) return this.panels.refuse("Key ignored: there is no such class here");
      const sent = tremorlens.outbox.send({
        ...{ dataset: this.dataset, action, label: code(label), events: [facts.id], seen: facts.revision },
        ...{ suggestion: code(facts.suggested), note: this.panels.note.value.trim() },
        mode: this.answer.mode || (facts.settles ? "settle" : ""),
      });
      this.undoable.push(sent);
      this.noteFor = null;
      Object.assign(list.current, action === "label" ? { label, status: "kept" } : { status: "unsure" });
      list.done.add(facts.id);
      this.deck.outdate([facts.id]);
      this.shown = null;
      list.moveTo(list.upcoming(1)[0] ?? list.rows.length);
      this.update(true);
    }

    undo() {
      const last = this.answer && this.undoable.pop();
      if (!last) return this.panels.refuse("There is nothing of yours to undo");
      const { events } = last;
      tremorlens.outbox.send({ dataset: this.dataset, action: "undo", undoes: last.id, events });
      for (const row of this.list.rows) if (events.includes(row.id)) row.status = "";
      for (const id of events) this.list.done.delete(id);
      if (events.length > 1) tremorlens.tell(`Undoing the decision on ${events.length} events.`);
      this.deck.outdate(events);
      this.shown = null;
      this.list.visit(events[0]);
      this.update(true);
    }

    go(move) {
      if (!this.answer) return;
      move(this.list);
      this.update(true);
      this.refresh();
    }

    lookAgain() {
      this.deck.outdate();
      this.update();
    }

    look(values) {
      tremorlens.setParams(values);
      this.lookAgain();
    }

    watch(plot) {
      plot.on("plotly_relayout", (change) => {
        const zoom = [change["xaxis.range[0]"], change["xaxis.range[1]"]];
        if (zoom.every(Number.isFinite)) this.look({ zoom: zoom.map((s) => +(s - this.shown.facts.start).toFixed(3)) });
      });
      plot.on("plotly_doubleclick", () => this.look({ zoom: null }));
      plot.on("plotly_click", ({ points: [{ data }] }) => data.meta && this.look({ channel: data.meta }));
    }

    /** Returns false for a key that means nothing here. */
    press(key) {
      const step = (by) => () => this.go((list) => list.moveTo(Math.min(list.cursor + by, list.rows.length - 1)));
      const commands = {
        enter: () => this.decide("label", (facts) => facts.suggested),
        k: () => this.decide("label", (facts) => facts.label),
        u: () => this.decide("unsure"),
        z: () => this.undo(),
        ...{ arrowdown: step(1), arrowright: step(1), arrowup: step(-1), arrowleft: step(-1) },
        n: () => this.panels.note.focus(),
        h: () => this.shown && !this.shown.facts.blind && this.panels.history(this.shown.facts),
        g: () => {
          if (this.unsaved().length) return this.panels.refuse("Key ignored: decisions are still being saved");
          const query = new URLSearchParams({ ...params(), by: tremorlens.outbox.reviewer() });
          tremorlens.go(`groups?${query}`);
        },
        f: () => {
          const bands = [...this.root.querySelectorAll(".segments input")];
          bands[(bands.findIndex(({ checked }) => checked) + 1) % bands.length]?.click();
        },
        0: () => this.look({ zoom: null }),
        "?": () => document.getElementById("review-help").showModal(),
      };
      const command = /^[1-9]\d*$/.test(key) ? () => this.decide("label", () => key - 1) : commands[key];
      command?.();
      return Boolean(command);
    }
  }

  const active = () => session?.root.isConnected && tremorlens.shown.path === "review" && !document.body.matches(".loading");

  whenAdded("#event-plots", (plots) => {
    session?.deck.close();
    session = new Session(plots.closest("#review"));
  });

  document.addEventListener("keydown", (event) => {
    if (!active()) return;
    const key = event.key.toLowerCase();
    if (event.target.matches("#review input") && ["enter", "escape"].includes(key)) return event.target.blur();
    if (!tremorlens.isShortcut(event) || (key === "enter" && event.target.closest("button, a, summary"))) return;
    if (event.repeat ? key.length > 1 && key !== "tab" : session.press(key)) event.preventDefault();
  });

  // After a click or a choice the keys must work at once, so no control keeps the focus.
  on("click", "#review :is(button, summary, input[type=radio])", (control, { detail }) => detail && control.blur());
  on("change", "#review :is(select, input[type=radio])", (control) => control.blur());
  on("click", "#review dialog", (dialog) => dialog.close());
  on("click", "#review [data-key]", ({ dataset }, { detail }) => detail < 2 && session.press(dataset.key));
  on("click", "#review :is(.queue-row, .neighbour)", ({ dataset }) => session.go((list) => list.visit(dataset.event)));
  on("click", "#review [data-sort]", ({ dataset: { sort } }) => {
    const now = params();
    const steps = now.sort !== sort ? { sort, down: null } : now.down ? { sort: null, down: null } : { down: 1 };
    tremorlens.setParams(steps);
    session.open();
  });

  addEventListener("tremorlens:param", ({ detail: name }) => {
    if (active()) LOOKING.includes(name) ? session.lookAgain() : session.open();
  });
  addEventListener("tremorlens:reviewer", () => active() && session.open(params().event));
  addEventListener("tremorlens:saved", ({ detail: { refused } }) => {
    if (!session?.root.isConnected) return;
    if (Object.keys(refused).length) return session.open();
    session.update();
    session.refresh();
  });
})();
