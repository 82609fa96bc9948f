// What the server sends to the Review page. Classes are given by position, and -1 is none.

/**
 * A line of the list, from pages/events/review/queue.py.
 * @typedef {object} Row
 * @property {string} id
 * @property {number} label
 * @property {number} suggested
 * @property {string} [time]
 * @property {string} [status]
 * @property {number | null} [score]
 * @property {number | null} [confidence] In the suggestion, for an event with no label.
 * @property {string} [value] Of the measurement that the list shows.
 * @property {boolean} [flagged]
 * @property {boolean} [blind]
 */

/** @typedef {{ code: string, name: string, colour: string }} EventClass */

/**
 * @typedef {object} Progress
 * @property {number} events
 * @property {number} reviewed
 * @property {number} new
 * @property {{ changed: number, flagged: number } | null} found Withheld in a blind list.
 */

/**
 * @typedef {object} Queue
 * @property {Row[]} rows
 * @property {Row[]} visited The rows that the script asked for again.
 * @property {boolean} more
 * @property {number} total
 * @property {string} mode
 * @property {string} whenEmpty
 * @property {EventClass[]} classes
 * @property {Progress} progress
 * @property {number | null} askAgainInS
 * @property {number} alike
 */

/**
 * @typedef {object} HistoryLine
 * @property {"label" | "unsure" | "undo"} action
 * @property {string} at
 * @property {string} reviewer
 * @property {number} label For an undo, the label of the decision that it took back.
 * @property {string} mode
 * @property {string} note
 * @property {number} second
 * @property {string[]} marks
 * @property {boolean} undone
 */

/** @typedef {Row & { dissimilarity: number, path?: string, channel?: string }} Neighbour */

/**
 * A look-alike's place in km from the event. In a blind list it has no id and no class.
 * @typedef {{ id?: string, label: number, east: number, north: number }} MapPoint
 */

/**
 * One measure of an event, from workflows/events/measured_event.py.
 * @typedef {object} MeasureLine
 * @property {string} title
 * @property {string} value
 * @property {{ label: number, text: string, start: number, end: number }[]} bars
 * @property {number | null} place
 * @property {string} scope
 * @property {number} favours
 */

/** @typedef {{ channel: string, lines: MeasureLine[] }} Measured */

/**
 * The rest of what is shown of an event, from pages/events/review/cards.py.
 * @typedef {object} Details
 * @property {number} revision
 * @property {number} original
 * @property {number} alternative
 * @property {number | null} chance
 * @property {boolean} settles
 * @property {string} reason
 * @property {string} [against]
 * @property {string} [vote] How the clusterings voted.
 * @property {boolean} brief Whether the reason, measures, map and neighbours are still to come.
 * @property {Measured | null} measured
 * @property {string} columns
 * @property {string[]} warnings
 * @property {HistoryLine[]} history
 * @property {Neighbour[]} neighbours
 * @property {MapPoint[]} map
 * @property {number} [second]
 * @property {string[]} [marks]
 * @property {boolean} [pinned]
 */

/** @typedef {Row & Details} Facts */

/** @typedef {(number | null)[]} Curve */

/**
 * An event's spectrum or features, with the quartiles of some classes.
 * @typedef {object} Profile
 * @property {(number | string)[]} x
 * @property {Curve} values
 * @property {{ position: number, low: Curve, median: Curve, high: Curve }[]} typical
 */

/**
 * @typedef {object} Profiles
 * @property {Profile | null} spectrum
 * @property {Profile | null} features
 * @property {{ label: number, dissimilarity: number }[]} nearest
 */

export {};
