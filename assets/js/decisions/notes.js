// The box for a note. What is typed stays with its event or span until a decision saves it.
import { el } from "../lib/dom.js";
import { draftKey, readDraft, writeDraft } from "./drafts.js";
import { outcome } from "./outbox.js";

export class NoteBox {
  input = el("input", {
    id: "note",
    class: "form-control form-control-sm",
    placeholder: "Note (N)",
    "aria-label": "Note, saved with the next decision",
    maxlength: 2000,
    autocomplete: "off",
  });
  /** Where the text in the box is stored; "" until the box has a subject. */
  #key = "";

  /** @param {string} dataset */
  constructor(dataset) {
    this.dataset = dataset;
    this.input.oninput = () => this.#store(this.#key, this.input.value);
  }

  get text() {
    return this.input.value.trim();
  }

  /**
   * @param {string} key
   * @param {string} text
   */
  #store(key, text) {
    if (!key) return;
    writeDraft(key, text);
    if (key === this.#key && text !== this.input.value) this.input.value = text;
  }

  /**
   * Show the note of an event or span. Text typed while there is none goes to the next one.
   * @param {string | undefined} subject
   */
  turnTo(subject) {
    const key = subject === undefined ? "" : draftKey("note", this.dataset, subject);
    if (key === this.#key) return;
    const typedAhead = this.#key ? "" : this.input.value;
    this.#key = key;
    this.input.value = readDraft(key) + typedAhead;
    this.#store(key, this.input.value);
  }

  /**
   * The note has gone with a decision. It comes back if the server refuses that.
   * @param {import("./outbox.js").Operation} operation
   */
  async sentWith(operation) {
    const [key, text] = [this.#key, this.input.value];
    this.#store(key, "");
    if (text && !(await outcome(operation))) this.#store(key, text);
  }

  /**
   * Give back the note of a decision that is undone, unless a newer one has been typed.
   * @param {string} subject
   * @param {string} text
   */
  restore(subject, text) {
    const key = draftKey("note", this.dataset, subject);
    if (!readDraft(key)) this.#store(key, text);
  }
}
