// Events fetched ahead of time, so that a key press needs no request and a slow server is not felt.
import { sleep } from "../../lib/timing.js";

/** @import { Facts, Profiles } from "./answers.js" */
/** @import { Waveforms } from "./viewer/waveforms.js" */

/** @typedef {{ facts: Facts, profiles: Profiles, waveforms: Waveforms | null }} Card */

/**
 * @typedef {object} Handlers
 * @property {(id: string) => Promise<Omit<Card, "waveforms">>} load
 * @property {(id: string) => Promise<Waveforms | null>} loadWaveforms
 * @property {() => boolean} isRacing Then `load` gives brief cards, with no reasons or look-alikes.
 * @property {(id: string) => boolean} mayLoad False while a decision on the event is on its way.
 * @property {() => void} onChange
 * @property {(card: Card) => void} onThumbnails
 * @property {(id: string, error: unknown) => void} onError
 */

const KEPT = 30;
const FETCHES = 3;
/** How many of the next cards get new thumbnails after a change of filter. */
const RENEWED = 3;
const RETRY_MS = 300;

export class Deck {
  /** @type {Map<string, Card>} */
  cards = new Map();
  /** @type {Map<string, Promise<unknown>>} */
  loading = new Map();
  /** @type {Map<string, Promise<Waveforms | null>>} No decision changes these. */
  waveforms = new Map();
  /** @type {Set<string>} Cards that can be shown, but whose thumbnails have an earlier filter. */
  oldThumbnails = new Set();

  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.handlers = handlers;
  }

  /** @param {string} id */
  ready(id) {
    return this.cards.get(id);
  }

  /**
   * Have these ready, the first ones first.
   * @param {(string | undefined)[]} ids
   */
  want(ids) {
    const wanted = [...new Set(ids.filter((id) => id !== undefined))];
    for (const [place, id] of wanted.entries()) {
      const card = this.cards.get(id);
      const lacksPart = card?.facts.brief || (place < RENEWED && this.oldThumbnails.has(id));
      const isNeeded = !card || (lacksPart && !this.handlers.isRacing());
      const hasRoom = place < 2 || this.loading.size < FETCHES;
      if (isNeeded && hasRoom && !this.loading.has(id) && this.handlers.mayLoad(id)) this.fetch(id);
    }
    for (const kept of [this.cards, this.waveforms]) {
      for (const id of kept.keys()) {
        if (kept.size > KEPT && !wanted.includes(id)) kept.delete(id);
      }
    }
  }

  /** @param {string[]} ids */
  outdate(ids) {
    for (const id of ids) {
      this.cards.delete(id);
      this.loading.delete(id);
    }
  }

  clear() {
    for (const kept of [this.cards, this.loading, this.waveforms]) kept.clear();
  }

  outdateThumbnails() {
    this.oldThumbnails = new Set([...this.cards.keys(), ...this.loading.keys()]);
  }

  /** @param {string} id */
  waveformsOf(id) {
    const kept = this.waveforms.get(id);
    if (kept) return kept;
    const attempt = this.handlers.loadWaveforms(id);
    this.waveforms.set(id, attempt);
    attempt.catch(() => this.waveforms.delete(id));
    return attempt;
  }

  /** @param {string} id */
  async fetch(id) {
    const attempt = Promise.all([this.handlers.load(id), this.waveformsOf(id)]);
    this.loading.set(id, attempt);
    this.oldThumbnails.delete(id);
    const parts = await attempt.catch(async (error) => {
      this.handlers.onError(id, error);
      await sleep(RETRY_MS);
    });
    if (this.loading.get(id) !== attempt) return;
    this.loading.delete(id);
    const earlier = this.cards.get(id);
    if (parts && earlier && !earlier.facts.brief) {
      // The rest stays: a change of filter must not change the suggestion that Enter takes.
      earlier.facts.neighbours = parts[0].facts.neighbours;
      this.handlers.onThumbnails(earlier);
    } else if (parts) {
      this.cards.set(id, { ...parts[0], waveforms: parts[1] });
    }
    this.handlers.onChange();
  }
}
