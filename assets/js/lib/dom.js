// Making and finding elements, on a page that Dash keeps replacing.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * A new element. Children that are strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replace an element's children, leaving out those that are false or null.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child != null && child !== false));
}

/**
 * Like `fill`, but children that have not changed stay, so the browser does not lay them out again.
 * @param {Element} element
 * @param {Element[]} children
 */
export function refill(element, children) {
  for (const old of [...element.children]) {
    if (!children.some((child) => child.isEqualNode(old))) old.remove();
  }
  for (const [place, child] of children.entries()) {
    const present = element.children[place] ?? null;
    if (!child.isEqualNode(present)) element.insertBefore(child, present);
  }
  while (element.children.length > children.length) element.lastElementChild?.remove();
}

/**
 * An element that must be there.
 * @param {string} selector
 * @param {ParentNode} root
 */
export function find(selector, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
export function findAll(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * The element that matches the selector, at or above the target of an event.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function targetIn({ target }, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

/**
 * Handle an event on any present or future element that matches the selector.
 * @template {keyof HTMLElementEventMap} Type
 * @param {Type} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: HTMLElementEventMap[Type]) => unknown} handler
 */
export function on(type, selector, handler) {
  const capture = type === "toggle"; // it does not bubble
  document.addEventListener(
    type,
    (event) => {
      const element = targetIn(event, selector);
      if (element) handler(element, /** @type {HTMLElementEventMap[Type]} */ (event));
    },
    capture,
  );
}

/**
 * Call setUp once for each matching element that Dash puts on the page.
 * @param {string} selector
 * @param {(element: HTMLElement) => unknown} setUp
 */
export function whenAdded(selector, setUp) {
  const seen = new WeakSet();
  const look = () => {
    for (const element of findAll(selector)) {
      if (seen.has(element)) continue;
      seen.add(element);
      setUp(element);
    }
  };
  new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
  look();
}

/**
 * The value of an element's data attribute, or "".
 * @param {HTMLElement} element
 * @param {string} name
 */
export const dataOf = (element, name) => element.dataset[name] ?? "";

/** @param {string} key */
export const kbd = (key) => el("kbd", {}, key);

/** @param {Child[]} words */
export const soft = (...words) => el("span", { class: "soft" }, ...words);
