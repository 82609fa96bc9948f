// The list of station faults, and the controls that overrule them.
import { whyLocked } from "../../decisions/guard.js";
import { reviewer } from "../../decisions/reviewer.js";
import { params, queryWith, setParams } from "../../lib/address.js";
import { api } from "../../lib/api.js";
import { el, fill, find, soft } from "../../lib/dom.js";
import { tell, tellError } from "../../lib/messages.js";
import { redraw } from "../../shell/router.js";
import { duration, iso, stamp } from "./times.js";

/** @import { Faults, Setup, Span } from "./answers.js" */
/** @import { Plot } from "./plot.js" */

const ABOUT = "Models skip what is left out. To change that, select a fault or drag over a span.";

export class FaultList {
  title = el("summary", {}, "Station faults");
  list = el("ol");
  undo = el("button", { class: "button", hidden: true }, "Undo");

  /**
   * @param {HTMLElement} root
   * @param {Setup} setup
   * @param {Plot} plot
   * @param {(span: Span) => void} onSelect
   */
  constructor(root, { dataset, channels }, plot, onSelect) {
    this.dataset = dataset;
    this.plot = plot;
    this.onSelect = onSelect;
    this.station = el(
      "select",
      { class: "form-select form-select-sm", "aria-label": "Station" },
      el("option", { value: "" }, "All stations"),
      ...channels.map((name) => el("option", { value: name }, name)),
    );
    const buttons = [true, false].map((use) => {
      const button = el("button", { class: "button" }, use ? "Use it" : "Leave it out");
      button.onclick = () => this.choose(use);
      return button;
    });
    this.undo.onclick = () =>
      this.send({ undo: true }, "Your last choice about a fault is undone.");
    const panel = el(
      "details",
      { open: Boolean(params().faults) },
      this.title,
      el("p", { class: "soft" }, ABOUT),
      this.station,
      el("div", { class: "toolbar" }, ...buttons, this.undo),
      this.list,
    );
    panel.ontoggle = () => setParams({ faults: panel.open ? "open" : null });
    fill(find(".timeline-faults", root), panel);
    api(`timeline/faults?${queryWith({ dataset })}`).then((answer) => this.show(answer), tellError);
  }

  /** @param {Faults} answer */
  show({ faults, count, hasOverrules }) {
    const some = faults.length < count ? `${faults.length} of ` : "";
    this.title.textContent = `Station faults (${some}${count.toLocaleString("en")})`;
    this.undo.hidden = !hasOverrules;
    const items = faults.map(({ station, start, end, title, overruled }) => {
      const opener = el(
        "button",
        {},
        el("span", {}, el("b", {}, stamp(start)), soft(duration(end - start))),
        el("small", { class: "soft" }, `${station}: ${title}${overruled ? " by a reviewer" : ""}`),
      );
      opener.onclick = () => {
        this.station.value = station;
        this.plot.frame([start, end]);
        this.onSelect([start, end]);
      };
      return el("li", {}, opener);
    });
    fill(this.list, ...items);
  }

  /** @param {boolean} use */
  choose(use) {
    const [span, name] = [this.plot.selection, this.station.value];
    if (!span) return tell("Select a fault, or drag over a span, first.", "warning");
    const done = `Saved. The models ${use ? "use" : "skip"} this span of ${name || "all stations"}.`;
    this.send({ span: span.map(iso), use, stations: name ? [name] : [] }, done);
  }

  /**
   * @param {object} choice
   * @param {string} done
   */
  async send(choice, done) {
    if (whyLocked()) return tell(`Not done: ${whyLocked()}.`, "warning");
    const query = queryWith({ dataset: this.dataset });
    try {
      await api(`timeline/overrule?${query}`, { ...choice, reviewer: reviewer() });
      tell(done);
      redraw();
    } catch (error) {
      tellError(error);
    }
  }
}
