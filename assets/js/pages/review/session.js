// One visit to the Review page: the list, the event on screen, and what a decision does to them.
import { NoteBox } from "../../decisions/notes.js";
import { send, waiting } from "../../decisions/outbox.js";
import { reviewer } from "../../decisions/reviewer.js";
import { params, setParams } from "../../lib/address.js";
import { api, request } from "../../lib/api.js";
import { dataOf } from "../../lib/dom.js";
import { messageOf, tellError } from "../../lib/messages.js";
import { painted, sleep } from "../../lib/timing.js";
import { Deck } from "./deck.js";
import { drawMap } from "./event-map.js";
import { EventPanel } from "./event-panel.js";
import { List } from "./list.js";
import { ListPanel } from "./list-panel.js";
import { MarkBar } from "./mark-bar.js";
import { Pace } from "./pace.js";
import { filterAhead } from "./viewer/panes.js";
import { Viewer } from "./viewer/viewer.js";
import { unpack } from "./viewer/waveforms.js";

/** @import { Facts, Queue, Row } from "./answers.js" */

const AHEAD = 16;
/** While the keys race, the list is asked for and drawn no more often than this. */
const RACING_GAP_MS = 400;
const RETRY_MS = 500;
const THUMBNAIL_DELAY_MS = 150;

export class Session {
  list = new List();
  /** @type {Queue | null} The server's latest answer about the list. */
  answer = null;
  /** @type {Row[] | null} A newer order, which has not taken over yet. */
  better = null;
  /** @type {import("./deck.js").Card | null} */
  shown = null;
  /** Whether the browser has painted the card that is shown. */
  isPainted = false;
  /** @type {string | undefined} */
  firstId;
  problem = "";
  refreshing = false;
  refreshAgain = false;
  refreshTimer = 0;
  prepareTimer = 0;
  thumbnailTimer = 0;
  /** @type {boolean | null} Whether the list's next drawing follows the cursor; null if none is due. */
  listFollows = null;
  pace = new Pace(() => this.catchUp());
  /** @type {Promise<unknown> | undefined} The waveforms last asked for, to show beside the event. */
  comparing;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.dataset = dataOf(root, "dataset");
    this.note = new NoteBox(this.dataset);
    this.eventPanel = new EventPanel(this.note.input);
    this.markBar = new MarkBar(this.dataset);
    this.listPanel = new ListPanel();
    this.viewer = new Viewer(root, (names) => this.followLook(names));
    this.deck = new Deck({
      load: (id) => this.ask("card", { id, brief: this.pace.isRacing }),
      isRacing: () => this.pace.isRacing,
      loadWaveforms: (id) => this.askForWaveforms(id),
      mayLoad: (id) => Boolean(this.answer) && !this.isUnsaved(id),
      onChange: () => this.update(),
      onThumbnails: (card) => card === this.shown && this.eventPanel.drawNeighbours(card.facts),
      onError: (id, error) => {
        if (id === this.list.current?.id) this.problem = messageOf(error);
      },
    });
    new ResizeObserver(() => {
      this.listPanel.frameHeight = 0;
      this.drawList(false);
    }).observe(this.listPanel.frame);
    this.listPanel.frame.onscroll = () => {
      const { scrollTop } = this.listPanel.frame;
      if (scrollTop === this.listPanel.top) return; // the list has scrolled itself
      this.listPanel.top = scrollTop;
      if (this.drawList(false)) this.extend();
    };
    this.open(params().event);
  }

  /**
   * @param {"queue" | "card" | "guide" | "pin"} what
   * @param {object} more
   */
  ask(what, more) {
    const body = { dataset: this.dataset, params: params(), reviewer: reviewer(), ...more };
    return api(`review/${what}`, body);
  }

  /** @param {string} id */
  async askForWaveforms(id) {
    if (!this.viewer.hasWaveforms) return null;
    const body = { dataset: this.dataset, params: params(), id };
    const response = await request("review/waveforms", body);
    return unpack(await response.arrayBuffer());
  }

  unsaved() {
    return waiting().filter(({ dataset }) => dataset === this.dataset);
  }

  /**
   * Whether the server may not know the event's latest label yet. An undo can be of any event.
   * @param {string} id
   */
  isUnsaved(id) {
    return this.unsaved().some(({ action, events }) => action === "undo" || events?.includes(id));
  }

  upcomingIds() {
    return this.list.upcoming(AHEAD).map((at) => this.list.rows[at].id);
  }

  /**
   * Start on the list that the URL names.
   * @param {string} [firstId]
   */
  open(firstId) {
    this.list = new List();
    this.answer = this.better = this.shown = null;
    this.firstId = firstId;
    this.listPanel.head(params().sort, params().down === "1");
    this.deck.clear();
    this.update();
    this.refresh();
  }

  /** Ask for the rest of the list as it ranks now; one request at a time, none missed. */
  async refresh() {
    this.refreshAgain = true;
    if (this.refreshing) return;
    this.refreshing = true;
    while (this.refreshAgain && this.root.isConnected) {
      this.refreshAgain = false;
      const { list } = this;
      try {
        // What an earlier visit left unsent comes first, or its events would be offered again.
        if (!this.answer && this.unsaved().length) throw new Error("Saving earlier decisions…");
        const answer = await this.ask("queue", {
          skip: list.settledIds(),
          current: list.current?.id,
          planned: this.upcomingIds(),
          again: [...list.outdated].filter((id) => !this.isUnsaved(id)),
        });
        if (list === this.list && this.root.isConnected) this.take(answer);
        if (this.pace.isRacing) await sleep(RACING_GAP_MS);
      } catch (error) {
        this.problem = messageOf(error);
        this.refreshAgain = true;
        this.update();
        await sleep(RETRY_MS);
      }
    }
    this.refreshing = false;
    this.update();
  }

  /** @param {Queue} answer */
  take(answer) {
    const { list, deck } = this;
    if (!this.answer && this.firstId) list.visit(this.firstId);
    this.answer = answer;
    this.better = this.pace.isFast ? this.withPlannedFirst(answer.rows) : answer.rows;
    this.problem = "";
    clearTimeout(this.refreshTimer);
    if (answer.askAgainInS != null) {
      this.refreshTimer = setTimeout(() => this.refresh(), 1000 * answer.askAgainInS);
    }
    list.keepOnly(answer.rows); // the rest may have gone to another reviewer
    list.renew(answer.visited);
    if (JSON.stringify(answer.classes) !== JSON.stringify(this.eventPanel.classes)) {
      this.eventPanel.offer(answer.classes);
      this.listPanel.classes = answer.classes;
      this.shown = null;
      deck.clear();
    }
    this.listPanel.progress(answer.progress);
    this.listPanel.foot(answer.total, answer.alike);
    // A card waiting off screen must not offer a suggestion that the ranking has dropped. While
    // keys come fast it may, until catchUp: it shows the suggestion that Enter takes.
    for (const { id, label, suggested, status, score, flagged } of answer.rows) {
      const facts = deck.cards.get(id)?.facts;
      if (!facts || id === list.current?.id) continue;
      const isSame = facts.label === label && facts.status === status;
      if (isSame && facts.suggested === suggested) Object.assign(facts, { score, flagged });
      else if (!isSame || !this.pace.isFast) deck.outdate([id]);
    }
    this.update();
  }

  /**
   * The new order, after the rows whose cards are already fetched.
   * @param {Row[]} rows
   */
  withPlannedFirst(rows) {
    const planned = this.upcomingIds();
    const kept = planned.flatMap((id) => rows.filter((row) => row.id === id));
    return [...kept, ...rows.filter(({ id }) => !planned.includes(id))];
  }

  /** Do what was put off while keys came fast. */
  catchUp() {
    this.update();
    this.refresh();
  }

  /** Add more rows for a reviewer who scrolls to the end. */
  async extend() {
    const { list, answer } = this;
    if (!answer?.more) return;
    answer.more = false;
    const skip = list.rows.map(({ id }) => id);
    const next = await this.ask("queue", { skip, browsing: true }).catch(() => null);
    if (!next || answer !== this.answer) return;
    answer.more = next.more;
    list.extend(next.rows);
    this.drawList(false);
  }

  /** @param {boolean} follow */
  drawList(follow) {
    return (
      this.root.isConnected && this.listPanel.draw(this.list, params().sort === "time", follow)
    );
  }

  /**
   * The list can wait a frame; the event cannot.
   * @param {boolean} follow
   */
  async drawListSoon(follow) {
    const isDue = this.listFollows !== null;
    this.listFollows ||= follow;
    if (isDue) return;
    if (this.pace.isRacing) await sleep(RACING_GAP_MS);
    await painted();
    this.drawList(this.listFollows);
    this.listFollows = null;
  }

  /** A new order takes over once its first event has arrived, so that it never holds up a key. */
  takeBetterOrder() {
    if (!this.better) return false;
    const { list, deck } = this;
    const [first] = list.unvisited(this.better);
    if (first && !deck.ready(first.id) && deck.ready(this.upcomingIds()[0])) return false;
    list.replaceRest(this.better);
    this.better = null;
    return true;
  }

  /** Bring the screen in line with the cursor, then prepare what comes next. */
  update(hasMoved = false) {
    if (!this.root.isConnected) return;
    const { list, shown: before } = this;
    if (hasMoved) this.pace.noteMove();
    const isReordered = this.takeBetterOrder();
    this.note.turnTo(list.current?.id);
    this.show(list.current);
    const follow = hasMoved || isReordered || before !== this.shown;
    if (follow || this.better) this.drawListSoon(follow);
    clearTimeout(this.prepareTimer);
    if (this.shown && this.shown !== before) painted().then(() => this.prepare());
    else this.prepareTimer = setTimeout(() => this.prepare());
  }

  /** The work that can wait until the event is painted. */
  prepare() {
    if (!this.root.isConnected) return;
    const { list, deck, viewer, shown } = this;
    // Browsers limit how often the address may change.
    const isNamed = !shown || params().event === shown.facts.id;
    if (!isNamed && !this.pace.isRacing) setParams({ event: shown.facts.id });
    const rival = this.better ? list.unvisited(this.better)[0] : undefined;
    const [next, ...later] = this.upcomingIds();
    deck.want([list.current?.id, next, rival?.id, ...later]);
    const waveforms = deck.ready(next)?.waveforms;
    if (waveforms?.traces.length) filterAhead(viewer.box, waveforms, viewer.look);
  }

  /** @param {Row | undefined} row */
  show(row) {
    const card = row && this.deck.ready(row.id);
    const isSameEvent = Boolean(row) && this.shown?.facts.id === row?.id;
    if (!card && isSameEvent) return; // it is being fetched again
    if (!card) return this.showNothing();
    if (card === this.shown) return;
    this.isPainted &&= isSameEvent && this.shown?.facts.suggested === card.facts.suggested;
    this.shown = card;
    this.problem = "";
    if (!card.facts.blind || !row.time) Object.assign(row, card.facts, { neighbours: null });
    this.viewer.show(card, this.eventPanel.classes);
    this.eventPanel.draw(card.facts);
    this.markBar.show(card.facts, this.eventPanel.classes);
    drawMap(card.facts.map, this.eventPanel.classes);
    this.eventPanel.veil("shown");
    requestAnimationFrame(() => {
      this.isPainted ||= card === this.shown;
    });
  }

  showNothing() {
    const { list, answer } = this;
    this.shown = null;
    if (list.current || !answer || answer.more || this.refreshing) {
      return this.eventPanel.veil("waiting", this.problem || "Drawing the event…");
    }
    const hasSkipped = list.rows.some(({ id }) => !list.done.has(id));
    const ending = hasSkipped ? "That is the end of the list. ↑ goes back." : answer.whenEmpty;
    this.eventPanel.veil("empty", ending);
    setParams({ event: null });
  }

  /**
   * Decide the event on screen, and move on.
   * @param {(facts: Facts) => number} [choose] The position of its class; without one, "unsure".
   */
  decide(choose) {
    const { list, shown, answer } = this;
    if (!shown || !answer || !list.current) return;
    const { facts } = shown;
    const position = choose?.(facts) ?? -1;
    const label = answer.classes[position]?.code;
    if (choose && !label) {
      const isHidden = facts.blind && position < 0;
      const why = isHidden
        ? "the label is hidden, so choose a class"
        : "there is no such class here";
      return this.eventPanel.refuse(`Key ignored: ${why}`);
    }
    const objection = this.markBar.objection(position);
    if (objection) return this.eventPanel.refuse(`Key ignored: ${objection}`);
    const sent = send({
      dataset: this.dataset,
      action: choose ? "label" : "unsure",
      label,
      ...this.markBar.take(position),
      events: [facts.id],
      seen: facts.revision,
      suggestion: answer.classes[facts.suggested]?.code,
      note: this.note.text,
      mode: answer.mode || (facts.settles ? "settle" : ""),
    });
    this.note.sentWith(sent);
    Object.assign(
      list.current,
      choose ? { label: position, status: "kept" } : { status: "unsure" },
    );
    list.done.add(facts.id);
    list.outdated.delete(facts.id);
    this.deck.outdate([facts.id]);
    this.shown = null;
    list.moveTo(list.upcoming(1)[0] ?? list.rows.length);
    this.update(true);
  }

  /** @param {import("../../decisions/undo.js").Step} step */
  showUndo({ events, note }) {
    if (events.length === 1) this.note.restore(events[0], note);
    this.list.reopen(events);
    this.deck.outdate(events);
    this.shown = null;
    this.list.visit(events[0]);
    this.update(true);
    return events.length === 1;
  }

  /** @param {(list: List) => void} move */
  go(move) {
    if (!this.answer) return;
    move(this.list);
    this.update(true);
    this.refresh();
  }

  /**
   * The server draws the thumbnails, so they follow a filter or a zoom a moment later.
   * @param {string[]} changed
   */
  followLook(changed) {
    if (changed.includes("more")) this.deck.clear();
    clearTimeout(this.thumbnailTimer);
    this.thumbnailTimer = setTimeout(() => {
      this.deck.outdateThumbnails();
      this.update();
    }, THUMBNAIL_DELAY_MS);
  }

  /**
   * Show another event beside the one on screen, or close it if it is there. The cursor stays.
   * @param {{ id: string, label: number }} other
   */
  async compare({ id, label }) {
    const { viewer, shown } = this;
    if (!shown) return;
    if (viewer.other?.id === id) return viewer.compare(null);
    const attempt = this.deck.waveformsOf(id);
    this.comparing = attempt;
    const waveforms = await attempt.catch(tellError);
    if (this.comparing !== attempt || this.shown?.facts.id !== shown.facts.id) return;
    if (waveforms?.traces.length && shown.waveforms?.traces.length) {
      viewer.compare({ id, label, waveforms });
    } else {
      this.eventPanel.refuse("Both events need waveforms to be compared");
    }
  }
}
