// The Groups page: tick events, and send one decision for them all.
(() => {
  "use strict";
  const { on, redraw, tell, whenAdded } = tremorlens;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const ticked = () => all("[data-tile][aria-pressed=true]").map(({ dataset }) => dataset.tile);
  const isOpen = () => tremorlens.shown.path === "groups" && !document.body.matches(".loading");
  const made = [];
  // Unticked events stay unticked when the gallery is drawn again, say as spectrograms.
  const choices = new Map();
  let awaited;

  function tick(tiles, value) {
    for (const tile of tiles) {
      const chosen = value(tile);
      tile.setAttribute("aria-pressed", chosen);
      choices.set(tile.dataset.tile, chosen);
    }
    document.getElementById("group-count").dataset.text = `Label the ${ticked().length} ticked as`;
  }

  function send(decision, message) {
    if (tremorlens.outbox.barred()) return tell(`Not done: ${tremorlens.outbox.barred()}.`, "warning");
    if (awaited) return tell("The last decision is still being saved.", "warning");
    awaited = { ...tremorlens.outbox.send(decision), message };
    return awaited;
  }

  whenAdded("[data-tile]:not(.tile + .tile *)", () => {
    const remembered = all("[data-tile]").filter(({ dataset }) => choices.get(dataset.tile) === "false");
    tick(remembered, () => "false");
  });
  on("click", "[data-tile]", (tile, { detail }) => {
    tick([tile], () => String(tile.getAttribute("aria-pressed") !== "true"));
    if (detail) tile.blur();
  });
  on("click", "[data-tick]", (button) => (tick(all("[data-tile]"), () => button.dataset.tick), button.blur()));

  on("click", "[data-group-label]", (button, { detail }) => {
    const [events, { seen, suggestion }] = [ticked(), button.parentNode.dataset];
    if (!isOpen() || detail > 1) return;
    if (!events.length) return tell("No event is ticked.", "warning");
    const decision = { action: "label", label: button.dataset.groupLabel, events, seen, suggestion, mode: "group" };
    const sent = send(decision, `Labelled ${events.length} events as ${button.lastChild.textContent}.`);
    if (sent) made.push(sent);
  });

  on("click", "#group-undo", () => {
    const last = made.at(-1);
    if (last?.dataset !== tremorlens.shown.dataset) return tell("Earlier decisions are undone with Z in Review.");
    const { id: undoes, events } = last;
    if (send({ action: "undo", undoes, events }, `Undid the decision on ${events.length} events.`)) made.pop();
  });

  addEventListener("tremorlens:saved", ({ detail: { refused } }) => {
    if (!awaited || tremorlens.outbox.waiting().some(({ id }) => id === awaited.id)) return;
    if (!(awaited.id in refused)) tell(awaited.message, "good");
    awaited = null;
    if (tremorlens.shown.path === "groups") redraw();
  });

  document.addEventListener("keydown", (event) => {
    if (!isOpen() || event.repeat || !tremorlens.isShortcut(event)) return;
    if (event.key === "Enter" && event.target.closest("button, a")) return;
    const named = { enter: ".suggested[data-group-label]", z: "#group-undo", escape: "#group-back" };
    (all("[data-group-label]")[event.key - 1] ?? all(named[event.key.toLowerCase()] ?? null)[0])?.click();
  });
})();
