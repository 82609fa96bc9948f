// Draws the text of the Review page. Users' words only ever become text nodes.
(() => {
  "use strict";
  const { el } = tremorlens;
  const ROW_PX = 26;
  const MARKS = { kept: "✓", changed: "✓", unsure: "?", disputed: "≠" };
  const MODES = { table: "from a table", group: "in a group", audit: "blind sample", second: "second opinion", settle: "settled" };
  const box = (id) => document.getElementById(id);
  const count = (value) => value.toLocaleString("en");
  const percent = (share) => (share > 0.995 ? ">99%" : share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
  // Long ids, such as times or URIs, differ at the end.
  const ending = (id) => (id.length > 11 ? `…${id.slice(-9)}` : id);
  const SVG = "http://www.w3.org/2000/svg";
  function sparkline(d) {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
    svg.setAttribute("viewBox", "0 0 1000 200");
    svg.setAttribute("preserveAspectRatio", "none");
    svg.appendChild(path).setAttribute("d", d);
    return svg;
  }
  const kbd = (key) => el("kbd", {}, key);

  (tremorlens.review ??= {}).Panels = class {
    classes = [];
    note = el("input", {
      id: "note",
      class: "form-control form-control-sm",
      placeholder: "Note (N)",
      "aria-label": "Note, saved with the next decision",
      maxlength: 2000,
      autocomplete: "off",
    });

    chip(position) {
      const { name, colour } = this.classes[position] ?? { name: "no label", colour: "var(--soft)" };
      return el("span", { class: "chip", style: `--chip:${colour}`, title: name }, name);
    }

    progress({ events, reviewed, changed, flagged }) {
      box("review-progress").replaceChildren(
        el("progress", { max: reviewed + flagged || 1, value: reviewed, "aria-label": "Flagged events reviewed" }),
        el("span", {}, el("b", {}, count(reviewed)), ` of ${count(events)} reviewed`),
        el("span", {}, el("b", {}, count(changed)), " changed"),
        el("span", {}, el("b", {}, count(flagged)), " flagged"),
      );
    }

    listHead(sort, down) {
      const heading = (name, caption) =>
        el("button", { "data-sort": name, title: `Sort by ${name}` }, caption, sort === name && (down ? " ↓" : " ↑"));
      box("queue-head").replaceChildren(
        el("span", {}, heading("id", "Id"), " / ", heading("time", "time")),
        heading("label", "Label"),
        heading("suggested", "Sugg."),
        heading("score", "Wrong"),
      );
    }

    listFoot(total, alike) {
      const group = el("button", { class: "button", "data-key": "g" }, kbd("G"), `${count(alike)} look-alikes`);
      group.title = `${count(alike)} events look like the ones you just changed`;
      box("queue-foot").replaceChildren(el("span", {}, `${count(total)} in this list`), alike ? group : "");
    }

    /** Only the rows in view exist, so a long list costs no more than a short one. */
    list({ rows, cursor }, byTime, follow) {
      const frame = box("queue-rows");
      this.frameHeight ||= frame.clientHeight;
      this.top ??= 0;
      const before = this.top;
      if (follow) {
        const lowest = (cursor + 4) * ROW_PX - this.frameHeight;
        this.top = Math.max(0, Math.min(Math.max(this.top, lowest), (cursor - 2) * ROW_PX));
      }
      const first = Math.max(0, Math.floor(this.top / ROW_PX) - 5);
      const last = first + Math.ceil(this.frameHeight / ROW_PX) + 10;
      const lines = rows.slice(first, last).map((row, offset) => {
        const other = row.suggested >= 0 && row.suggested !== row.label && !row.status;
        return el(
          "div",
          {
            class: `queue-row ${row.status ? "done" : ""} ${row.flagged && !row.status ? "flagged" : ""}`,
            "aria-current": first + offset === cursor && "true",
            "data-event": row.id,
            title: `${row.id}\n${row.time ?? ""}`,
          },
          el("span", {}, (byTime && row.time?.slice(0, 10)) || ending(row.id)),
          el("span", {}, row.label >= 0 && this.chip(row.label)),
          el("span", {}, other && this.chip(row.suggested)),
          el("span", {}, MARKS[row.status] ?? (row.score == null ? "" : percent(row.score))),
        );
      });
      const style = `height:${rows.length * ROW_PX}px;padding-top:${first * ROW_PX}px`;
      frame.replaceChildren(el("div", { style }, ...lines));
      if (this.top !== before) frame.scrollTop = this.top;
      return last >= rows.length;
    }

    verdict(facts) {
      if (facts.blind) return [el("span", { class: "soft" }, "Label hidden")];
      const parts = [this.chip(facts.label)];
      const soft = (...words) => el("span", { class: "soft" }, ...words);
      if (facts.status === "changed") parts.unshift(this.chip(facts.original), soft("changed to"));
      else if (facts.status) parts.push(soft(facts.status));
      if (facts.suggested >= 0 && facts.suggested !== facts.label) {
        parts.push(soft("looks like"), this.chip(facts.suggested));
      } else if (facts.score != null && facts.chance >= 0.05) {
        parts.push(soft("or perhaps"), this.chip(facts.alternative));
      }
      if (facts.score != null) {
        parts.push(el("span", { class: facts.flagged ? "score flagged" : "score" }, `${percent(facts.score)} likely wrong`));
      } else if (facts.label < 0 && facts.chance) {
        parts.push(el("span", { class: "score" }, `${percent(facts.chance)} sure`));
      }
      return parts;
    }

    event(facts) {
      const time = facts.time && `${facts.time} UTC`;
      const last = facts.history.findLast(({ undone }) => !undone);
      const remark = last && `${last.reviewer}, ${last.at} UTC${last.note && `: ${last.note}`}`;
      const words = [...facts.warnings, facts.reason].join(" ");
      box("event-facts").replaceChildren(
        el(
          "div",
          { class: "event-title" },
          el("h2", { id: "event-id" }, facts.id),
          el("span", { class: "soft" }, time),
          facts.history.length > 0 &&
            el("button", { class: "button quiet", "data-key": "h" }, kbd("H"), `History (${facts.history.length})`),
          el("div", { class: "verdict" }, ...this.verdict(facts)),
        ),
        el("p", { class: "reason", title: words }, ...facts.warnings.map((text) => el("b", {}, `${text} `)), facts.reason),
        el("p", { class: "details", title: facts.columns }, [remark, facts.columns].filter(Boolean).join(" · ")),
      );
      const tile = (other) =>
        el(
          "button",
          { class: "neighbour", "data-event": other.id, title: `${other.id}\n${other.time}\n${other.channel ?? ""}` },
          el("span", {}, this.chip(other.label), MARKS[other.status], el("small", {}, other.dissimilarity.toPrecision(2))),
          other.path ? sparkline(other.path) : el("small", {}, other.id),
        );
      const heading = facts.neighbours.length > 0 && el("h3", {}, "Nearest events");
      box("event-neighbours").replaceChildren(heading || "", ...facts.neighbours.map(tile));
      this.choices.forEach((choice, at) => choice.classList.toggle("suggested", at === facts.suggested));
      this.accept.disabled = facts.suggested < 0;
      this.keep.disabled = facts.label < 0;
    }

    actions(classes) {
      if (JSON.stringify(classes) === JSON.stringify(this.classes)) return false;
      this.classes = classes;
      const action = (key, ...content) => el("button", { class: "button", "data-key": key }, ...content);
      this.accept = Object.assign(action("enter", kbd("Enter"), "Accept"), { title: "Take the suggested class, which is outlined" });
      this.keep = action("k", kbd("K"), "Keep");
      this.choices = classes.map((_, at) => action(String(at + 1), at < 9 && kbd(at + 1), this.chip(at)));
      box("event-actions").replaceChildren(
        el("div", { class: "choices" }, ...this.choices),
        this.accept,
        this.keep,
        action("u", kbd("U"), "Unsure"),
        action("z", kbd("Z"), "Undo"),
        this.note,
      );
      return true;
    }

    history(facts) {
      const line = ({ at, reviewer, label, mode, note, undone }) =>
        el(
          "tr",
          { class: undone && "undone" },
          ...[`${at} UTC`, reviewer, label < 0 ? "unsure" : this.chip(label)].map((cell) => el("td", {}, cell)),
          el("td", {}, [MODES[mode], undone && "undone", note].filter(Boolean).join(" · ")),
        );
      const imported = el("tr", {}, el("td", { colspan: 2 }, "As imported"), el("td", {}, this.chip(facts.original)));
      const dialog = box("review-history");
      dialog.replaceChildren(el("h2", {}, `History of ${facts.id}`), el("table", {}, imported, ...facts.history.map(line)));
      dialog.showModal();
    }

    /** Cover the event with a message, or with none uncover it. */
    veil(message, final = false) {
      const veil = box("event-veil");
      if (veil.textContent !== message) veil.textContent = message;
      const state = !message ? "shown" : final ? "empty" : "waiting";
      if (veil.parentNode.dataset.state !== state) veil.parentNode.dataset.state = state;
    }

    /** Say that a key did nothing, and why. */
    refuse(why) {
      const actions = box("event-actions");
      actions.dataset.refused = why;
      clearTimeout(this.refusal);
      this.refusal = setTimeout(() => delete actions.dataset.refused, 1500);
    }
  };
})();
