// The filter of analysis/signals.py, so that a change of band needs no request.

/** @typedef {[number | null, number | null]} Band Corners in Hz; null leaves that side open. */
/** @typedef {{ b: number[], a: number[] }} Section */

const ORDER = 4;

/**
 * The bilinear transform of (n2 s² + n1 s + n0) / (s² + d1 s + d0).
 * @param {number[]} numerator
 * @param {number} d1
 * @param {number} d0
 * @returns {Section}
 */
function digital([n2, n1, n0], d1, d0) {
  const scale = 1 + d1 + d0;
  return {
    b: [(n2 + n1 + n0) / scale, (2 * (n0 - n2)) / scale, (n2 - n1 + n0) / scale],
    a: [(2 * (d0 - 1)) / scale, (1 - d1 + d0) / scale],
  };
}

/**
 * A Butterworth filter as second-order sections. At least one corner is given.
 * @param {Band} band
 * @param {number} rateHz
 */
function butterworth(band, rateHz) {
  const [low, high] = band.map((hz) => Math.tan((Math.PI * (hz ?? 0)) / rateHz));
  const sections = [];
  for (let pair = 0; pair < ORDER / 2; pair++) {
    const angle = (Math.PI * (2 * pair + 1)) / (2 * ORDER);
    const [poleRe, poleIm] = [-Math.sin(angle), Math.cos(angle)];
    if (!low || !high) {
      const corner = low || high;
      const numerator = low ? [1, 0, 0] : [0, 0, corner ** 2];
      sections.push(digital(numerator, -2 * poleRe * corner, corner ** 2));
      continue;
    }
    // Each pole p of the prototype becomes the two roots of s² - p·width·s + low·high.
    const width = high - low;
    const [re, im] = [(poleRe * width) / 2, (poleIm * width) / 2];
    const [squareRe, squareIm] = [re * re - im * im - low * high, 2 * re * im];
    const size = Math.sqrt(Math.hypot(squareRe, squareIm));
    const turn = Math.atan2(squareIm, squareRe) / 2;
    for (const sign of [1, -1]) {
      const [x, y] = [re + sign * size * Math.cos(turn), im + sign * size * Math.sin(turn)];
      sections.push(digital([0, width, 0], -2 * x, x * x + y * y));
    }
  }
  return sections;
}

/**
 * Write the samples less their mean, with zeros in the gaps. Returns where the gaps are.
 * @param {Float32Array} samples
 * @param {Float64Array} values They are overwritten.
 */
function centre(samples, values) {
  values.set(samples);
  /** @type {number[]} */
  const gaps = [];
  let sum = 0;
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) gaps.push(at);
    else sum += values[at];
  }
  const mean = sum / (values.length - gaps.length);
  for (const at of gaps) values[at] = mean;
  subtract(values, mean);
  return gaps;
}

/**
 * @param {Float64Array} values
 * @param {number} offset
 */
function subtract(values, offset) {
  for (let at = 0; at < values.length; at++) values[at] -= offset;
}

/**
 * Two sections in one pass, which the processor overlaps.
 * @param {Float64Array} values They are filtered in place.
 * @param {Section} one
 * @param {Section} two
 */
function applySections(values, { b: [b0, b1, b2], a: [a1, a2] }, { b: [d0, d1, d2], a: [c1, c2] }) {
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  for (let at = 0; at < values.length; at++) {
    const input = values[at];
    const between = b0 * input + first;
    first = b1 * input + second - a1 * between;
    second = b2 * input - a2 * between;
    const output = d0 * between + third;
    third = d1 * between + fourth - c1 * output;
    fourth = d2 * between - c2 * output;
    values[at] = output;
  }
}

/**
 * Remove the mean and apply a causal filter, so that no onset moves earlier. Gaps stay gaps.
 * @param {Float32Array} samples
 * @param {number} rateHz
 * @param {Band} band
 * @param {Float64Array} [spare] An array to write into, if it has the right length.
 */
export function bandPass(samples, rateHz, [low, wantedHigh], spare) {
  const values = spare?.length === samples.length ? spare : new Float64Array(samples.length);
  const gaps = centre(samples, values);
  const high = wantedHigh && wantedHigh < rateHz / 2 ? wantedHigh : null;
  if (low && low >= rateHz / 2) {
    values.fill(0);
  } else if (low || high) {
    if (low) subtract(values, values[0]); // a step at the first sample would ring
    const sections = butterworth([low, high], rateHz);
    for (let at = 0; at < sections.length; at += 2) {
      applySections(values, sections[at], sections[at + 1]);
    }
  }
  for (const at of gaps) values[at] = Number.NaN;
  return values;
}
