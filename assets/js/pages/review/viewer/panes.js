// Lays out what is drawn: the event, and perhaps another one beside it.
import { align } from "./correlation.js";
import { chooseLanes, partnersOf } from "./lanes.js";
import { LANE_PX, partsOf, peakOf } from "./seismogram.js";
import { filtered, spanOf } from "./waveforms.js";

/** @import { Look } from "./look.js" */
/** @import { Box } from "./pens.js" */
/** @import { Pane } from "./seismogram.js" */
/** @import { Span, Trace, Waveforms } from "./waveforms.js" */

/**
 * The reviewer's zoom, unless it would show nothing of this event.
 * @param {Waveforms} waveforms
 * @param {Trace[]} lanes
 * @param {Look} look
 * @returns {Span}
 */
function spanInView({ startS }, lanes, { zoom }) {
  const [start, end] = spanOf(lanes);
  const showsSome = zoom && startS + zoom[0] < end && startS + zoom[1] > start;
  return showsSome ? [startS + zoom[0], startS + zoom[1]] : [start, end];
}

/**
 * Traces in different units cannot share a scale. A broken trace does not set it.
 * @param {Pane[]} panes With all their lanes, so that scrolling changes no height.
 */
function peaksByUnit(panes) {
  const peaks = new Map();
  for (const { lanes, band, span } of panes) {
    for (const trace of lanes) {
      if (!trace || trace.problem) continue;
      peaks.set(trace.unit, Math.max(peaks.get(trace.unit) ?? 0, peakOf(trace, band, span)));
    }
  }
  return peaks;
}

/**
 * @param {Box} box
 * @param {Waveforms} waveforms
 * @param {Waveforms | undefined} other
 * @param {Look} look
 * @param {number} usualTopHz
 */
export function layOut(box, waveforms, other, look, usualTopHz) {
  const room = Math.max(1, Math.floor(partsOf(box).traces.height / LANE_PX));
  const chosen = chooseLanes(waveforms, look, room);
  const { lanes, isOverruled } = chosen;
  const band = look.band ?? waveforms.band;
  const span = spanInView(waveforms, lanes, look);
  /** @type {Pane} */
  const own = {
    box,
    lanes,
    lead: chosen.lead,
    span,
    band,
    sharedPeaks: null,
    topHz: Math.min(chosen.lead.rateHz / 2, usualTopHz),
    axisTitle: "Time after the event (s)",
  };
  const panes = [own];
  let correlation = null;
  if (other) {
    const theirs = chooseLanes(other, look, room);
    const partners = partnersOf(lanes, theirs.lanes, other.traces);
    /** @param {Trace} lane */
    const partnerOf = (lane) => partners[lanes.indexOf(lane)];
    /** @param {Trace} lane */
    const isPaired = (lane) =>
      partnerOf(lane)?.station === lane.station && !lane.problem && !partnerOf(lane)?.problem;
    const isChosen = own.lead.channel === look.channel && partnerOf(own.lead);
    if (!isChosen && !isPaired(own.lead)) own.lead = lanes.find(isPaired) ?? own.lead;
    const lead = partnerOf(own.lead) ?? theirs.lead;
    const aligned = align(own.lead, lead, band, span);
    correlation = aligned.correlation;
    own.box = { ...box, width: box.width / 2 };
    panes.push({
      ...own,
      box: { ...own.box, x: box.x + box.width / 2 },
      lanes: partners,
      lead,
      span: [span[0] - aligned.shiftS, span[1] - aligned.shiftS],
      axisTitle: "Time after the other event (s)",
    });
  }
  const sharedPeaks = look.sharedScale ? peaksByUnit(panes) : null;
  for (const pane of panes) pane.sharedPeaks = sharedPeaks;
  return { panes, room, isOverruled, correlation };
}

/**
 * Order and filter the lanes of the next event, so that its key has only to draw them.
 * @param {Box} box
 * @param {Waveforms} waveforms
 * @param {Look} look
 */
export function filterAhead(box, waveforms, look) {
  const { panes, room } = layOut(box, waveforms, undefined, look, Infinity);
  const [{ lanes, band }] = panes;
  for (const trace of lanes.slice(0, room)) if (trace) filtered(trace, band);
}
