// The Timeline page: what each key and click does.
import { mayDecide, whyLocked } from "../../decisions/guard.js";
import { giveKeysTo } from "../../decisions/keys.js";
import { answered, expectDecision, send } from "../../decisions/outbox.js";
import { reviewerChanged } from "../../decisions/reviewer.js";
import { setParams } from "../../lib/address.js";
import { api } from "../../lib/api.js";
import { clientside } from "../../lib/dash.js";
import { dataOf, findAll, on, whenAdded } from "../../lib/dom.js";
import { tell, tellError } from "../../lib/messages.js";
import { go, redraw, sectionFilled, shown } from "../../shell/router.js";
import { showHelp } from "./panels.js";
import { Session } from "./session.js";

/** @import { DecidingPage } from "../../decisions/page.js" */

/** @type {Session | undefined} */
let latest;

const openSession = () => (latest?.root.isConnected ? latest : undefined);

/** @param {string} why */
const refuse = (why) => tell(`${why}.`, "warning");

/** @param {Session} session */
function whyUnseen({ plot }) {
  if (!plot.selection) return "no span is selected";
  return plot.selection === plot.seenSelection ? "" : "the span is not on screen yet";
}

/**
 * @param {Session} session
 * @returns {DecidingPage}
 */
function keysOf(session) {
  const { plot, setup } = session;

  /** @type {(label: string | undefined, whyNone: string, spans?: typeof plot.parts) => void} */
  const give = (label, whyNone, spans) => {
    if (label) session.decide({ action: "label", label, spans });
    else refuse(`Key ignored: ${whyNone}`);
  };
  return {
    root: session.root,
    dataset: setup.dataset,
    whyUnseen: () => whyUnseen(session),
    refuse,
    showUndo: (step) => session.showUndo(step),
    labelAs: (position) => give(setup.classes[position]?.[0], "there is no such class here"),
    decisions: {
      enter() {
        const parts = plot.parts.length ? plot.parts : undefined;
        give(session.codeOf(session.current?.suggested), "this span has no suggestion", parts);
      },
      k: () => give(session.kept(), "this span has no single label to keep"),
      u: () => session.decide({ action: "unsure" }),
    },
    commandsRepeat: true,
    commands: {
      arrowdown: () => session.step(1),
      arrowup: () => session.step(-1),
      arrowright: (shift) => (shift ? plot.pan(0.25) : session.step(1)),
      arrowleft: (shift) => (shift ? plot.pan(-0.25) : session.step(-1)),
      "+": () => plot.zoom(0.4),
      "=": () => plot.zoom(0.4),
      "-": () => plot.zoom(2.5),
      0: () => plot.showAll(),
      f: () => plot.selection && plot.show(...plot.selection),
      n: () => session.note.input.focus(),
      escape: () => session.select(null),
      "?": showHelp,
    },
  };
}

whenAdded("[data-timeline]", (root) => {
  const session = new Session(root);
  const keys = keysOf(session);
  const { newClass } = session.panels;
  newClass.onkeydown = ({ key, repeat, isComposing }) => {
    const name = newClass.value.trim();
    if (key !== "Enter" || repeat || isComposing || !name || !mayDecide(keys)) return;
    newClass.value = "";
    session.decide({ action: "label", className: name });
  };
  latest = session;
  giveKeysTo(keys);
});

on("click", "[data-suspect]", (button) => {
  const session = openSession();
  session?.open(session.suspects[Number(button.dataset.suspect)]);
});
on("click", "[data-train]", (button) => {
  setParams({ fresh: button.dataset.train });
  redraw();
});

/** Fetch the strips and the suspects again. The zoom and the selection stay. */
function update() {
  openSession()?.plot.draw();
  openSession()?.refresh();
}

reviewerChanged.listen(() => openSession()?.select(null));
answered.listen(({ operations }) => {
  // These may have added classes, which the page learns of only when it is drawn.
  if (operations.some(({ className, parts }) => className || parts)) return redraw();
  update();
});
sectionFilled.listen(update);

on("click", "[data-accept-clusters]", async (button) => {
  if (whyLocked()) return refuse(`Not done: ${whyLocked()}`);
  const boxes = findAll(".cluster-name", button.closest(".panel") ?? document);
  const names = boxes.map((box) => /** @type {HTMLInputElement} */ (box).value);
  const dataset = shown.dataset ?? "";
  button.toggleAttribute("disabled", true);
  try {
    const model = button.dataset.acceptClusters;
    const asked = api(`timeline/clusters${location.search}`, { model, names });
    const sent = asked.then(({ parts, note }) =>
      send({ dataset, action: "label", parts, note, mode: "clusters" }),
    );
    await expectDecision(sent);
    go(dataOf(button, "then"));
  } catch (error) {
    tellError(error);
    button.toggleAttribute("disabled", false);
  }
});

clientside("timeline", {
  /**
   * @param {string[]} stations
   * @param {string[]} models
   * @param {string[]} counts
   * @param {string} scale
   */
  rowsChanged(stations, models, counts, scale) {
    setParams({ stations, models, counts, scale });
    openSession()?.plot.draw();
  },
});
