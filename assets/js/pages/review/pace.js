// How fast the reviewer goes from event to event. Work that can wait does so while keys come fast.

const REST_MS = 200;
const KEPT = 3;
const RACING_MOVE_MS = 110;

export class Pace {
  /** @type {number[]} The times of the last moves since a rest. */
  times = [];
  restTimer = 0;

  /** @param {() => void} onRest Called when fast keys have stopped. */
  constructor(onRest) {
    this.onRest = onRest;
  }

  noteMove() {
    this.times = [...this.times.slice(1 - KEPT), performance.now()];
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => {
      const wasFast = this.isFast;
      this.times = [];
      if (wasFast) this.onRest();
    }, REST_MS);
  }

  /** Too fast to wait for a card that a new ranking asks for. */
  get isFast() {
    return this.times.length >= 2;
  }

  /** Nine or more moves a second: too fast to read a reason, the list or the address. */
  get isRacing() {
    const spanMs = this.times[KEPT - 1] - this.times[0];
    return spanMs < (KEPT - 1) * RACING_MOVE_MS;
  }
}
