import { el, find } from "./dom.js";

/** @typedef {"info" | "good" | "warning" | "error"} Tone */

const LONGEST_PASSING = 240;

/**
 * Show a passing message. A report of several lines, or any long text, stays until it is closed.
 * @param {string} text
 * @param {Tone} tone
 */
export function tell(text, tone = "info") {
  const box = find("#messages");
  if (box.lastChild?.textContent === text && tone !== "info" && tone !== "good")
    box.lastChild.remove();
  const message = el("div", { class: `notice notice-${tone}` }, text);
  message.onclick = () => {
    const isCopying = `${getSelection()}` && getSelection()?.containsNode(message, true);
    if (!isCopying) message.remove();
  };
  box.append(message);
  if (text.includes("\n") || text.length > LONGEST_PASSING) return;
  const leave = () => (message.matches(":hover") ? setTimeout(leave, 1000) : message.remove());
  setTimeout(leave, tone === "info" || tone === "good" ? 5000 : 15000);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const tellError = (error) => tell(messageOf(error), "error");

/**
 * A number with its noun: "1 event", "1,200 events".
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
