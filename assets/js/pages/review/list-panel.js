// Draws the list and the progress of the Review page. Users' words only ever become text nodes.
import { params } from "../../lib/address.js";
import { el, fill, find, kbd, refill } from "../../lib/dom.js";
import { counted } from "../../lib/messages.js";
import { briefChip, percent, statusMark } from "./marks.js";

/** @import { EventClass, Progress, Row } from "./answers.js" */

const ROW_PX = 26;

/** @param {number} value */
const count = (value) => value.toLocaleString("en");

/**
 * Long ids, such as times or URIs, differ at the end.
 * @param {string} id
 */
const ending = (id) => (id.length > 11 ? `…${id.slice(-9)}` : id);

/** @param {Row} row */
function chanceOf({ score, confidence }) {
  if (confidence != null) return el("small", {}, `${percent(confidence)} sure`);
  return score == null ? "" : percent(score);
}

/** @param {number} waiting */
function inboxLink(waiting) {
  const { dataset = "", sure } = params();
  const href = `inbox?${new URLSearchParams(sure ? { dataset, sure } : { dataset })}`;
  return el("a", { href, title: "Open the Inbox" }, el("b", {}, count(waiting)), " new");
}

export class ListPanel {
  /** @type {EventClass[]} */
  classes = [];
  frame = find("#queue-rows");
  lines = el("div");
  // Both are kept here, since asking the page for them would make it lay itself out again.
  frameHeight = 0;
  top = 0;

  constructor() {
    fill(this.frame, this.lines);
  }

  /** @param {Progress} progress */
  progress({ events, reviewed, new: waiting, found }) {
    const box = find("#review-progress");
    const done = el("span", {}, el("b", {}, count(reviewed)), ` of ${count(events)} reviewed`);
    const inbox = waiting > 0 && inboxLink(waiting);
    if (!found) return fill(box, done, inbox, el("span", {}, "Other counts are hidden"));
    const { changed, flagged } = found;
    const max = reviewed + flagged || 1;
    fill(
      box,
      el("progress", { max, value: reviewed, "aria-label": "Flagged events reviewed" }),
      done,
      el("span", {}, el("b", {}, count(changed)), " changed"),
      el("span", {}, el("b", {}, count(flagged)), " flagged"),
      inbox,
    );
  }

  /**
   * @param {string | undefined} sort
   * @param {boolean} isDown
   */
  head(sort, isDown) {
    /** @type {(name: string, caption: string) => HTMLElement} */
    const heading = (name, caption) => {
      const arrow = sort === name && (isDown ? " ↓" : " ↑");
      return el("button", { "data-sort": name, title: `Sort by ${name}` }, caption, arrow);
    };
    const second = params().measure ? heading("measure", "value") : heading("time", "time");
    fill(
      find("#queue-head"),
      el("span", {}, heading("id", "Id"), " / ", second),
      heading("label", "Label"),
      heading("suggested", "Suggested"),
      heading("score", "Wrong"),
    );
  }

  /**
   * @param {number} total
   * @param {number} alike
   */
  foot(total, alike) {
    const title = "Events that look like the ones you just changed";
    const caption = counted(alike, "look-alike");
    fill(
      find("#queue-foot"),
      el("span", {}, `${count(total)} in this list`),
      alike > 0 && el("button", { class: "button", "data-key": "g", title }, kbd("G"), caption),
    );
  }

  /**
   * @param {Row} row
   * @param {number} place
   * @param {boolean} isCurrent
   * @param {boolean} byTime
   */
  line(row, place, isCurrent, byTime) {
    const isDone = Boolean(statusMark(row));
    const hasOther = row.suggested >= 0 && row.suggested !== row.label && !isDone;
    const attributes = {
      class: `queue-row ${isDone ? "done" : row.flagged ? "flagged" : ""}`,
      "aria-current": isCurrent,
      "data-event": row.id,
      style: `top:${place * ROW_PX}px`,
      title: `${row.id}\n${row.time ?? ""}`,
    };
    return el(
      "div",
      attributes,
      el("span", {}, row.value || (byTime && row.time?.slice(0, 10)) || ending(row.id)),
      el("span", {}, row.label >= 0 && briefChip(this.classes, row.label)),
      el("span", {}, hasOther && briefChip(this.classes, row.suggested)),
      el("span", {}, statusMark(row) ?? chanceOf(row)),
    );
  }

  /**
   * Only the rows in view exist, so a long list costs no more than a short one.
   * Returns whether the end of the list is in view.
   * @param {import("./list.js").List} list
   * @param {boolean} byTime
   * @param {boolean} follow Whether to scroll to the cursor.
   */
  draw({ rows, cursor }, byTime, follow) {
    this.frameHeight ||= this.frame.clientHeight;
    const before = this.top;
    if (follow) {
      const lowest = (cursor + 4) * ROW_PX - this.frameHeight;
      this.top = Math.max(0, Math.min(Math.max(this.top, lowest), (cursor - 2) * ROW_PX));
    }
    const first = Math.max(0, Math.floor(this.top / ROW_PX) - 5);
    const last = first + Math.ceil(this.frameHeight / ROW_PX) + 10;
    const lines = rows
      .slice(first, last)
      .map((row, offset) => this.line(row, first + offset, first + offset === cursor, byTime));
    this.lines.style.height = `${rows.length * ROW_PX}px`;
    refill(this.lines, lines);
    if (this.top !== before) this.frame.scrollTop = this.top;
    return last >= rows.length;
  }
}
