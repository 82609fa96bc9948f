// What a saved table or figure is: its heading on the page, and the page's settings.
import { findAll } from "../lib/dom.js";
import { shown } from "../shell/router.js";

/** @typedef {{ value: unknown, label: unknown }} Option */

/**
 * A control whose id is `param(name)`, in the words that the page shows.
 * @param {HTMLElement} control
 * @returns {[string, string]}
 */
function settingOf(control) {
  const id = JSON.parse(control.id);
  const props = dash_component_api.getLayout(id)?.props ?? {};
  const options = /** @type {Option[]} */ (Array.isArray(props.options) ? props.options : []);
  const words = [props.value ?? ""].flat().map((value) => {
    const label = options.find((option) => `${option.value}` === `${value}`)?.label;
    return `${typeof label === "string" ? label : value}`;
  });
  const caption = control.closest(".field")?.firstElementChild?.textContent;
  // An empty box shows its default, or else an example of what to type.
  const unset = `${props.placeholder ?? ""}`;
  const fallback = caption && !/^such as/i.test(unset) ? unset : "";
  return [caption || id.param, words.join(", ") || fallback];
}

/** @param {HTMLElement} element A part of the page. */
export function originOf(element) {
  const card = element.closest(".panel");
  const before = element.closest(".table-box, .figure-box")?.previousElementSibling;
  const headings = [card?.querySelector("h2"), before?.matches("h3") ? before : null];
  const title = [shown.title, ...headings.map((heading) => heading?.textContent)];
  const controls = findAll(`#page [id^='{"param"']:not([type=hidden])`);
  const warnings = findAll("#page .notice-warning").filter((notice) => {
    const part = notice.parentElement?.closest(".panel .stack, .panel");
    return !part || part.contains(element);
  });
  return {
    title: title.filter(Boolean).join(": "),
    settings: controls.map(settingOf).filter(([, value]) => value),
    warnings: warnings.map((notice) => notice.firstChild?.textContent ?? ""),
  };
}
