// Draws an event's measures against two classes' ranges: the most telling, and all on request.
import { el, fill, find, soft } from "../../lib/dom.js";
import { briefName, chip } from "./marks.js";

/** @import { EventClass, Measured, MeasureLine } from "./answers.js" */

const MOST_SHOWN = 3;
const KEY =
  "A bar is the middle half of a class, and the line is this event. " +
  "For times, a bar is the share of the class that is near this event.";

/** @param {number} share */
const along = (share) => `${(100 * share).toFixed(1)}%`;

/**
 * @param {MeasureLine} line
 * @param {EventClass[]} classes
 */
function measure({ title, value, bars, place, scope, favours }, classes) {
  const rows = bars.map(({ label, text, start, end }) => {
    const { name, colour } = classes[label];
    const style = `left:${along(start)};width:${along(end - start)};background:${colour}`;
    const mark = place != null && el("b", { style: `left:${along(place)}` });
    return el(
      "div",
      { class: label === favours ? "measure-class favoured" : "measure-class" },
      el("span", { title: name }, briefName(classes, label)),
      el("span", { class: "measure-axis" }, el("i", { style }), mark),
      el("span", {}, text),
    );
  });
  const name = el("span", { title: `${title} ${scope}` }, title, scope && soft(` ${scope}`));
  const head = el("div", { class: "measure-head" }, name, el("b", {}, value));
  return el("div", { class: "measure" }, head, ...rows);
}

/**
 * @param {Measured} measured
 * @param {EventClass[]} classes
 */
function fullTable({ channel, lines }, classes) {
  const labels = [...new Set(lines.flatMap(({ bars }) => bars.map(({ label }) => label)))];
  const headings = ["Measure", "This event", ...labels.map((at) => chip(classes[at])), "", "Like"];
  const rows = lines.map(({ title, value, bars, scope, favours }) => {
    const ranges = labels.map((at) => bars.find(({ label }) => label === at)?.text ?? "–");
    const cells = [title, value, ...ranges, soft(scope), favours >= 0 && chip(classes[favours])];
    return el("tr", {}, ...cells.map((cell) => el("td", {}, cell)));
  });
  const where = channel ? `Measured at ${channel}, the clearest station. ` : "";
  return [
    el("h2", {}, "Measures"),
    el("table", {}, el("tr", {}, ...headings.map((cell) => el("th", {}, cell))), ...rows),
    el(
      "p",
      { class: "soft" },
      `${where}A range is the middle half of a class. A percentage is a share of the class.`,
    ),
  ];
}

/**
 * @param {Measured | null} measured
 * @param {EventClass[]} classes
 */
export function drawMeasures(measured, classes) {
  const box = find("#event-measures");
  if (!measured) return fill(box);
  const { channel, lines } = measured;
  if (!lines.some(({ bars }) => bars.length)) {
    const heading = lines.length > 0 && el("h3", {}, `Measured at ${channel}`);
    return fill(box, heading, ...lines.map((line) => measure(line, classes)));
  }
  const isTelling = lines[0].favours >= 0;
  const all = el("button", {}, `All ${lines.length}`);
  all.addEventListener("click", () => {
    const dialog = /** @type {HTMLDialogElement} */ (find("#review-measures"));
    fill(dialog, ...fullTable(measured, classes));
    dialog.showModal();
  });
  const heading = isTelling ? "What tells the classes apart" : "No measure tells them apart";
  fill(
    box,
    el("h3", { title: KEY }, heading, all),
    ...lines.slice(0, MOST_SHOWN).map((line) => measure(line, classes)),
  );
}
