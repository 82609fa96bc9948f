// One visit to the Timeline page: the selected span, the suspects, and what a decision does to them.
import { NoteBox } from "../../decisions/notes.js";
import { send, waiting } from "../../decisions/outbox.js";
import { queryWith } from "../../lib/address.js";
import { api } from "../../lib/api.js";
import { dataOf } from "../../lib/dom.js";
import { messageOf, tell, tellError } from "../../lib/messages.js";
import { redraw } from "../../shell/router.js";
import { FaultList } from "./faults.js";
import { Panels } from "./panels.js";
import { Plot } from "./plot.js";
import { readTime, setZone, stamp } from "./times.js";

/** @import { Setup, Span, Suspect, Suspects } from "./answers.js" */
/** @import { Decision } from "../../decisions/outbox.js" */

/**
 * A span drawn by hand keeps its note while it is drawn again.
 * @param {Suspect | undefined} suspect
 */
const noteSubject = (suspect) => (suspect ? `${suspect.start}/${suspect.end}` : "selection");

export class Session {
  /** @type {Suspect[]} */
  suspects = [];
  /** @type {Suspect | undefined} */
  current;
  /** The place in the list of the suspect that was last open. */
  position = 0;
  /** @type {Suspects | undefined} */
  answer;
  /** Counts requests and decisions, so that an answer from before the latest is dropped. */
  turn = 0;
  /** @type {Map<string, { suspect: Suspect, position: number }>} By the id of their decision. */
  decided = new Map();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    /** @type {Setup} */
    this.setup = JSON.parse(dataOf(root, "timeline"));
    const { dataset, moment, step } = this.setup;
    setZone(this.setup.zone);
    this.note = new NoteBox(dataset);
    this.panels = new Panels(root, this.setup, this.note.input);
    this.plot = new Plot(root, this.setup, (span) => this.select(span));
    this.faults = new FaultList(root, this.setup, this.plot, (span) => this.select(span));
    for (const [side, input] of this.panels.edges.entries()) {
      input.onchange = () => this.moveEdge(side, input.value);
    }
    const sample = moment === null ? null : this.plot.snap(moment, Math.floor);
    this.select(sample === null ? null : [sample, sample + step]);
    this.refresh();
  }

  /** @param {string | undefined} name */
  codeOf(name) {
    return this.setup.classes.find(([, known]) => known === name)?.[0];
  }

  async refresh() {
    const turn = ++this.turn;
    const query = queryWith({ dataset: this.setup.dataset });
    /** @type {Suspects | undefined} */
    const answer = await api(`timeline/review?${query}`).catch(tellError);
    // An answer is out of date once another decision is on its way.
    if (!answer || turn !== this.turn || !this.root.isConnected || waiting().length) return;
    if (answer.labelled !== this.setup.labelled) return redraw();
    const conflicts = answer.conflicts.map((row) => ({
      ...row,
      suggested: row.other,
      isConflict: true,
    }));
    this.suspects = [...conflicts, ...(answer.suspects ?? [])];
    const { current } = this;
    if (current) {
      const same = this.suspects.findIndex(
        ({ start, end }) => start === current.start && end === current.end,
      );
      if (same >= 0) this.suspects[same] = current;
      else this.suspects.splice(this.position, 0, current);
    }
    this.answer = answer;
    this.panels.showList(this.suspects, current, answer);
  }

  /** @param {Suspect | undefined} suspect */
  open(suspect) {
    if (!suspect) return this.select(null);
    this.position = this.suspects.indexOf(suspect);
    this.plot.frame([suspect.start, suspect.end]);
    this.select([suspect.start, suspect.end], suspect);
  }

  /** @param {1 | -1} by */
  step(by) {
    const from = this.current
      ? this.suspects.indexOf(this.current)
      : this.position - (by > 0 ? 1 : 0);
    const next = this.suspects[Math.max(0, from + by)];
    if (next) this.open(next);
  }

  /**
   * @param {Span | null} span
   * @param {Suspect} [suspect]
   */
  select(span, suspect) {
    this.current = suspect;
    this.plot.select(span, suspect?.parts);
    this.note.turnTo(noteSubject(suspect));
    this.panels.showList(this.suspects, suspect, this.answer);
    if (!span) return this.panels.showAdvice();
    this.panels.showEdges(span);
    this.panels.showChoices(suspect?.suggested, this.plot.parts.length > 0, Boolean(this.kept()));
  }

  /**
   * Take a typed start (side 0) or end (side 1), or say what is wrong with it.
   * @param {number} side
   * @param {string} text
   */
  moveEdge(side, text) {
    const { plot, setup } = this;
    if (!plot.selection) return;
    /** @type {Span} */
    const span = [...plot.selection];
    try {
      span[side] = readTime(text);
      if (span[side] < setup.start || span[side] > setup.end) {
        const record = `${stamp(setup.start)} to ${stamp(setup.end)} ${setup.zone.name}`;
        throw new Error(`${stamp(span[side])} is outside the record, which runs from ${record}.`);
      }
      if (span[0] >= span[1]) throw new Error("The start must be before the end.");
      plot.select(span, this.current?.parts);
      // The reviewer must see all that a decision will cover.
      if (span[0] < plot.span[0] || span[1] > plot.span[1]) plot.frame(span);
    } catch (error) {
      tell(`${messageOf(error)} The span is not changed.`, "warning");
    }
    this.panels.showEdges(plot.selection);
  }

  /** The class that "keep" would record: the span's own, if it has just one. */
  kept() {
    const { current, plot } = this;
    if (!plot.selection) return undefined;
    const [from, to] = plot.selection;
    if (current && from >= current.start && to <= current.end) return this.codeOf(current.label);
    const found = plot.classesIn(plot.selection);
    return found.length === 1 ? this.setup.classes[found[0]]?.[0] : undefined;
  }

  /**
   * Decide the selected span, or the spans given, and move on.
   * @param {Pick<Decision, "action" | "label" | "className" | "spans">} choice
   */
  decide(choice) {
    const { current, plot, setup } = this;
    if (!plot.selection) return;
    const spans = choice.spans ?? [plot.selection];
    const sent = send({
      ...choice,
      spans,
      dataset: setup.dataset,
      seen: this.answer?.revision ?? setup.revision,
      suggestion: this.codeOf(current?.suggested),
      note: this.note.text,
    });
    this.turn++;
    this.note.sentWith(sent);
    if (current) this.decided.set(sent.id, { suspect: current, position: this.position });
    // Suspects that overlap the decision are out of date: keeping one would overwrite it.
    const isUntouched = (/** @type {Suspect} */ other) =>
      other !== current && !spans.some(([from, to]) => from < other.end && to > other.start);
    const next = current && this.suspects.slice(this.suspects.indexOf(current)).find(isUntouched);
    this.suspects = this.suspects.filter(isUntouched);
    this.open(next);
  }

  /** @param {import("../../decisions/undo.js").Step} step */
  showUndo({ id, spans, note }) {
    const { plot } = this;
    const { suspect, position } = this.decided.get(id) ?? {};
    this.turn++;
    this.note.restore(noteSubject(suspect), spans.length === 1 || suspect ? note : "");
    if (suspect) {
      this.suspects = this.suspects.filter(
        ({ start, end }) => start !== suspect.start || end !== suspect.end,
      );
      this.suspects.splice(position ?? 0, 0, suspect);
      this.open(suspect);
    } else if (spans.length === 1) {
      const [span] = spans;
      if (span[0] < plot.span[0] || span[1] > plot.span[1]) plot.frame(span);
      this.select(span);
    }
    return Boolean(suspect);
  }
}
