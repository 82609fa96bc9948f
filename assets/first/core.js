// What every script of the app builds on.
"use strict";

window.tremorlens = {
  /** The page on screen: path, title, dataset, simulated. */
  shown: {},

  /** An element. Children that are strings become text, never markup. */
  el(tag, attributes = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) element[name] = value;
      else if (value !== false && value != null) element.setAttribute(name, value);
    }
    element.append(...children.filter((child) => child != null && child !== false));
    return element;
  },

  /** GET api/PATH, or POST a body to it. Rejects with the server's message and status. */
  async request(path, body) {
    const options = { signal: AbortSignal.timeout(120_000) };
    if (body !== undefined) {
      options.method = "POST";
      options.headers = { "Content-Type": "application/json" };
      options.body = JSON.stringify(body);
    }
    const response = await fetch(`api/${path}`, options).catch(() => {
      throw new Error("No connection to the server.");
    });
    if (response.ok) return response;
    const answer = await response.json().catch(() => ({}));
    const error = new Error(answer.error ?? `The server answered ${response.status}.`);
    throw Object.assign(error, { status: response.status });
  },

  async api(path, body) {
    return (await tremorlens.request(path, body)).json();
  },

  /** Handle an event on any present or future element that matches the selector. */
  on(type, selector, handler) {
    const listener = (event) => {
      const element = event.target.closest?.(selector);
      if (element) handler(element, event);
    };
    document.addEventListener(type, listener, type === "toggle");
  },

  /** Call setUp once for each matching element that Dash puts on the page. */
  whenAdded(selector, setUp) {
    const seen = new WeakSet();
    const look = () => {
      for (const element of document.querySelectorAll(selector)) {
        if (seen.has(element)) continue;
        seen.add(element);
        setUp(element);
      }
    };
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
    look();
  },

  /** Whether a key press is a shortcut: not typing, not a browser command, not in a dialog. */
  isShortcut(event) {
    const typing = "input:not([type=checkbox], [type=radio]), textarea, select, dialog, .modal";
    return !(event.ctrlKey || event.metaKey || event.altKey || event.target.closest?.(typing));
  },

  /** Draw the page that the address bar names. */
  redraw() {
    const path = location.pathname.split("/").pop();
    document.body.classList.add("loading");
    dash_clientside.set_props("route", {
      data: { path, query: location.search.slice(1), at: performance.now() },
    });
  },

  go(address) {
    history.pushState(null, "", address);
    tremorlens.redraw();
  },

  /** Keep values in the URL without drawing again; null removes one. */
  setParams(values) {
    const url = new URL(location);
    for (const [name, value] of Object.entries(values)) {
      if (value == null) url.searchParams.delete(name);
      else url.searchParams.set(name, typeof value === "object" ? JSON.stringify(value) : value);
    }
    if (url.search !== location.search) history.replaceState(null, "", url);
  },

  tell(text, tone = "info") {
    const message = tremorlens.el("div", { class: `notice notice-${tone}` }, text);
    message.onclick = () => message.remove();
    document.getElementById("messages").append(message);
    setTimeout(() => message.remove(), tone === "info" || tone === "good" ? 5000 : 15000);
  },
};
