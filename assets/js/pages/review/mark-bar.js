// The second class and the marks. Like a note, they wait with their event for its next decision.
import { draftKey, readDraft, writeDraft } from "../../decisions/drafts.js";
import { el, fill, find, kbd, soft } from "../../lib/dom.js";
import { briefChip, chip } from "./marks.js";

/** @import { EventClass, Facts } from "./answers.js" */

/** @typedef {{ second: number, marks: string[] }} Remarks */

/** By key, in the order and spelling of data/store/marks.py. */
export const MARK_KEYS = { x: "noise", m: "several events", b: "badly cut" };

/**
 * @param {string} key
 * @param {string} title
 * @param {import("../../lib/dom.js").Child[]} content
 */
const toggle = (key, title, ...content) =>
  el(
    "button",
    { class: "button quiet", "data-key": key, title },
    kbd(key.toUpperCase()),
    ...content,
  );

/**
 * How a decision's second class and marks read after its label.
 * @param {Partial<Remarks>} remarks
 * @param {EventClass[]} classes
 */
export function remarkParts({ second = -1, marks = [] }, classes) {
  const parts = second >= 0 ? [soft(" and "), chip(classes[second])] : [];
  return [...parts, ...marks.map((mark) => el("span", { class: "mark" }, mark))];
}

export class MarkBar {
  /** @type {Facts | undefined} */
  facts;
  /** @type {EventClass[]} */
  classes = [];
  /** Whether the next class key names the second class, and so decides nothing. */
  isChoosing = false;

  secondName = el("span");
  second = toggle("s", "Press S, and then the key of the second class", this.secondName);
  marks = Object.entries(MARK_KEYS).map(([key, mark]) => {
    const words = mark[0].toUpperCase() + mark.slice(1);
    return { mark, button: toggle(key, "A marked event does not teach the ranking", words) };
  });
  hint = el("span", { class: "marks-hint", role: "status" });
  pin = toggle("p", "Make this a reference event of its class", "Pin");

  /** @param {string} dataset */
  constructor(dataset) {
    this.dataset = dataset;
    const reference = toggle("r", "Show the next reference event beside this one", "Reference");
    const definitions = toggle("d", "The definitions and reference events", "Definitions");
    const marks = this.marks.map(({ button }) => button);
    const parts = [this.second, ...marks, this.hint, this.pin, reference, definitions];
    find("#event-actions").prepend(el("div", { id: "event-marks" }, ...parts));
  }

  /** @returns {Remarks} */
  get saved() {
    return { second: this.facts?.second ?? -1, marks: this.facts?.marks ?? [] };
  }

  get draftKey() {
    return draftKey("marks", this.dataset, this.facts?.id ?? "");
  }

  /** @returns {Remarks} */
  get chosen() {
    const draft = readDraft(this.draftKey);
    if (!draft) return this.saved;
    // A draft names the class by its code, since an edit of the classes can move it.
    const { code, marks } = JSON.parse(draft);
    return { second: this.classes.findIndex((one) => one.code === code), marks };
  }

  /**
   * @param {Facts} facts
   * @param {EventClass[]} classes
   */
  show(facts, classes) {
    this.isChoosing &&= facts.id === this.facts?.id;
    [this.facts, this.classes] = [facts, classes];
    this.draw();
  }

  /** @param {Partial<Remarks>} change */
  set(change) {
    if (!this.facts) return;
    const draft = { ...this.chosen, ...change };
    const isSaved = JSON.stringify(draft) === JSON.stringify(this.saved);
    const stored = { code: this.classes[draft.second]?.code, marks: draft.marks };
    writeDraft(this.draftKey, isSaved ? "" : JSON.stringify(stored));
    this.isChoosing = false;
    this.draw();
  }

  /** @param {string} mark */
  toggleMark(mark) {
    const { marks } = this.chosen;
    const isSet = (/** @type {string} */ one) => marks.includes(one) !== (one === mark);
    this.set({ marks: Object.values(MARK_KEYS).filter(isSet) });
  }

  /** Remove the second class if there is one. Otherwise ask for one, or stop asking. */
  toggleSecond() {
    if (this.chosen.second >= 0) return this.set({ second: -1 });
    this.isChoosing = !this.isChoosing;
    this.draw();
  }

  stopChoosing() {
    this.isChoosing = false;
    this.draw();
  }

  /**
   * Why the event cannot be decided as it is set; "" if it can.
   * @param {number} position Of the first class; -1 for unsure.
   */
  objection(position) {
    if (this.isChoosing) return "choose the second class, or press Esc";
    const { second } = this.chosen;
    if (second < 0 || second === this.saved.second) return "";
    if (position < 0) return "a second class needs a first one";
    return position === second ? "that is the second class, so choose another" : "";
  }

  /**
   * Hand over what goes with a decision.
   * @param {number} position Of the first class; -1 for unsure.
   */
  take(position) {
    const { second, marks } = this.chosen;
    writeDraft(this.draftKey, "");
    const hasSecond = position >= 0 && position !== second;
    return { second: hasSecond ? this.classes[second]?.code : undefined, marks };
  }

  draw() {
    const { facts, chosen, isChoosing } = this;
    const hasSecond = chosen.second >= 0;
    fill(this.secondName, hasSecond ? briefChip(this.classes, chosen.second) : "Second class");
    this.second.ariaPressed = String(isChoosing || hasSecond);
    for (const { mark, button } of this.marks)
      button.ariaPressed = String(chosen.marks.includes(mark));
    const unsaved = readDraft(this.draftKey) ? "Decide to save" : "";
    this.hint.textContent = isChoosing ? "Which class?" : unsaved;
    this.pin.ariaPressed = String(Boolean(facts?.pinned));
    this.pin.disabled = Boolean(facts?.blind);
    fill(this.pin, kbd("P"), facts?.pinned ? "Pinned" : "Pin");
  }
}
