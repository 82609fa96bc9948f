// Dash would draw all of a page's figures before the browser paints any of it. Here they take
// turns, with a paint between them and those in view first.
(() => {
  "use strict";
  const waiting = [];
  const painted = () => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  const inView = ({ plot }) => plot.checkVisibility() && plot.getBoundingClientRect().top < innerHeight;
  let drawing = false;

  async function drawAll() {
    drawing = true;
    while (waiting.length) {
      await painted();
      const [{ plot, draw, done }] = waiting.splice(Math.max(0, waiting.findIndex(inView)), 1);
      done(plot.isConnected ? Promise.resolve().then(draw) : undefined);
    }
    drawing = false;
  }

  function takeTurns() {
    if (!window.Plotly) return;
    document.removeEventListener("load", takeTurns, true);
    const { react } = Plotly;
    Plotly.react = (plot, ...figure) => {
      if (plot.data || !plot.closest("#page .dash-graph")) return react(plot, ...figure);
      return new Promise((done) => {
        waiting.push({ plot, done, draw: () => react(plot, ...figure) });
        if (!drawing) drawAll();
      });
    };
  }
  document.addEventListener("load", takeTurns, true); // Dash adds Plotly's script later
})();
