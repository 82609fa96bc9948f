// The reviewer's place in a list that is re-ranked under them.
//
// Rows up to the furthest one visited never move, so that the arrows retrace the reviewer's steps.
// The rest is replaced whenever the server has a better order.
(() => {
  "use strict";

  (tremorlens.review ??= {}).List = class {
    rows = [];
    cursor = 0;
    settled = 0;
    /** Ids decided since the list was opened. */
    done = new Set();

    get current() {
      return this.rows[this.cursor];
    }

    settledIds() {
      return this.rows.slice(0, this.settled).map(({ id }) => id);
    }

    moveTo(index) {
      this.cursor = Math.max(0, Math.min(index, this.rows.length));
      this.settled = Math.max(this.settled, Math.min(this.cursor + 1, this.rows.length));
    }

    /** Go to an event, putting it in the list if it is not among the rows visited. */
    visit(id) {
      let index = this.rows.findIndex((row) => row.id === id);
      if (index < 0 || index >= this.settled) {
        const [row] = index < 0 ? [{ id, label: -1, suggested: -1 }] : this.rows.splice(index, 1);
        index = Math.min(this.cursor + 1, this.settled++);
        this.rows.splice(index, 0, row);
      }
      this.moveTo(index);
    }

    /** Where decisions lead from here: the next rows that have none. */
    upcoming(count) {
      const found = [];
      for (let at = this.cursor + 1; at < this.rows.length && found.length < count; at++) {
        if (!this.done.has(this.rows[at].id)) found.push(at);
      }
      return found;
    }

    unvisited(rows) {
      const visited = new Set(this.settledIds());
      return rows.filter(({ id }) => !visited.has(id));
    }

    replaceRest(rows) {
      this.rows = [...this.rows.slice(0, this.settled), ...this.unvisited(rows)];
      this.moveTo(this.cursor);
    }

    keepOnly(rows) {
      const offered = new Set(rows.map(({ id }) => id));
      this.rows = this.rows.filter(({ id }, at) => at < this.settled || offered.has(id));
    }

    extend(rows) {
      const known = new Set(this.rows.map(({ id }) => id));
      this.rows.push(...rows.filter(({ id }) => !known.has(id)));
    }
  };
})();
