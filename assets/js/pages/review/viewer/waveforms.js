// An event's samples as the server packs them, and what is worked out from one trace.
import { bandPass } from "./filter.js";

/** @import { Band } from "./filter.js" */

/** @typedef {[number, number]} Span In seconds after the event's time. */
/** @typedef {{ phase: string, timeS: number }} Pick */

/**
 * From pages/events/review/waveforms.py.
 * @typedef {object} Trace
 * @property {string} channel
 * @property {string} station
 * @property {string} component
 * @property {number} startS
 * @property {number} rateHz
 * @property {string} problem
 * @property {string} unit
 * @property {number} gain How much of `unit` one step of the samples is.
 * @property {number | null} distanceKm
 * @property {Pick[]} picks Those of its station, earliest first.
 * @property {Float32Array} samples NaN in gaps.
 */

/**
 * @typedef {object} Waveforms
 * @property {Trace[]} traces
 * @property {number} clearest The position of the trace in which the event stands out most.
 * @property {Band} band The band that the event opens on.
 * @property {number} startS The first stored sample, from which the zoom counts.
 * @property {string} remark
 * @property {boolean} hasArchive Whether the events were cut from longer files.
 */

/** Two events of 60 channels side by side, and the lanes of the next one. */
const FILTERED_TRACES_KEPT = 150;
const ONSET_STEP_S = 0.1;
const LEAST_ONSET_RISE = 3;

/**
 * The length of a JSON header, the header, and then each trace's samples as 32-bit floats.
 * @param {ArrayBuffer} buffer
 * @returns {Waveforms}
 */
export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  let offset = 4 + length;
  for (const trace of header.traces) {
    trace.samples = new Float32Array(buffer, offset, trace.count);
    offset += trace.samples.byteLength;
  }
  return header;
}

/** @param {Trace} trace */
export const endOf = ({ startS, rateHz, samples }) => startS + samples.length / rateHz;

/**
 * @param {Trace[]} traces
 * @returns {Span}
 */
export function spanOf(traces) {
  const start = Math.min(...traces.map(({ startS }) => startS));
  return [start, Math.max(start + 1, ...traces.map(endOf))];
}

/**
 * The first sample in a span, and the one after the last.
 * @param {Trace} trace
 * @param {Span} span
 */
export function samplesIn({ startS, rateHz, samples }, span) {
  return span.map((s) => Math.max(0, Math.min(samples.length, Math.round((s - startS) * rateHz))));
}

/** @type {Map<Trace, { band: string, values: Float64Array }>} The longest unused comes first. */
const lastFiltered = new Map();

/**
 * Old arrays are written over, since collecting them as garbage can hold up a key.
 * @param {Trace} trace
 * @param {Band} band
 */
export function filtered(trace, band) {
  const [oldest] = lastFiltered.keys();
  const isFull = !lastFiltered.has(trace) && lastFiltered.size >= FILTERED_TRACES_KEPT;
  const replaced = isFull ? oldest : trace;
  const kept = lastFiltered.get(replaced);
  const isReady = !isFull && kept?.band === `${band}`;
  const values = isReady ? kept.values : bandPass(trace.samples, trace.rateHz, band, kept?.values);
  lastFiltered.delete(replaced);
  lastFiltered.set(trace, { band: `${band}`, values });
  return values;
}

/**
 * Where the energy before the peak changes most, by Akaike's criterion. Differences of samples
 * are used, since they hold little of the microseism.
 * @param {Trace} trace
 */
function estimatedOnset({ samples, rateHz, startS }) {
  const step = Math.max(2, Math.round(ONSET_STEP_S * rateHz));
  const sums = [0];
  const starts = [];
  let [peak, count] = [0, 0];
  for (let start = 1; start + step <= samples.length; start += step) {
    let energy = 0;
    for (let at = start; at < start + step; at++) energy += (samples[at] - samples[at - 1]) ** 2;
    if (Number.isNaN(energy)) continue; // a gap is not a quiet time
    starts.push(start);
    sums.push(sums[sums.length - 1] + energy);
    if (energy > peak) [peak, count] = [energy, sums.length - 1];
  }
  count = Math.min(count + 5, sums.length - 1);
  let least = Infinity;
  let onset = null;
  for (let split = 3; split < count - 2; split++) {
    const before = sums[split] / split;
    const after = (sums[count] - sums[split]) / (count - split);
    const criterion = split * Math.log(before) + (count - split) * Math.log(after);
    if (before > 0 && criterion < least && after > LEAST_ONSET_RISE * before) {
      least = criterion;
      onset = startS + starts[split] / rateHz;
    }
  }
  return onset;
}

/** @type {WeakMap<Trace, number | null>} */
const onsets = new WeakMap();

/**
 * The station's P pick, or else an estimate. Null if no onset stands out.
 * @param {Trace} trace
 */
export function arrivalOf(trace) {
  const pick = trace.picks.find(({ phase }) => !/^s/i.test(phase));
  if (pick) return pick.timeS;
  if (!onsets.has(trace)) onsets.set(trace, trace.problem ? null : estimatedOnset(trace));
  return onsets.get(trace) ?? trace.picks[0]?.timeS ?? null;
}
