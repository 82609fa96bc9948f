// Files for the user: exports, and what the modules in saving/ make.
import { isAllSaved } from "../decisions/outbox.js";
import { request } from "../lib/api.js";
import { dataOf, el, on } from "../lib/dom.js";
import { tell, tellError } from "../lib/messages.js";
import { shown } from "./router.js";

/**
 * @param {Blob} file
 * @param {string} name
 */
export function saveFile(file, name) {
  const address = URL.createObjectURL(file);
  el("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/**
 * @param {string} name
 * @param {string} ending
 */
export function fileName(name, ending) {
  const isUnmarked = shown.simulated && !shown.dataset?.toLowerCase().includes("simulated");
  return `${[isUnmarked && "simulated", shown.dataset, name].filter(Boolean).join("-")}.${ending}`;
}

/**
 * Save what a route answers; its errors and notes are shown.
 * @param {string} path
 * @param {object} [body]
 * @param {string} [name]
 */
export async function download(path, body, name) {
  try {
    const response = await request(path, body);
    const header = (/** @type {string} */ key) =>
      decodeURIComponent(response.headers.get(key) ?? "");
    saveFile(await response.blob(), name ?? header("X-File-Name"));
    for (const note of JSON.parse(header("X-Notes") || "[]")) tell(note, "warning");
  } catch (error) {
    tellError(error);
  }
}

on("click", "[data-download]", async (button) => {
  if (!isAllSaved()) {
    tell("Some decisions are not saved yet. Download once the sidebar says Saved.", "warning");
    return;
  }
  button.toggleAttribute("disabled", true);
  await download(dataOf(button, "download"));
  button.toggleAttribute("disabled", false);
});
