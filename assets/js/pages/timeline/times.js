// Times as the Timeline page writes and reads them: epoch milliseconds, written in one zone.

/** @typedef {{ name: string, offsets: [from: number, offset: number][] }} Zone */

/** @type {Zone} */
export let zone = { name: "UTC", offsets: [[0, 0]] };

/** @param {Zone} chosen */
export function setZone(chosen) {
  zone = chosen;
}

/** @param {number} ms */
const offsetAt = (ms) => (zone.offsets.findLast(([from]) => from <= ms) ?? zone.offsets[0])[1];

/** @param {number} ms */
const toClock = (ms) => ms + offsetAt(ms);

/**
 * NaN for a time that the clocks skip, and the earlier of two that they repeat.
 * @param {number} clock
 */
const fromClock = (clock) =>
  [clock - DAY_MS, clock + DAY_MS]
    .map((near) => clock - offsetAt(near))
    .find((ms) => toClock(ms) === clock) ?? Number.NaN;

const DAY_MS = 864e5;
const TYPED = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)?(Z?)$/;

/** @type {[unit: string, ms: number, fromMs: number][]} */
const UNITS = [
  ["d", 864e5, 2 * 864e5],
  ["h", 36e5, 2 * 36e5],
  ["min", 6e4, 6e4],
];

/** @param {number} ms */
export const iso = (ms) => new Date(ms).toISOString().replace(".000", "");

/** @param {number} ms */
export const stamp = (ms) =>
  iso(toClock(ms))
    .replace("T", " ")
    .replace(/(:00)?Z/, "");

/** @param {number} ms */
export function duration(ms) {
  const [unit, size] = UNITS.find(([, , fromMs]) => ms >= fromMs) ?? ["s", 1e3];
  return `${Number((ms / size).toFixed(1))} ${unit}`;
}

/**
 * The time that a text names. Throws, with a message for the user, if it names none.
 * @param {string} text
 */
export function readTime(text) {
  const typed = TYPED.exec(text.trim());
  if (!typed) throw new Error(`“${text}” is not a time. Write it like 2017-05-08 08:10.`);
  const [, day, clock = "00:00", seconds = "", isUtc] = typed;
  // Date.parse reads 31 November as 1 December.
  const midnight = Date.parse(day);
  const onClock = Date.parse(`${day}T${clock}${seconds}Z`);
  const ms = isUtc ? onClock : fromClock(onClock);
  if (Number.isNaN(ms) || !iso(midnight).startsWith(day)) {
    throw new Error(`The time ${text.trim()} does not exist.`);
  }
  return ms;
}

const STEPS_MS = [
  ...[0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30].map((seconds) => seconds * 1e3),
  ...[1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * 6e4),
  ...[1, 2, 7, 14].map((days) => days * DAY_MS),
];
const STEPS_MONTHS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200];
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/**
 * Round times for an axis. A tick's second line is given only where it changes.
 * @param {number[]} span
 * @param {number} most
 * @returns {[time: number, first: string, second: string][]}
 */
export function timeTicks(span, most) {
  const [start, end] = span.map(toClock);
  const rough = (span[1] - span[0]) / most;
  const step = STEPS_MS.find((ms) => ms >= rough);
  const months = STEPS_MONTHS.find((count) => count * 30.4 * DAY_MS >= rough) ?? 2400;
  const monthOf = (/** @type {Date} */ date) => date.getUTCFullYear() * 12 + date.getUTCMonth();
  const from = Math.floor(step ? start / step : monthOf(new Date(start)) / months);
  const times = Array.from({ length: 2 * Math.ceil(most) + 2 }, (_, at) =>
    step ? (from + at) * step : Date.UTC(2000, (from + at) * months - 2000 * 12),
  );
  let before = "";
  return times
    .filter((time) => time >= start && time <= end && !Number.isNaN(fromClock(time)))
    .map((time) => {
      const date = new Date(time);
      const [month, year] = [MONTHS[date.getUTCMonth()], `${date.getUTCFullYear()}`];
      const day = `${date.getUTCDate()} ${month}`;
      let lines = months < 12 ? [month, year] : [year, ""];
      if (step) {
        const clock = date.toISOString().slice(11, step < 1e3 ? 21 : step < 6e4 ? 19 : 16);
        lines = step < DAY_MS ? [clock, `${day} ${year}`] : [day, year];
      }
      const second = lines[1] === before ? "" : lines[1];
      before = lines[1];
      return [fromClock(time), lines[0], second];
    });
}
