// Draws the buttons and the suspect list of the Timeline page.
import { el, fill, find, kbd, soft } from "../../lib/dom.js";
import { duration, stamp, zone } from "./times.js";

/** @import { Setup, Suspect, Suspects } from "./answers.js" */

const HELP = [
  ["Drag", "select a span"],
  ["1–9", "give the whole span that class"],
  ["Enter", "accept the suggestion, on the marked parts if there are several"],
  ["K", "keep its label"],
  ["U", "unsure: leave it, and take it off the list"],
  ["Z", "undo your last decision"],
  ["N", "write a note, saved with the next decision"],
  ["↓ ↑ or → ←", "next and previous suspect span"],
  ["Scroll, + −", "zoom"],
  ["Shift + drag, Shift + ← →", "move along the record"],
  ["F", "zoom to the span"],
  ["0, double click", "the whole record"],
  ["Esc", "select nothing"],
];

/**
 * A button that does what a key does.
 * @param {string} key
 * @param {import("../../lib/dom.js").Child[]} content
 */
const button = (key, ...content) => el("button", { class: "button", "data-key": key }, ...content);

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
const textBox = (name, attributes = {}) =>
  el("input", { class: "form-control form-control-sm", "aria-label": name, ...attributes });

export function showHelp() {
  const rows = HELP.map(([keys, what]) =>
    el("tr", {}, el("td", {}, kbd(keys)), el("td", {}, what)),
  );
  const table = el("table", {}, ...rows);
  const dialog = el("dialog", { class: "timeline-help" }, el("h2", {}, "Timeline keys"), table);
  dialog.onclose = () => dialog.remove();
  dialog.onclick = () => dialog.close();
  document.body.appendChild(dialog).showModal();
}

export class Panels {
  edges = [textBox("Start"), textBox("End")];
  length = soft();
  newClass = textBox("New class", { placeholder: "New class", maxlength: 100 });
  choices = el("div");

  /**
   * @param {HTMLElement} root
   * @param {Setup} setup
   * @param {HTMLElement} noteInput
   */
  constructor(root, setup, noteInput) {
    this.classes = setup.classes;
    this.bar = find(".timeline-actions", root);
    this.side = find(".timeline-suspects", root);
    const [start, end] = this.edges;
    const zoomToIt = button("f", kbd("F"), "Zoom to it");
    this.fields = el("div", {}, start, "to", end, this.length, noteInput, this.newClass, zoomToIt);
    find(".timeline-zoom", root).append(
      Object.assign(button("+", "+"), { title: "Zoom in" }),
      Object.assign(button("-", "−"), { title: "Zoom out" }),
      button("0", "Whole record"),
      button("z", kbd("Z"), "Undo"),
      button("?", kbd("?"), "Keys"),
    );
  }

  /** @param {string} name */
  chip(name) {
    const colour = this.classes.find(([, known]) => known === name)?.[2];
    return el("span", { class: "chip", style: colour && `--chip: ${colour}` }, name || "unknown");
  }

  /** @param {import("./answers.js").Span} span */
  showEdges(span) {
    for (const [side, input] of this.edges.entries()) input.value = stamp(span[side]);
    this.length.textContent = `${zone.name}, ${duration(span[1] - span[0])}`;
  }

  showAdvice() {
    const advice = "Drag over the plot to select a span, or press ↓ for the next suspect one.";
    fill(this.bar, el("p", { class: "soft" }, advice));
  }

  /**
   * @param {string | undefined} suggested
   * @param {boolean} hasParts
   * @param {boolean} canKeep
   */
  showChoices(suggested, hasParts, canKeep) {
    const accept = button(
      "enter",
      kbd("Enter"),
      `Accept ${suggested}`,
      hasParts && " where marked",
    );
    accept.classList.add("primary");
    fill(
      this.choices,
      Boolean(suggested) && accept,
      ...this.classes.map(([, name], at) =>
        button(`${at + 1}`, at < 9 && kbd(`${at + 1}`), this.chip(name)),
      ),
      canKeep && button("k", kbd("K"), "Keep"),
      button("u", kbd("U"), "Unsure"),
    );
    // Moving the fields would take the focus from the one in use.
    if (!this.fields.isConnected) fill(this.bar, this.fields, this.choices);
  }

  /**
   * @param {Suspect} suspect
   * @param {number} position
   * @param {boolean} isCurrent
   */
  item({ start, end, label, suggested, reason, isConflict }, position, isCurrent) {
    const opener = el(
      "button",
      { "data-suspect": position, "aria-current": String(isCurrent) },
      el("span", {}, el("b", {}, stamp(start)), soft(duration(end - start))),
      el(
        "span",
        {},
        isConflict && el("em", {}, "Conflict"),
        this.chip(label),
        "→",
        this.chip(suggested),
      ),
      el("small", { class: "soft" }, reason),
    );
    return el("li", {}, opener);
  }

  /**
   * @param {Suspect[]} suspects
   * @param {Suspect | undefined} current
   * @param {Suspects | undefined} answer
   */
  showList(suspects, current, answer) {
    const isTrained = Boolean(answer?.suspects);
    const train = el("button", { class: "button", "data-train": answer?.stamp }, "Train again");
    const about = suspects.length
      ? "Where models disagree with the labels, most suspect first. Step with ↓ and ↑."
      : "The models dispute nothing that is undecided.";
    const list = el("ol", {}, ...suspects.map((one, at) => this.item(one, at, one === current)));
    const scrolled = this.side.querySelector("ol")?.scrollTop ?? 0;
    fill(
      this.side,
      (isTrained || suspects.length > 0) && el("h2", {}, "Suspect spans"),
      answer?.stale &&
        el("div", { class: "notice notice-warning" }, "Stale: labels have changed.", train),
      isTrained && el("p", { class: "soft" }, about),
      list,
    );
    list.scrollTop = scrolled;
    list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }
}
