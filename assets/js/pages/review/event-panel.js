// Draws the text around the event on the Review page. Users' words only ever become text nodes.
import { el, fill, find, kbd, soft } from "../../lib/dom.js";
import { remarkParts } from "./mark-bar.js";
import { briefChip, chip, percent, statusMark } from "./marks.js";
import { drawMeasures } from "./measures.js";

/** @import { EventClass, Facts, HistoryLine, Neighbour } from "./answers.js" */

const SVG = "http://www.w3.org/2000/svg";
/** About how many letters fit across the panel, and how many a button's key and frame take. */
const ROW_LETTERS = 105;
const BUTTON_LETTERS = 8;
const REFUSAL_MS = 1500;

/** @type {Record<string, string | undefined>} */
const MODES = {
  table: "from a table",
  group: "in a group",
  bulk: "in bulk",
  check: "blind check",
  audit: "blind sample",
  second: "second opinion",
  settle: "settled",
};

/** @param {string} outline */
export function sparkline(outline) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 1000 200");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", outline);
  return svg;
}

/**
 * @param {string} key
 * @param {import("../../lib/dom.js").Child[]} content
 */
const action = (key, ...content) => el("button", { class: "button", "data-key": key }, ...content);

export class EventPanel {
  /** @type {EventClass[]} */
  classes = [];
  choices = el("div", { class: "choices" });
  accept = action("enter", kbd("Enter"), "Accept");
  keep = action("k", kbd("K"), "Keep");
  refusalTimer = 0;

  /** @param {HTMLElement} noteInput It is never moved, since that would take its focus away. */
  constructor(noteInput) {
    // The heading grows to hold long names, and stays so: the traces must not jump at every key.
    const heading = find("#event-facts");
    new ResizeObserver(([{ contentRect }]) => {
      heading.style.minHeight = `${contentRect.height}px`;
    }).observe(heading);
    this.accept.title = "Take the suggested class, which is outlined";
    const [unsure, undo] = [action("u", kbd("U"), "Unsure"), action("z", kbd("Z"), "Undo")];
    const others = el("div", { class: "other-actions" }, this.accept, this.keep, unsure, undo);
    others.append(noteInput);
    fill(find("#event-actions"), this.choices, others);
  }

  /** @param {number} position */
  chip(position) {
    return chip(this.classes[position]);
  }

  /** @param {EventClass[]} classes */
  offer(classes) {
    this.classes = classes;
    const letters = classes.reduce((sum, { name }) => sum + name.length + BUTTON_LETTERS, 0);
    const fitsRow = letters <= ROW_LETTERS;
    const buttons = classes.map((one, at) =>
      action(`${at + 1}`, at < 9 && kbd(`${at + 1}`), fitsRow ? chip(one) : briefChip(classes, at)),
    );
    fill(this.choices, ...buttons);
  }

  /** @param {Facts} facts */
  labels(facts) {
    if (facts.blind) return [soft("Label hidden")];
    const parts = [this.chip(facts.label), ...remarkParts(facts, this.classes)];
    if (facts.status === "changed") parts.unshift(this.chip(facts.original), soft("changed to"));
    else if (facts.status === "bulk") parts.push(soft("accepted in bulk"));
    else if (facts.status) parts.push(soft(facts.status));
    if (facts.suggested >= 0 && facts.suggested !== facts.label) {
      parts.push(soft("looks like"), this.chip(facts.suggested));
    } else if (facts.score != null && (facts.chance ?? 0) >= 0.05) {
      parts.push(soft("or perhaps"), this.chip(facts.alternative));
    }
    if (facts.score != null) {
      const look = facts.flagged ? "score flagged" : "score";
      parts.push(el("span", { class: look }, `${percent(facts.score)} likely wrong`));
    } else if (facts.confidence != null) {
      parts.push(el("span", { class: "score" }, `${percent(facts.confidence)} sure`));
    }
    return parts;
  }

  /** @param {Neighbour} other */
  tile(other) {
    const title = `${other.id}\n${other.time}\n${other.channel ?? ""}`;
    const dissimilarity = el("small", {}, other.dissimilarity.toPrecision(2));
    return el(
      "button",
      { class: "neighbour", "data-event": other.id, title },
      el("span", {}, briefChip(this.classes, other.label), statusMark(other), dissimilarity),
      other.path ? sparkline(other.path) : el("small", {}, other.id),
    );
  }

  /** @param {Facts} facts */
  drawNeighbours({ neighbours }) {
    fill(
      find("#event-neighbours"),
      neighbours.length > 0 && el("h3", {}, "Nearest events"),
      ...neighbours.map((other) => this.tile(other)),
    );
  }

  /** @param {Facts} facts */
  draw(facts) {
    const { history, warnings } = facts;
    const last = history.findLast(({ action, undone }) => action !== "undo" && !undone);
    const remark = last && `${last.reviewer}, ${last.at} UTC${last.note && `: ${last.note}`}`;
    const historyButton = action("h", kbd("H"), `History (${history.length})`);
    historyButton.classList.add("quiet");
    fill(
      find("#event-facts"),
      el(
        "div",
        { class: "event-title" },
        el("h2", { id: "event-id" }, facts.id),
        soft(facts.time && `${facts.time} UTC`),
        history.length > 0 && historyButton,
        el("div", { class: "verdict" }, ...this.labels(facts)),
      ),
      el(
        "p",
        { class: "reason" },
        ...warnings.map((text) => el("b", {}, `${text} `)),
        facts.reason,
        facts.against &&
          el("span", { class: "against" }, el("em", {}, " Against: "), facts.against),
      ),
      el(
        "p",
        { class: "details", title: facts.columns },
        facts.vote && el("span", { class: "vote" }, `${facts.vote} `),
        [remark, facts.columns].filter(Boolean).join(" · "),
      ),
    );
    this.drawNeighbours(facts);
    drawMeasures(facts.measured, this.classes);
    for (const [at, choice] of [...this.choices.children].entries()) {
      choice.classList.toggle("suggested", at === facts.suggested);
    }
    this.accept.disabled = facts.suggested < 0;
    this.keep.disabled = facts.label < 0;
  }

  /** @param {HistoryLine} line */
  historyRow({ action, at, reviewer, label, mode, note, undone, ...remarks }) {
    const withoutLabel = mode === "bulk" ? "unticked" : "unsure";
    const decision = label < 0 ? withoutLabel : this.chip(label);
    return el(
      "tr",
      { class: undone && "undone" },
      el("td", {}, `${at} UTC`),
      el("td", {}, reviewer),
      el(
        "td",
        {},
        action === "undo" && "undo of ",
        decision,
        ...remarkParts(remarks, this.classes),
      ),
      el("td", {}, [MODES[mode], undone && "undone", note].filter(Boolean).join(" · ")),
    );
  }

  /** @param {Facts} facts */
  showHistory(facts) {
    const imported = [
      el("td", { colspan: 2 }, "As imported"),
      el("td", {}, this.chip(facts.original)),
    ];
    const rows = [el("tr", {}, ...imported), ...facts.history.map((line) => this.historyRow(line))];
    const dialog = /** @type {HTMLDialogElement} */ (find("#review-history"));
    fill(dialog, el("h2", {}, `History of ${facts.id}`), el("table", {}, ...rows));
    dialog.showModal();
  }

  /**
   * Cover the event with a message, or uncover it.
   * @param {"shown" | "waiting" | "empty"} state
   */
  veil(state, message = "") {
    const [veil, { dataset }] = [find("#event-veil"), find("#review .event")];
    if (veil.textContent !== message) veil.textContent = message;
    if (dataset.state !== state) dataset.state = state;
  }

  /** @param {string} why */
  refuse(why) {
    const { dataset } = find("#event-actions");
    dataset.refused = why;
    clearTimeout(this.refusalTimer);
    this.refusalTimer = setTimeout(() => delete dataset.refused, REFUSAL_MS);
  }
}
