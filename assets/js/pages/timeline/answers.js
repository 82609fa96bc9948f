// What the server sends to the Timeline page. Times are epoch milliseconds.

/** @typedef {import("../../decisions/outbox.js").Span} Span */

/**
 * From pages/series/timeline.py.
 * @typedef {object} Setup
 * @property {string} dataset
 * @property {number} start
 * @property {number} end
 * @property {number} step
 * @property {number} fewest The fewest samples that a view shows.
 * @property {Span} span
 * @property {number | null} moment
 * @property {{ l: number, r: number, b: number }} margin
 * @property {number} revision
 * @property {boolean} labelled
 * @property {string[]} channels
 * @property {import("./times.js").Zone} zone
 * @property {[code: string, name: string, colour: string][]} classes
 */

/**
 * A suspect span, or a conflict. Classes are given by name.
 * @typedef {object} Suspect
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {string} suggested
 * @property {string} reason
 * @property {Span[]} [parts]
 * @property {boolean} [isConflict]
 */

/**
 * From server/routes/timeline.py.
 * @typedef {object} Suspects
 * @property {Suspect[] | null} suspects
 * @property {(Suspect & { other: string })[]} conflicts
 * @property {boolean} stale
 * @property {boolean} labelled
 * @property {number} revision
 * @property {string} stamp
 */

/**
 * From server/routes/timeline.py.
 * @typedef {object} Faults
 * @property {{ station: string, start: number, end: number, title: string, overruled: boolean }[]} faults
 * @property {number} count
 * @property {boolean} hasOverrules
 */

export {};
