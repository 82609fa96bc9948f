// What the sidebar remembers in this tab: each page as it was left, and the choices that pages share.
import { params } from "../lib/address.js";

/** @import { Page } from "./router.js" */

/** The sidebar always opens these pages afresh. */
const FORGETFUL = ["data", "groups"];

/** @type {(kind: string, name: string | undefined, dataset: string | null) => string} */
const keyOf = (kind, name, dataset) => `tremorlens:${kind}:${name}:${dataset}`;

/** @type {(key: string) => Record<string, string>} */
const choicesAt = (key) => JSON.parse(sessionStorage.getItem(key) ?? "{}");

/** @param {Page} page The page on screen. */
export function remember({ path, dataset, shares }) {
  if (!FORGETFUL.includes(path))
    sessionStorage.setItem(keyOf("view", path, dataset), location.href);
  if (!shares) return;
  const key = keyOf("choices", shares.name, dataset);
  const own = Object.entries(params()).filter(([name]) =>
    shares.params.includes(name.split(".")[0]),
  );
  sessionStorage.setItem(key, JSON.stringify({ ...choicesAt(key), ...Object.fromEntries(own) }));
}

/** @param {Page} page */
export function forgetChoices({ dataset, shares }) {
  sessionStorage.removeItem(keyOf("choices", shares?.name, dataset));
}

/**
 * The address of a page as it was left, with the choices that were made since on other pages.
 * @param {URL} target
 * @param {string} path
 * @param {string | undefined} shares The name of the choices that the page shares.
 */
export function asLeft(target, path, shares) {
  const dataset = target.searchParams.get("dataset");
  const address = new URL(sessionStorage.getItem(keyOf("view", path, dataset)) ?? target);
  for (const [name, value] of Object.entries(choicesAt(keyOf("choices", shares, dataset)))) {
    address.searchParams.set(name, value);
  }
  return address.href;
}
