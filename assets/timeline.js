// Timeline's review: the selected span, the suspect list and the keyboard. Decisions go to the outbox.
(() => {
  "use strict";
  const { api, el, go, isShortcut, on, redraw, setParams, tell, whenAdded } = tremorlens;
  const HELP = [
    ["Drag", "select a span"],
    ["1–9", "give the whole span that class"],
    ["Enter", "accept the suggestion, on the marked parts if there are several"],
    ["K", "keep its label"],
    ["U", "unsure: leave it, and take it off the list"],
    ["Z", "undo"],
    ["↓ ↑ or → ←", "next and previous suspect span"],
    ["Scroll, + −", "zoom"],
    ["Shift + drag, Shift + ← →", "move along the record"],
    ["F", "zoom to the span"],
    ["0, double click", "the whole record"],
    ["Esc", "select nothing"],
  ];
  let review;

  function lasting(ms) {
    const units = [["d", 864e5, 2], ["h", 36e5, 2], ["min", 6e4, 1], ["s", 1e3, 0]];
    const [unit, size] = units.find(([, size, least]) => ms >= least * size);
    return `${+(ms / size).toFixed(1)} ${unit}`;
  }

  function button(key, caption, action, attributes = {}) {
    const onclick = ({ currentTarget }) => (currentTarget.blur(), action());
    return el("button", { class: "button", onclick, ...attributes }, key && el("kbd", {}, key), caption);
  }

  class Review {
    constructor(root) {
      this.root = root;
      this.setup = JSON.parse(root.dataset.timeline);
      this.plot = new tremorlens.TimelinePlot(root, this.setup, (span) => this.select(span));
      Object.assign(this, { entries: [], entry: null, undoSteps: [], seen: this.setup.revision, asked: 0, decided: new Map() });
      const { plot } = this;
      root.querySelector(".timeline-zoom").append(
        button("", "+", () => plot.zoom(0.4), { title: "Zoom in" }),
        button("", "−", () => plot.zoom(2.5), { title: "Zoom out" }),
        button("", "Whole record", () => plot.showAll()),
        button("Z", "Undo", () => this.undo()),
        button("?", "Keys", () => this.help()),
      );
      const moment = this.setup.moment === null ? null : plot.snap(this.setup.moment, Math.floor);
      this.select(moment === null ? null : [moment, moment + this.setup.step]);
      this.refresh();
    }

    chip(name) {
      const colour = this.setup.classes.find(([, known]) => known === name)?.[2];
      return el("span", { class: "chip", style: colour && `--chip: ${colour}` }, name || "unknown");
    }

    codeOf(name) {
      return this.setup.classes.find(([, known]) => known === name)?.[0];
    }

    async refresh() {
      const [query, turn] = [new URLSearchParams(location.search), ++this.asked];
      query.set("dataset", this.setup.dataset);
      query.set("reviewer", tremorlens.outbox.reviewer());
      const answer = await api(`timeline/review?${query}`).catch((error) => tell(error.message, "error"));
      // An answer is out of date once another decision is on its way.
      if (!answer || turn !== this.asked || !this.root.isConnected || tremorlens.outbox.waiting().length) return;
      if (this.outdated || answer.labelled !== this.setup.labelled) return redraw();
      const conflicts = answer.conflicts.map((row) => ({ ...row, suggested: row.other, conflict: true }));
      this.entries = [...conflicts, ...(answer.suspects ?? [])];
      const same = this.entries.findIndex((e) => e.start === this.entry?.start && e.end === this.entry.end);
      if (same >= 0) this.entries[same] = this.entry;
      else if (this.entry) this.entries.splice(this.position, 0, this.entry);
      Object.assign(this, { answer, undoSteps: answer.undo, seen: answer.revision });
      this.list();
    }

    list() {
      const { suspects, stale, stamp } = this.answer ?? {};
      const items = this.entries.map((entry) => {
        const onclick = ({ currentTarget }) => (currentTarget.blur(), this.open(entry));
        const { start, end, label, suggested, reason, conflict } = entry;
        return el("li", {}, el("button", { onclick, "aria-current": String(entry === this.entry) },
          el("span", {}, el("b", {}, tremorlens.TimelinePlot.stamp(start)), el("span", { class: "soft" }, lasting(end - start))),
          el("span", {}, conflict && el("em", {}, "Conflict"), this.chip(label), "→", this.chip(suggested)),
          el("small", { class: "soft" }, reason),
        ));
      });
      const train = () => (setParams({ fresh: stamp }), redraw());
      const parts = [
        (suspects || items.length > 0) && el("h2", {}, "Suspect spans"),
        stale && el("div", { class: "notice notice-warning" }, "Stale: labels have changed.", button("", "Train again", train)),
        suspects && el("p", { class: "soft" }, items.length
          ? "Where models disagree with the labels, most suspect first. Step with ↓ and ↑."
          : "The models dispute nothing that is undecided."),
        el("ol", {}, ...items),
      ];
      const box = this.root.querySelector(".timeline-suspects");
      const scrolled = box.querySelector("ol")?.scrollTop ?? 0;
      box.replaceChildren(...parts.filter(Boolean));
      box.querySelector("ol").scrollTop = scrolled;
      box.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    }

    open(entry) {
      if (!entry) return this.select(null);
      this.position = this.entries.indexOf(entry);
      this.plot.frame([entry.start, entry.end]);
      this.select([entry.start, entry.end], entry);
    }

    step(by) {
      const from = this.entry ? this.entries.indexOf(this.entry) : (this.position ?? 0) - (by > 0);
      const next = this.entries[Math.max(0, from + by)];
      if (next) this.open(next);
    }

    /** The class that "keep" would record: the span's own, if it has just one. */
    kept() {
      const [from, to] = this.plot.selection;
      if (this.entry && from >= this.entry.start && to <= this.entry.end) return this.codeOf(this.entry.label);
      const found = this.plot.classesIn(this.plot.selection);
      return found.length === 1 ? this.setup.classes[found[0]]?.[0] : undefined;
    }

    edgeInput(side) {
      const { plot } = this;
      const { stamp } = tremorlens.TimelinePlot;
      const onchange = ({ target }) => {
        const typed = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::[\d.]+)?))?Z?$/.exec(target.value.trim());
        const span = plot.selection.with(side, typed ? Date.parse(`${typed[1]}T${typed[2] ?? "00:00"}Z`) : NaN);
        if (span[0] < span[1]) plot.select(span, plot.parts);
        else tell("Write a time like 2017-05-08 08:10, with the start before the end.", "warning");
        target.value = stamp(plot.selection[side]);
        this.length.textContent = `UTC, ${lasting(plot.selection[1] - plot.selection[0])}`;
      };
      return this.input({ value: stamp(plot.selection[side]), onchange, "aria-label": side ? "End" : "Start" });
    }

    input(attributes) {
      const onkeydown = ({ key, target }) => void (["Enter", "Escape"].includes(key) && target.blur());
      return el("input", { class: "form-control form-control-sm", onkeydown, ...attributes });
    }

    select(span, entry = null) {
      this.entry = entry;
      this.plot.select(span, entry?.parts);
      this.list();
      const bar = this.root.querySelector(".timeline-actions");
      if (!span) {
        const advice = "Drag over the plot to select a span, or press ↓ for the next suspect one.";
        return bar.replaceChildren(el("p", { class: "soft" }, advice));
      }
      this.length = el("span", { class: "soft" }, `UTC, ${lasting(span[1] - span[0])}`);
      this.note = this.input({ placeholder: "Note", "aria-label": "Note", maxlength: 2000 });
      const newClass = this.input({
        ...{ placeholder: "New class", "aria-label": "New class", maxlength: 100 },
        onkeydown: (event) => this.addClass(event),
      });
      const classes = this.setup.classes.map(([code, name], position) =>
        button(position < 9 && `${position + 1}`, this.chip(name), () => this.decide("label", code)),
      );
      const choices = [
        entry?.suggested && button("Enter", `Accept ${entry.suggested}${this.plot.parts.length ? " where marked" : ""}`, () => this.press("Enter"), { class: "button primary" }),
        ...classes,
        this.kept() && button("K", "Keep", () => this.press("k")),
        button("U", "Unsure", () => this.press("u")),
      ];
      bar.replaceChildren(
        el("div", {}, this.edgeInput(0), "to", this.edgeInput(1), this.length, this.note, newClass, button("F", "Zoom to it", () => this.press("f"))),
        el("div", {}, ...choices.filter(Boolean)),
      );
    }

    /** Enter in the box labels the span with a new class; the page then redraws to show it. */
    async addClass({ key, target }) {
      if (key !== "Enter" || !target.value.trim()) return;
      const body = { dataset: this.setup.dataset, name: target.value };
      const answer = await api("timeline/class", body).catch((error) => tell(error.message, "error"));
      if (!answer) return;
      this.outdated = true;
      this.decide("label", answer.code);
    }

    send(decision) {
      this.asked++;
      return tremorlens.outbox.send({ dataset: this.setup.dataset, seen: this.seen, ...decision }).id;
    }

    decide(action, label, spans = [this.plot.selection]) {
      const { entry, plot } = this;
      if (!plot.selection || (action === "label" && !label)) return;
      const suggestion = this.codeOf(entry?.suggested);
      const id = this.send({ action, label, spans, suggestion, note: this.note.value });
      this.undoSteps.push([id]);
      this.decided.set(id, { span: plot.selection, entry, position: this.position });
      // Entries that overlap the decision are out of date: keeping one would overwrite it.
      const untouched = (other) => other !== entry && !spans.some(([from, to]) => from < other.end && to > other.start);
      const next = entry && this.entries.slice(this.entries.indexOf(entry)).find(untouched);
      this.entries = this.entries.filter(untouched);
      this.open(next);
    }

    undo() {
      const step = this.undoSteps.pop();
      if (!step) return tell("There is no decision of yours to undo.");
      step.forEach((undoes) => this.send({ action: "undo", undoes }));
      const { span, entry, position } = this.decided.get(step[0]) ?? {};
      if (entry) {
        this.entries.splice(position, 0, entry);
        this.open(entry);
      } else if (span) this.select(span);
      else tell("Your latest decision was undone.");
    }

    help() {
      const rows = HELP.map(([keys, what]) => el("tr", {}, el("td", {}, el("kbd", {}, keys)), el("td", {}, what)));
      const dialog = el("dialog", { class: "timeline-help", onclose: () => dialog.remove(), onclick: () => dialog.close() },
        el("h2", {}, "Timeline keys"), el("table", {}, ...rows));
      document.body.append(dialog);
      dialog.showModal();
    }

    /** Returns whether the key means anything here. */
    press(key, shift = false) {
      const { plot } = this;
      const sideways = (by) => (shift ? plot.pan(by / 4) : this.step(by));
      const action = /^[1-9]$/.test(key)
        ? () => this.decide("label", this.setup.classes[key - 1]?.[0])
        : {
            Enter: () => this.decide("label", this.codeOf(this.entry?.suggested), plot.parts.length ? plot.parts : undefined),
            k: () => plot.selection && this.decide("label", this.kept()),
            u: () => this.decide("unsure"),
            z: () => this.undo(),
            f: () => plot.selection && plot.show(...plot.selection),
            ArrowDown: () => this.step(1),
            ArrowUp: () => this.step(-1),
            ArrowRight: () => sideways(1),
            ArrowLeft: () => sideways(-1),
            "+": () => plot.zoom(0.4),
            "=": () => plot.zoom(0.4),
            "-": () => plot.zoom(2.5),
            0: () => plot.showAll(),
            Escape: () => this.select(null),
            "?": () => this.help(),
          }[key.length === 1 ? key.toLowerCase() : key];
      action?.();
      return Boolean(action);
    }
  }

  // The outbox must have its reviewer before the first list is asked for.
  whenAdded("[data-timeline]", (root) => setTimeout(() => (review = new Review(root))));

  document.addEventListener("keydown", (event) => {
    if (!review?.root.isConnected || !isShortcut(event)) return;
    if (event.target.closest?.("[role=dialog], .picker")) return;
    if (event.key === "Enter" && event.target.closest?.("a, button, summary")) return;
    // A held key may move, but must not decide span after span.
    if (event.repeat && /^([1-9kuz]|enter)$/i.test(event.key)) return;
    if (review.press(event.key, event.shiftKey)) event.preventDefault();
  });

  addEventListener("tremorlens:saved", ({ detail }) => {
    if (review?.root.isConnected) {
      review.plot.draw();
      review.refresh();
    } else if (detail.operations.some(({ mode }) => mode === "clusters")) redraw();
  });
  on("change", "#reviewer", () => review?.root.isConnected && review.refresh());

  on("click", "[data-accept-clusters]", async (pressed) => {
    const names = [...pressed.closest(".panel").querySelectorAll(".cluster-name")].map(({ value }) => value);
    const model = pressed.dataset.acceptClusters;
    pressed.disabled = true;
    try {
      const { spans, note } = await api(`timeline/clusters${location.search}`, { model, names });
      go(pressed.dataset.then);
      for (const [label, own] of spans) {
        tremorlens.outbox.send({ action: "label", label, spans: own, note, mode: "clusters" });
      }
    } catch (error) {
      tell(error.message, "error");
      pressed.disabled = false;
    }
  });

  (window.dash_clientside ??= {}).timeline = {
    rowsChanged(stations, models, scale) {
      setParams({ stations, models, scale });
      review?.plot.draw();
    },
  };
})();
