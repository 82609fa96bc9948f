// What a reviewer has entered for an event or span, and no decision has saved yet. It lasts
// through a look at another one, a visit to another page and a reload.
import { reviewer, signIn } from "./reviewer.js";

/**
 * @param {"note" | "marks"} kind
 * @param {string} dataset
 * @param {string} subject
 */
export function draftKey(kind, dataset, subject) {
  return `tremorlens:${kind}:${JSON.stringify([signIn().project, dataset, reviewer(), subject])}`;
}

/** @param {string} key */
export const readDraft = (key) => sessionStorage.getItem(key) ?? "";

/**
 * @param {string} key
 * @param {string} text Empty text removes the draft.
 */
export function writeDraft(key, text) {
  if (text) sessionStorage.setItem(key, text);
  else sessionStorage.removeItem(key);
}
