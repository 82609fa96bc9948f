// The progress of the jobs that the page waits for.
import { api } from "../lib/api.js";
import { find, findAll, on } from "../lib/dom.js";
import { tellError } from "../lib/messages.js";
import { checkConnection, connectionProblem } from "./connection.js";
import { fillIn, isFilling, isLoading, redraw } from "./router.js";

const POLL_MS = 100;

/** @typedef {{ state: string, stage: string, share: number | null }} Status */

/** @param {HTMLElement} panel A part of a job's panel. Others may show the same job. */
function showOutcome(panel) {
  const job = panel.dataset.job ?? panel.dataset.forgetJob;
  const panels = findAll(`[data-job="${job}"], [data-forget-job="${job}"]`);
  const sections = panels.map((each) => each.closest(".section")?.id ?? "");
  if (sections.length && sections.every(Boolean)) fillIn(sections);
  else redraw();
}

async function followJobs() {
  for (const panel of connectionProblem ? [] : findAll("[data-job]")) {
    /** @type {Status | null} */
    const status = await api(`jobs/${panel.dataset.job}`).catch(() => null);
    if (!status) await checkConnection();
    if (!status || !panel.isConnected || isLoading() || isFilling()) continue;
    if (status.state !== "running") {
      showOutcome(panel);
      break;
    }
    find(".job-stage", panel).dataset.text = status.stage;
    const bar = find("progress", panel);
    if (status.share === null) bar.removeAttribute("value");
    else bar.setAttribute("value", String(status.share));
  }
  setTimeout(followJobs, POLL_MS);
}
followJobs();

on("click", "[data-cancel-job]", ({ dataset }) =>
  api(`jobs/${dataset.cancelJob}/cancel`, {}).catch(tellError),
);
on("click", "[data-forget-job]", (button) =>
  api(`jobs/${button.dataset.forgetJob}/forget`, {}).then(() => showOutcome(button), tellError),
);
