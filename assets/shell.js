// Routing, with the view held in the URL; the theme; the progress of jobs.
(() => {
  "use strict";
  const { api, go, on, redraw, setParams, tell, whenAdded } = tremorlens;
  const FORGETFUL = ["data", "groups"];
  const openSettings = new Set();

  addEventListener("popstate", redraw);
  on("click", "a[href]:not([download], [target])", (link, event) => {
    const plainClick = !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (!plainClick || link.origin !== location.origin) return;
    event.preventDefault();
    link.blur();
    const { path, dataset } = tremorlens.shown;
    const remembered = (page, name) => `tremorlens:view:${page}:${name}`;
    if (!FORGETFUL.includes(path)) sessionStorage.setItem(remembered(path, dataset), location.href);
    // The sidebar returns to a page as it was left; its own link starts the page afresh.
    const target = remembered(link.pathname.split("/").pop(), new URL(link.href).searchParams.get("dataset"));
    go((link.matches("nav a[aria-current=false]") && sessionStorage.getItem(target)) || link.href);
  });

  on("change", "#switcher", ({ value }) => go(value));

  (window.dash_clientside ??= {}).shell = {
    navigate: (request) => void (request?.to ? go(request.to) : redraw()),
    shown(page) {
      if (page.path !== tremorlens.shown.path) document.getElementById("page").scrollTop = 0;
      tremorlens.shown = page;
      document.title = [page.title, page.dataset, "Tremorlens"].filter(Boolean).join(" · ");
      history.replaceState(null, "", page.path + location.search);
      if (page.dataset) setParams({ dataset: page.dataset });
      document.body.classList.remove("loading");
    },
    message({ text, tone }) {
      document.body.classList.remove("loading");
      tell(text, tone);
    },
    paramChanged(value, id) {
      const before = location.search;
      setParams({ [id.param]: value });
      if (location.search === before) return; // a text box reports again on losing the focus
      if (id.redraw) redraw();
      else dispatchEvent(new CustomEvent("tremorlens:param", { detail: id.param }));
    },
  };

  on("click", "#theme-switch", () => {
    const root = document.documentElement.dataset;
    root.bsTheme = root.bsTheme === "dark" ? "light" : "dark";
    localStorage.setItem("tremorlens:theme", root.bsTheme);
  });

  on("click", "#sign-out", () => api("sign-out", {}).then(() => location.reload()));

  document.addEventListener("click", ({ target }) => {
    for (const popover of document.querySelectorAll("[data-popover][open]")) popover.open = popover.contains(target);
  });
  whenAdded("#opinions-file input", (input) => (input.hidden = true)); // its button stands for it
  whenAdded(".threshold :is(input, [role=slider])", (part) => (part.ariaLabel = "Threshold")); // Dash names neither
  on("toggle", "[data-keep-open]", ({ open, dataset }) => {
    openSettings[open ? "add" : "delete"](dataset.keepOpen);
  });
  whenAdded("[data-keep-open]", (details) => {
    details.open ||= openSettings.has(details.dataset.keepOpen);
  });

  async function followJobs() {
    for (const panel of document.querySelectorAll("[data-job]")) {
      const status = await api(`jobs/${panel.dataset.job}`).catch(() => null);
      if (!status || !panel.isConnected || document.body.classList.contains("loading")) continue;
      if (status.state !== "running") {
        redraw();
        break;
      }
      panel.querySelector(".job-stage").dataset.text = status.stage;
      const bar = panel.querySelector("progress");
      if (status.share === null) bar.removeAttribute("value");
      else bar.value = status.share;
    }
    setTimeout(followJobs, 100);
  }
  followJobs();
  on("click", "[data-cancel-job]", ({ dataset }) => api(`jobs/${dataset.cancelJob}/cancel`, {}));
  on("click", "[data-forget-job]", ({ dataset }) =>
    api(`jobs/${dataset.forgetJob}/forget`, {}).then(redraw),
  );
})();
